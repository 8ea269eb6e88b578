package main

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
)

// storeFloor is the least that a backend must do which keeps each name in an object of the cluster.
type storeFloor struct {
	// latency is of a patch, its watch event and one create, at the pace of brisk.
	latency samples
	// fill is the time of one bare create for each name, eight at a time.
	fill time.Duration
	// brisk is Zonesmith's latency at a change every ourGap.
	brisk samples
}

func (b *bench) measureStoreFloor(ctx context.Context, w *world, f *storeFloor) error {
	b.say("The floor of the built-in backend")
	// Zonesmith reads DNSRecords only in its own namespace.
	const namespace = "team-0"
	create := func(ctx context.Context, o *object) error {
		return w.cluster.Client.Create(ctx, &v1alpha1.DNSRecord{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, GenerateName: o.name + "-"},
			Spec: v1alpha1.DNSRecordSpec{Domain: domain, View: v1alpha1.DefaultView, Name: o.name + "." + domain, Serial: 1, Sets: []v1alpha1.RecordSet{
				{Type: "A", TTL: 300, Targets: []v1alpha1.RecordTarget{{Value: o.address.String()}}},
			}},
		})
	}
	list, err := w.client.CoreV1().Services("").List(ctx, metav1.ListOptions{Limit: 1})
	if err != nil {
		return err
	}
	watcher, err := w.client.CoreV1().Services("").Watch(ctx, metav1.ListOptions{ResourceVersion: list.ResourceVersion})
	if err != nil {
		return err
	}
	defer watcher.Stop()
	heard := map[string]chan struct{}{}
	for _, o := range w.objects {
		heard[o.name] = make(chan struct{}, 1)
	}
	go func() {
		for event := range watcher.ResultChan() {
			if service, ok := event.Object.(*corev1.Service); ok && heard[service.Name] != nil {
				heard[service.Name] <- struct{}{}
			}
		}
	}()
	f.latency, err = timeChanges(ctx, w, pace{b.samples, ourGap}, func(ctx context.Context, o *object, _ time.Time) (time.Time, error) {
		select {
		case <-heard[o.name]:
		case <-ctx.Done():
		}
		err := create(ctx, o)
		return time.Now(), err
	})
	if err != nil {
		return err
	}
	began := time.Now()
	err = each(ctx, w.objects, create)
	f.fill = time.Since(began)
	return err
}
