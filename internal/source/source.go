// Package source turns Kubernetes objects into claims. Each kind has one pure
// function, which never fails: what is wrong with an object is part of its claim.
package source

import (
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/claim"
	"github.com/zonesmith/zonesmith/internal/record"
)

// Options are the settings that every source shares.
type Options struct {
	// StrictNames makes names under ExternalDNS's keys all or nothing too.
	StrictNames bool
	// SkipGatewayServices gives no names to a Service that a Gateway owns.
	SkipGatewayServices bool
}

// draft is a claim being put together from an object.
type draft struct {
	claim.Claim
	annotations annotations
	options     Options
	ttl         *uint32
	// listed has the names requested so far, and the texts that were no names.
	listed map[string]bool
}

// begin reads what every kind has in common. It reports false for an object that
// is to get no names.
func begin(kind record.Kind, obj metav1.Object, options Options) (*draft, bool) {
	d := &draft{
		Claim: claim.Claim{
			Object:  record.Object{Kind: kind, Namespace: obj.GetNamespace(), Name: obj.GetName()},
			Created: obj.GetCreationTimestamp().Time,
		},
		annotations: obj.GetAnnotations(),
		options:     options,
		listed:      map[string]bool{},
	}
	if obj.GetDeletionTimestamp() != nil || d.annotations.skipped() {
		return d, false
	}
	d.Views = d.annotations.words(v1alpha1.AnnotationView)
	d.SharedWith = d.annotations.words(v1alpha1.AnnotationSharedWith)
	var warning claim.Obstacle
	d.Shared, warning = d.annotations.flag(v1alpha1.AnnotationShared)
	d.warn(warning)
	d.ttl, warning = d.annotations.ttl()
	d.warn(warning)
	return d, true
}

func (d *draft) warn(warning claim.Obstacle) {
	if !warning.None() {
		d.Warnings = append(d.Warnings, warning)
	}
}

// askByAnnotation requests the names that an annotation lists.
func (d *draft) askByAnnotation(key string, to targets) {
	value, prefix := d.annotations.lookup(key)
	items := split(value)
	if len(items) == 0 {
		return
	}
	if d.options.StrictNames || prefix == v1alpha1.Prefix || prefix == v1alpha1.PrefixNSX {
		d.AllOrNothing = true
	}
	for _, item := range items {
		d.request(item, claim.Asked, to)
	}
	d.warn(to.warning())
}

// request adds one name, unless it is there already.
func (d *draft) request(text string, origin claim.Origin, to targets) {
	name, err := record.ParseName(text)
	key := string(name)
	if err != nil {
		key = strings.ToLower(text)
	}
	if d.listed[key] {
		return
	}
	d.listed[key] = true

	if len(d.listed) == claim.MaxNames+1 {
		d.Refusal = claim.Obstaclef(v1alpha1.CauseTooManyNames,
			"the object lists more than %d names; spread them over several objects, or use a wildcard", claim.MaxNames)
	}
	r := claim.Request{Name: name, Origin: origin, TTL: d.ttl}
	switch {
	case err != nil && !d.Refusal.None():
		// Past the limit only a name that the object may hold already is of interest.
		return
	case err != nil:
		r.Refusal = claim.Obstaclef(v1alpha1.CauseInvalidName, "hostname %s is not valid: %v", claim.Quote(text), err)
	case to.fault != nil:
		r.Refusal = claim.Obstaclef(v1alpha1.CauseInvalidTarget, "hostname %q has a bad target: %v", name, to.fault)
	default:
		r.Sets = to.sets(name)
	}
	d.Requests = append(d.Requests, r)
}
