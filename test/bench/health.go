package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"net/netip"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/test/rig"
)

const (
	healthNamespace = "team-0"
	// weightQueries is how many answers the split by weight is taken over.
	weightQueries = 10_000
)

var activeAddress, standbyAddress = netip.MustParseAddr("192.0.2.1"), netip.MustParseAddr("192.0.2.2")

// healthPlan says how much of health and failover to measure.
type healthPlan struct {
	// pairs is how many names fail over to their standby, and kills how often a cluster is killed.
	pairs, kills int
	// probes is how many targets are probed, each at that interval.
	probes        int
	probeInterval time.Duration
}

const heartbeat = time.Second

type healthFigures struct {
	floor, standby, failover samples
	// weightError is how many points the answers were off a split of 70 to 30.
	weightError *float64
	// probeCores is the share of a core that the probes of each check took.
	probeCores map[string]float64
	probes     int
}

func (b *bench) measureHealth(ctx context.Context) error {
	const size = 100
	return b.within(ctx, services, size, func(w *world) (err error) {
		f := &b.health
		if f.floor, err = b.floor(ctx, w, pace{b.healthPlan.pairs, ourGap}); err != nil {
			return err
		}
		err = b.take(ctx, w, onBIND, &figures{}, func(ctx context.Context, t *turn) error {
			if err := b.timeStandby(ctx, t); err != nil {
				return err
			}
			if err := b.within(ctx, services, 1, func(other *world) error { return b.timeFailover(ctx, t, other) }); err != nil {
				return err
			}
			return b.chargeProbes(ctx, t)
		})
		if err != nil {
			return err
		}
		return b.take(ctx, w, builtin, &figures{}, b.measureWeights)
	})
}

// addMember creates a Service that pools the name of an object.
func (w *world) addMember(ctx context.Context, o *object, address netip.Addr, key, value string) (name string, _ error) {
	name = o.name + "-" + strings.ReplaceAll(address.String(), ".", "-")
	_, err := w.client.CoreV1().Services(healthNamespace).Create(ctx, &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{Name: name, Annotations: map[string]string{
			hostnameKey: o.hostname(), targetKey: address.String(), v1alpha1.AnnotationShared: "true", key: value,
		}},
		Spec: corev1.ServiceSpec{Ports: []corev1.ServicePort{{Port: 443}}},
	}, metav1.CreateOptions{})
	return name, err
}

func (w *world) patchZone(ctx context.Context, spec string) error {
	return w.cluster.Client.Patch(ctx, &v1alpha1.DNSZone{ObjectMeta: metav1.ObjectMeta{Name: "bench"}}, client.RawPatch(types.MergePatchType, []byte(`{"spec":`+spec+`}`)))
}

// timeStandby is from before the patch that makes an endpoint unready until the standby is answered.
func (b *bench) timeStandby(ctx context.Context, t *turn) error {
	w, actives := t.world, map[*object]string{}
	for i := range b.healthPlan.pairs {
		o := &object{name: fmt.Sprint("pair-", i), domain: domain, address: activeAddress}
		active, err := w.addMember(ctx, o, activeAddress, v1alpha1.AnnotationHealth, "endpoints")
		_, standbyErr := w.addMember(ctx, o, standbyAddress, v1alpha1.AnnotationPriority, "1")
		if err := errors.Join(err, standbyErr, rig.SetEndpoint(ctx, w.cluster.Client, healthNamespace, active, true)); err != nil {
			return err
		}
		actives[o] = active
	}
	if _, err := t.awaitAll(ctx, slices.Collect(maps.Keys(actives))); err != nil {
		return err
	}
	if _, err := t.rest(ctx); err != nil {
		return err
	}
	for o, active := range actives {
		began, unready := time.Now(), []byte(`[{"op":"replace","path":"/endpoints/0/conditions/ready","value":false}]`)
		o.address = standbyAddress
		if _, err := w.client.DiscoveryV1().EndpointSlices(healthNamespace).Patch(ctx, rig.SliceName(active), types.JSONPatchType, unready, metav1.PatchOptions{}); err != nil {
			return err
		}
		answered, err := t.await(ctx, o, began)
		if err := errors.Join(err, sleep(ctx, time.Until(began.Add(ourGap)))); err != nil {
			return err
		}
		b.health.standby = append(b.health.standby, answered.Sub(began))
	}
	return nil
}

