package source

import (
	"slices"
	"strings"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// draft is a claim being put together from an object.
type draft struct {
	claim.Claim
	inventory   *Inventory
	options     *Options
	annotations annotations
	// awaits is the first kind that was read though it is not listed.
	awaits record.Kind

	ttl      *uint32
	setID    string
	alias    bool
	provider provider
	// listed has the names requested so far, and the texts that were no names.
	listed map[string]bool
	// doubts are warnings that matter only to an object with names.
	doubts []claim.Problem
}

// compute returns an object's claim, or the kind that must be listed first.
func (v *Inventory) compute(kind Kind, obj Object) (_ claim.Claim, awaits record.Kind) {
	d := &draft{
		Claim:       claim.Claim{Object: identify(kind.Name, obj), Created: obj.GetCreationTimestamp().Time},
		inventory:   v,
		options:     &v.options,
		annotations: annotations{obj.GetAnnotations()},
		listed:      map[string]bool{},
	}
	if obj.GetDeletionTimestamp() == nil && !d.annotations.skipped() && v.options.Filter.admits(obj) {
		d.readSettings()
		kind.ask(d, obj)
	}
	if len(d.Requests) > 0 {
		for _, doubt := range d.doubts {
			d.warn(doubt)
		}
	}
	slices.SortFunc(d.Inputs, record.Object.Compare)
	d.Inputs = slices.Compact(d.Inputs)
	if cap(d.Requests) > len(d.Requests) {
		// The ledger keeps them, so the room to append is worth giving back.
		d.Requests = slices.Clone(d.Requests)
	}
	return d.Claim, d.awaits
}

// readSettings reads the annotations that mean the same on every kind.
func (d *draft) readSettings() {
	d.doubts = nil
	d.Views = d.annotations.words(v1alpha1.AnnotationView)
	d.SharedWith = d.annotations.words(v1alpha1.AnnotationSharedWith)
	// Nodes and Pods come in herds, which are meant to share a name.
	herd := d.Object.Kind == KindNode || d.Object.Kind == KindPod
	shared := d.choice(v1alpha1.AnnotationShared, "true", "false")
	d.Shared = shared == "true" || shared == "" && herd
	d.alias = d.choice(v1alpha1.AnnotationAlias, "true", "false") == "true"
	d.setID = d.annotations.value(v1alpha1.AnnotationSetIdentifier)
	d.provider = d.readProvider(d.annotations)
	d.ttl = d.readTTL(d.annotations.value(v1alpha1.AnnotationTTL))
}

// maxWarnings bounds the Events that one object can cause.
const maxWarnings = 10

func (d *draft) warn(warning claim.Problem) {
	if !warning.None() && len(d.Warnings) < maxWarnings && !slices.Contains(d.Warnings, warning) {
		d.Warnings = append(d.Warnings, warning)
	}
}

// wish is a name as an object or a template spelled it.
type wish struct {
	text     string
	origin   claim.Origin
	optional bool
	views    []string
}

func wishes(origin claim.Origin, texts ...string) []wish {
	var all []wish
	for _, text := range texts {
		if text != "" {
			all = append(all, wish{text: text, origin: origin})
		}
	}
	return all
}

// annotated returns the names that an annotation lists.
func (d *draft) annotated(key string) []wish {
	value, prefix := d.annotations.lookup(key)
	names := wishes(claim.Asked, split(value)...)
	if len(names) > 0 && (d.options.StrictNames || prefix == v1alpha1.Prefix || prefix == v1alpha1.PrefixNSX) {
		d.AllOrNothing = true
	}
	return names
}

// hosts returns the names of an Ingress or a route: those of its annotation and
// those of its spec, unless the annotation at key rules one sort out.
func (d *draft) hosts(key string, spec []string) (names []wish, limited bool) {
	const specOnly, annotationOnly = "defined-hosts-only", "annotation-only"
	only := d.choice(key, specOnly, annotationOnly)
	if only != specOnly {
		names = d.annotated(v1alpha1.AnnotationHostname)
	}
	if only != annotationOnly {
		names = append(names, wishes(claim.Implied, spec...)...)
	}
	return names, only != ""
}

// point requests names that all have the same targets.
func (d *draft) point(names []wish, to targets) {
	for _, w := range names {
		if r := d.request(w); r != nil {
			d.aim(r, to)
		}
	}
}

// void lists names that lead nowhere. Why is a sentence that begins after the name.
func (d *draft) void(names []wish, cause v1alpha1.Cause, why string) {
	for _, w := range names {
		if r := d.request(w); r != nil {
			r.Unroutable = claim.Problemf(cause, "hostname %q %s", r.Name, why)
		}
	}
}

// request adds a name with no records yet. It returns nil if the name is there
// already, or is not valid. The pointer is good until the next request.
func (d *draft) request(w wish) *claim.Request {
	name, err := record.ParseName(w.text)
	key := string(name)
	if err != nil {
		key = strings.ToLower(w.text)
	}
	if d.listed[key] {
		return nil
	}
	d.listed[key] = true

	if len(d.listed) == claim.MaxNames+1 && w.origin != claim.Derived {
		d.Refusal = claim.Problemf(v1alpha1.CauseTooManyNames,
			"the object lists more than %d names; spread them over several objects, or use a wildcard", claim.MaxNames)
	}
	r := claim.Request{Name: name, Origin: w.origin, Optional: w.optional, Views: w.views, HostedZoneID: d.provider.hostedZoneID, TTL: d.ttl}
	if err == nil {
		d.Requests = append(d.Requests, r)
		return &d.Requests[len(d.Requests)-1]
	}
	// Past the limit only a name that the object may hold already is of interest.
	if d.Refusal.None() && !w.optional {
		r.Refusal = claim.Problemf(v1alpha1.CauseInvalidName, "hostname %s is not valid: %v", claim.Quote(w.text), err)
		d.Requests = append(d.Requests, r)
	}
	return nil
}

// aim gives a request its targets.
func (d *draft) aim(r *claim.Request, to targets) {
	d.fill(r, to.sets(), to.fault)
	d.warn(to.warning())
	if len(r.Sets) == 0 {
		r.NoTargetReason = to.lack
	}
}

// fill gives a request a copy of the sets, or refuses it for their fault.
func (d *draft) fill(r *claim.Request, sets []record.Set, fault error) {
	if fault != nil {
		r.Refusal = claim.Problemf(v1alpha1.CauseInvalidTarget, "hostname %q has a bad target: %v", r.Name, fault)
		return
	}
	for _, s := range sets {
		s.Name = r.Name
		s.Alias = s.Type == record.CNAME && (s.Alias || d.alias)
		if s.ID == "" {
			s.ID = d.setID
		}
		if r.Refusal = checkSetID(s); !r.Refusal.None() {
			r.Sets = nil
			return
		}
		r.Sets = append(r.Sets, s)
	}
	record.Sort(r.Sets)
	d.provide(r, func(record.Set) provider { return d.provider })
}

func checkSetID(s record.Set) claim.Problem {
	const longest = 128
	if len(s.ID) <= longest && !strings.ContainsFunc(s.ID, func(c rune) bool { return c < ' ' || c > '~' }) {
		return claim.Problem{}
	}
	return claim.Problemf(v1alpha1.CauseUnsupported,
		"hostname %q has the set identifier %s; give one of up to %d printable ASCII characters", s.Name, claim.Quote(s.ID), longest)
}
