package controller

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	metav1ac "k8s.io/client-go/applyconfigurations/meta/v1"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/internal/claim"
	"github.com/zonesmith/zonesmith/internal/ledger"
	"github.com/zonesmith/zonesmith/internal/loop"
	"github.com/zonesmith/zonesmith/internal/record"
	"github.com/zonesmith/zonesmith/internal/source"
)

// watchedKind is a kind of object that asks for names.
type watchedKind struct {
	// flag is its name in --sources.
	flag       string
	kind       record.Kind
	apiVersion string
	newObject  func() client.Object
	claim      func(client.Object, source.Options) claim.Claim
	conditions func(client.Object) []metav1.Condition
	// status returns an object's status with these conditions as all that is ours.
	status func(client.Object, ...*metav1ac.ConditionApplyConfiguration) runtime.ApplyConfiguration
}

func watchedKinds() []watchedKind {
	return []watchedKind{{
		flag:       "service",
		kind:       source.KindService,
		apiVersion: "v1",
		newObject:  func() client.Object { return &corev1.Service{} },
		claim: func(obj client.Object, options source.Options) claim.Claim {
			return source.Service(obj.(*corev1.Service), options)
		},
		conditions: func(obj client.Object) []metav1.Condition { return obj.(*corev1.Service).Status.Conditions },
		status: func(obj client.Object, conditions ...*metav1ac.ConditionApplyConfiguration) runtime.ApplyConfiguration {
			svc := corev1ac.Service(obj.GetName(), obj.GetNamespace()).WithUID(obj.GetUID())
			if len(conditions) > 0 {
				svc.WithStatus(corev1ac.ServiceStatus().WithConditions(conditions...))
			}
			return svc
		},
	}}
}

// SourceNames lists the values of --sources.
func SourceNames() []string {
	var names []string
	for _, kind := range watchedKinds() {
		names = append(names, kind.flag)
	}
	return names
}

func selectSources(names []string) ([]watchedKind, error) {
	for _, name := range names {
		if !slices.Contains(SourceNames(), name) {
			return nil, fmt.Errorf("--sources has %q; choose from %s", name, strings.Join(SourceNames(), ", "))
		}
	}
	return slices.DeleteFunc(watchedKinds(), func(kind watchedKind) bool {
		return len(names) > 0 && !slices.Contains(names, kind.flag)
	}), nil
}

// watchSource keeps the ledger's claims of one kind current. It does so in the
// watch's own goroutine: no queue stands between an edit and the publisher.
func (l *leader) watchSource(ctx context.Context, kind watchedKind) (toolscache.ResourceEventHandlerRegistration, error) {
	return loop.Watch(ctx, l.cluster.cache, kind.newObject(), func(before, after client.Object) {
		obj := cmp.Or(after, before)
		c := claim.Claim{Object: record.Object{Kind: kind.kind, Namespace: obj.GetNamespace(), Name: obj.GetName()}}
		if after != nil {
			c = kind.claim(after, l.Source)
		}
		l.clerk.Update(func(book *ledger.Ledger) { book.SetClaim(c) })
		// The verdict may be the same, and the condition not.
		l.reporter.worker.Add(c.Object)
	})
}