// timeFailover is from kill -9 of the active cluster's Zonesmith until the other cluster is answered.
func (b *bench) timeFailover(ctx context.Context, standby *turn, w *world) error {
	listen, err := rig.FreeAddresses()
	if err != nil {
		return err
	}
	active := &turn{world: w, listen: listen, server: standby.server, tap: standby.tap, fail: standby.fail, logPath: standby.logPath + ".active"}
	// Its one Service has the name of one of the other cluster's, and is refused.
	active.command = append(b.ourCommand(active), "--leader-elect=false")
	o, failover := &object{name: "failover", domain: domain}, fmt.Sprintf(`{"failover":{"heartbeat":%q}}`, heartbeat)
	_, activeErr := w.addMember(ctx, o, activeAddress, v1alpha1.AnnotationPriority, "0")
	_, standbyErr := standby.world.addMember(ctx, o, standbyAddress, v1alpha1.AnnotationPriority, "1")
	if err := errors.Join(activeErr, standbyErr, active.applyZone(ctx, standby.key), w.patchZone(ctx, failover), standby.world.patchZone(ctx, failover)); err != nil {
		return err
	}
	for i := range b.healthPlan.kills {
		if err := active.launch(); err != nil {
			return err
		}
		o.address = activeAddress
		_, err := standby.await(ctx, o, active.process.started)
		// The kills are spread over the interval between two beats.
		err = errors.Join(err, sleep(ctx, 2*heartbeat+heartbeat*time.Duration(i)/time.Duration(b.healthPlan.kills)))
		began := time.Now()
		active.process.kill()
		o.address = standbyAddress
		answered, awaitErr := standby.await(ctx, o, began)
		if err := errors.Join(err, awaitErr); err != nil {
			return err
		}
		b.health.failover = append(b.health.failover, answered.Sub(began))
	}
	return standby.world.patchZone(ctx, `{"failover":null}`)
}

func (w *world) askForProbes(ctx context.Context, probes int, check string, target netip.AddrPort) error {
	hostnames := make([]string, probes)
	for i := range hostnames {
		hostnames[i] = fmt.Sprintf("probed-%d.%s", i, domain)
	}
	for some := range slices.Chunk(hostnames, claim.MaxNames) {
		err := w.cluster.Client.Create(ctx, &v1alpha1.DNSName{
			ObjectMeta: metav1.ObjectMeta{Namespace: healthNamespace, GenerateName: "probed-", Annotations: map[string]string{
				v1alpha1.AnnotationHealth: check, v1alpha1.AnnotationHealthPort: fmt.Sprint(target.Port()),
			}},
			Spec: v1alpha1.DNSNameSpec{Hostnames: some, Records: []v1alpha1.Records{{Type: "A", Values: []string{target.Addr().String()}}}},
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) measureWeights(ctx context.Context, t *turn) error {
	o := &object{name: "weighted", domain: domain, address: standbyAddress}
	_, heavyErr := t.world.addMember(ctx, o, activeAddress, v1alpha1.AnnotationWeight, "7")
	_, lightErr := t.world.addMember(ctx, o, standbyAddress, v1alpha1.AnnotationWeight, "3")
	if err := errors.Join(heavyErr, lightErr); err != nil {
		return err
	}
	_, err := t.await(ctx, o, time.Now())
	a, dialErr := newAsker(t.server)
	if err := errors.Join(err, dialErr); err != nil {
		return err
	}
	light := 0
	for range weightQueries {
		if a.answers(o.hostname(), standbyAddress) {
			light++
		}
	}
	b.health.weightError = new(math.Abs(float64(light)*100/weightQueries - 30))
	return a.Close()
}

func (f healthFigures) targets() []target {
	if len(f.standby) == 0 {
		return nil
	}
	targets := []target{
		{measure: "Unready endpoint to the standby's answer, p50", ours: timeOf(f.standby.percentile(50)), other: timeOf(f.floor.percentile(50)), otherName: "the floor", most: 2},
		{measure: "Killed cluster to the other's answer, slowest", ours: timeOf(f.failover.percentile(100)), other: timeOf(heartbeat), otherName: "a heartbeat", most: 4},
		{measure: "Points off the weights", ours: countOf(ptr.Deref(f.weightError, 0)), counted: f.weightError != nil, most: 2},
	}
	for _, check := range []string{"http", "https"} {
		targets = append(targets, target{measure: fmt.Sprintf("Cores for %s %s probes", count(f.probes), check), ours: countOf(f.probeCores[check]), most: 0.25})
	}
	return targets
}
