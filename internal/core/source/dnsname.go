package source

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

func dnsName(b *builder, n *v1alpha1.DNSName) {
	b.AllOrNothing = true
	names := rawNames(claim.Asked, split(strings.Join(n.Spec.Hostnames, ","))...)
	ref := n.Spec.ServiceRef

	var svc *corev1.Service
	if ref != nil {
		if svc = read[*corev1.Service](b, KindService, n.Namespace, ref.Name); svc != nil {
			b.readsPart(identify(KindService, svc), namingPart)
			b.annotations = append(b.annotations, b.annotationsOf(svc)...)
			b.readSettings()
			b.LiteralTargets = hasLiteralAddresses(svc)
			b.follow(svc)
		}
	}
	if n.Spec.TTL != nil {
		b.ttl = b.readTTL(strings.TrimSpace(n.Spec.TTL.String()))
	}

	waitFor := func(what string) {
		b.requestUnroutable(names, v1alpha1.CauseNoAddress, fmt.Sprintf("waits for Service %s, which %s", claim.Quote(ref.Name), what))
	}
	switch {
	case ref == nil:
		b.publishRecords(names, n.Spec.Records)
	case svc == nil || svc.DeletionTimestamp != nil:
		waitFor("does not exist in this namespace")
	case b.annotations.skipped():
		waitFor("opts out with its skip or controller annotation; override that on the DNSName")
	case ref.Internal:
		b.nameService(svc, nil, names)
	case b.internalOnly(svc):
		waitFor("has no outside address; set serviceRef.internal to publish its cluster IP")
	default:
		b.nameService(svc, names, nil)
	}
}

func (b *builder) publishRecords(names []rawName, records []v1alpha1.Records) {
	values := map[record.Type][]string{}
	for _, own := range records {
		inZone, _ := b.valuesInZone(own)
		for _, r := range inZone {
			values[record.Type(r.Type)] = append(values[record.Type(r.Type)], r.Values...)
		}
	}
	if len(values) == 0 && len(records) > 0 {
		b.requestUnroutable(names, v1alpha1.CauseTargetsExcluded, targetsExcluded)
		return
	}
	types := slices.Sorted(maps.Keys(values))
	sets, faults := make([]record.Set, len(types)), make([]error, len(types))
	for i, t := range types {
		sets[i], faults[i] = b.parseSet(t, values[t])
	}
	for _, raw := range names {
		r := b.request(raw)
		if r == nil {
			continue
		}
		for i, set := range sets {
			b.addSet(r, set, faults[i])
		}
		b.applyProvider(r, func(record.Set) provider { return b.provider })
	}
}

func dnsNameCondition(obj Object) ConditionSlot {
	status := obj.(*v1alpha1.DNSName).Status
	return ConditionSlot{Type: v1alpha1.ConditionReady, Conditions: status.Conditions, PerName: true, Names: status.Names, ObservedGeneration: &status.ObservedGeneration}
}
