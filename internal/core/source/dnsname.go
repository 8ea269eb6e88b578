package source

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

func dnsName(d *draft, n *v1alpha1.DNSName) {
	d.AllOrNothing = true
	names := wishes(claim.Asked, split(strings.Join(n.Spec.Hostnames, ","))...)
	ref := n.Spec.ServiceRef

	var svc *corev1.Service
	if ref != nil {
		if svc = read[*corev1.Service](d, KindService, n.Namespace, ref.Name); svc != nil {
			d.annotations = append(d.annotations, svc.Annotations)
			d.readSettings()
		}
	}
	if n.Spec.TTL != nil {
		d.ttl = d.readTTL(strings.TrimSpace(n.Spec.TTL.String()))
	}

	waitFor := func(what string) {
		d.void(names, v1alpha1.CauseNoAddress, fmt.Sprintf("waits for Service %s, which %s", claim.Quote(ref.Name), what))
	}
	switch {
	case ref == nil:
		d.publishRecords(names, n.Spec.Records)
	case svc == nil || svc.DeletionTimestamp != nil:
		waitFor("does not exist in this namespace")
	case d.annotations.skipped():
		waitFor("opts out with its skip or controller annotation; override that on the DNSName")
	case ref.Internal:
		d.nameService(svc, nil, names)
	case d.hidden(svc):
		waitFor("has no outside address; set serviceRef.internal to publish its cluster IP")
	default:
		d.nameService(svc, names, nil)
	}
}

func (d *draft) publishRecords(names []wish, records []v1alpha1.Records) {
	values := map[record.Type][]string{}
	for _, r := range records {
		values[record.Type(r.Type)] = append(values[record.Type(r.Type)], r.Values...)
	}
	var sets []record.Set
	var faults []error
	for _, t := range slices.Sorted(maps.Keys(values)) {
		set, err := d.parseSet(t, values[t])
		sets, faults = append(sets, set), append(faults, err)
	}
	for _, w := range names {
		if r := d.request(w); r != nil {
			d.fill(r, sets, cmp.Or(faults...))
		}
	}
}
