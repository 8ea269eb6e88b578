package exposure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/kube/informer"
)

// maxPods bounds how many Services one exposure makes.
const maxPods = 256

// errListing means that the pods are still being listed, and that the wait is too short to
// report.
var errListing = errors.New("pods are being listed")

// podWatch watches StatefulSets and their pods, from the first use of perPod on.
type podWatch struct {
	once       sync.Once
	started    time.Time
	sets, pods <-chan struct{}
	err        error
}

// perPod returns a copy of a Service for each StatefulSet pod that it selects.
func (p *pass) perPod(ctx context.Context, svc *corev1.Service) ([]*corev1.Service, error) {
	if len(svc.Spec.Selector) == 0 {
		return nil, faultf(v1alpha1.ReasonInvalidSpec, "spec.perPod needs a selector; set spec.serviceRef or spec.template.spec.selector")
	}
	if err := p.awaitPods(ctx); err != nil {
		return nil, err
	}
	selector := labels.SelectorFromSet(svc.Spec.Selector)
	var sets appsv1.StatefulSetList
	pods := metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "PodList"}}
	here := client.InNamespace(svc.Namespace)
	if err := cmp.Or(p.cache.List(ctx, &sets, here), p.cache.List(ctx, &pods, here, client.MatchingLabelsSelector{Selector: selector})); err != nil {
		return nil, fmt.Errorf("list the pods: %w", err)
	}
	set, ordinals, err := members(selector, sets.Items, pods.Items)
	var services []*corev1.Service
	for _, ordinal := range ordinals {
		one := svc.DeepCopy()
		one.Name = fmt.Sprintf("%s-%d", svc.Name, ordinal)
		one.Spec.Selector[appsv1.StatefulSetPodNameLabel] = fmt.Sprintf("%s-%d", set, ordinal)
		services = append(services, one)
	}
	return services, err
}

// members finds the one StatefulSet that a selector is about, and its ordinals. A pod
// counts if it exists or if it should, so that it keeps its address while it is
// replaced, and while its StatefulSet is.
func members(selector labels.Selector, sets []appsv1.StatefulSet, selected []metav1.PartialObjectMetadata) (set string, ordinals []int, _ error) {
	found := map[string][]int{}
	for _, s := range sets {
		if !selector.Matches(labels.Set(s.Spec.Template.Labels)) {
			continue
		}
		start := ptr.Deref(s.Spec.Ordinals, appsv1.StatefulSetOrdinals{}).Start
		for i := range min(ptr.Deref(s.Spec.Replicas, 1), maxPods+1) {
			found[s.Name] = append(found[s.Name], int(start)+int(i))
		}
	}
	for _, pod := range selected {
		if name, ordinal, ok := cutOrdinal(pod.Labels[appsv1.StatefulSetPodNameLabel]); ok {
			found[name] = append(found[name], ordinal)
		}
	}

	names := slices.Sorted(maps.Keys(found))
	if len(names) == 0 {
		return "", nil, nil
	}
	ordinals = slices.Compact(slices.Sorted(slices.Values(found[names[0]])))
	switch {
	case len(names) > 1:
		return "", nil, faultf(v1alpha1.ReasonInvalidSpec,
			"spec.perPod: the selector matches pods of both %s and %s; narrow it to one StatefulSet", names[0], names[1])
	case len(ordinals) > maxPods:
		return "", nil, faultf(v1alpha1.ReasonInvalidSpec,
			"spec.perPod: StatefulSet %s has more than %d pods; use a headless Service, which needs no address for each", names[0], maxPods)
	}
	return names[0], ordinals, nil
}

// cutOrdinal splits a name such as db-0.
func cutOrdinal(name string) (base string, ordinal int, ok bool) {
	i := strings.LastIndexByte(name, '-')
	ordinal, err := strconv.Atoi(name[i+1:])
	return name[:max(i, 0)], ordinal, i > 0 && err == nil
}

// awaitPods returns an error until the pods are known. It does not block, since
// they never will be if we may not list them.
func (p *pass) awaitPods(ctx context.Context) error {
	p.pods.once.Do(func() { p.pods.err = p.watchPods(ctx) })
	switch w := &p.pods; {
	case w.err != nil || (informer.HasSynced(w.sets) && informer.HasSynced(w.pods)):
		return w.err
	case time.Since(w.started) < informer.SyncTimeout:
		p.requeueAfter(50 * time.Millisecond)
		return errListing
	default:
		p.requeueAfter(time.Second)
		return faultf(v1alpha1.ReasonAPIError, "spec.perPod: pods and StatefulSets have not been listed; check that Zonesmith may list and watch both")
	}
}

func (c *Controller) watchPods(ctx context.Context) (err error) {
	c.pods.started = time.Now()
	c.pods.sets, err = informer.Watch(ctx, c.cache, &appsv1.StatefulSet{}, func(before, after *appsv1.StatefulSet) {
		if before == nil || after == nil || before.Generation != after.Generation {
			c.queueMatching(ctx, cmp.Or(after, before).Namespace, byPerPod, "true")
		}
	})
	if err != nil {
		return err
	}
	c.pods.pods, err = informer.Watch(ctx, c.cache, podMetadata(), func(before, after *metav1.PartialObjectMetadata) {
		if before == nil || after == nil || !maps.Equal(before.Labels, after.Labels) {
			c.queueMatching(ctx, cmp.Or(after, before).Namespace, byPerPod, "true")
		}
	})
	return err
}

func podMetadata() *metav1.PartialObjectMetadata {
	return &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"}}
}

// trimForCache drops from pods and StatefulSets all that members does not read.
func trimForCache(item any) (any, error) {
	switch obj := item.(type) {
	case *metav1.PartialObjectMetadata:
		obj.ManagedFields, obj.Annotations = nil, nil
	case *appsv1.StatefulSet:
		obj.ManagedFields, obj.Annotations = nil, nil
		obj.Spec = appsv1.StatefulSetSpec{
			Replicas: obj.Spec.Replicas,
			Ordinals: obj.Spec.Ordinals,
			Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: obj.Spec.Template.Labels}},
		}
	}
	return item, nil
}
