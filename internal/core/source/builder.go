package source

import (
	"cmp"
	"slices"
	"strings"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/decode"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// builder collects the claim of one object.
type builder struct {
	claim.Claim
	kind        *Kind
	inventory   *Inventory
	options     *Options
	reading     *Reading
	annotations annotations
	// awaits is the first kind that the claim needs and that has not been listed yet.
	awaits record.Kind
	// keptBecause is the refusal of a claim that keeps its records.
	keptBecause claim.Problem

	ttl      *uint32
	setID    string
	alias    aliasChoice
	provider provider
	// requested has the names requested so far, and the texts that were not valid names.
	requested map[string]bool
	// settingWarnings are reported only if the object asks for a name.
	settingWarnings []claim.Problem
	partsRead       map[part]bool
	// gathered counts the targets that were taken from other objects.
	gathered int
	// usesDefault says that some of the targets are the zone's default.
	usesDefault bool
	// earlierNames are those of the last computation, and endpointNames those for the next. Either may be nil.
	earlierNames, endpointNames *endpointNames
}

// compute returns an object's claim, or the kind that must be listed first.
func (v *Inventory) compute(kind *Kind, it *item, obj Object) (_ claim.Claim, awaits record.Kind) {
	b := v.read(kind, obj, plainReading, it.endpointNames)
	it.endpointNames = b.endpointNames
	if !b.KeepsRecords && b.considers(obj) {
		b.addZones(obj)
	}
	if b.KeepsRecords {
		b.Claim = claim.Claim{Object: b.Object, Created: b.Created, Inputs: b.Inputs, Refusal: b.keptBecause, KeepsRecords: true}
	}
	if len(b.Requests) > 0 {
		for _, warning := range b.settingWarnings {
			b.warn(warning)
		}
	}
	slices.SortFunc(b.Inputs, record.Object.Compare)
	b.Inputs = slices.Compact(b.Inputs)
	slices.Sort(b.Followed)
	b.Followed = slices.Compact(b.Followed)
	if cap(b.Requests) > len(b.Requests)+len(b.Requests)/8 {
		// The ledger keeps the requests for long, so drop the spare capacity.
		b.Requests = slices.Clone(b.Requests)
	}
	return b.Claim, b.awaits
}

// read returns a builder that has collected what an object asks for under one reading.
func (v *Inventory) read(kind *Kind, obj Object, reading *Reading, earlier *endpointNames) *builder {
	b := &builder{
		Claim:        claim.Claim{Object: identify(kind.Name, obj), Created: obj.GetCreationTimestamp().Time},
		kind:         kind,
		inventory:    v,
		options:      &v.options,
		reading:      reading,
		requested:    map[string]bool{},
		earlierNames: earlier,
	}
	switch b.annotations = b.annotationsOf(obj); {
	case !b.considers(obj):
	case b.annotations.skipped():
		b.Paused = b.readPaused() // To opt out is a change like any other.
	default:
		b.build(obj)
	}
	return b
}

// considers is false for an object that gets no name in any zone, whatever it says.
func (b *builder) considers(obj Object) bool {
	return obj.GetDeletionTimestamp() == nil && b.options.Filter.admits(obj)
}

// build runs the kind's function. Should that panic, only this object is affected.
func (b *builder) build(obj Object) {
	if fault := decode.Fault(obj); fault != "" {
		b.keepRecords(v1alpha1.CauseUnreadable, "%s; mend it", fault)
		return
	}
	defer func() {
		if failure := recover(); failure != nil {
			b.keepRecords(v1alpha1.CauseUnreadable, "Zonesmith has failed on this object (%.200v); please report that as a bug, with the object", failure)
		}
	}()
	b.readSettings()
	b.kind.claim(b, obj)
	b.checkEndpoints(obj)
	b.LiteralTargets = len(b.Requests) > 0 && (b.LiteralTargets || b.hasLiteralTargets(obj))
	if b.LiteralTargets || len(b.Requests) == 0 {
		b.Followed = nil
	}
	b.checkKeys(obj)
}

// keepRecords gives up on working out what the object asks for. It keeps the records that it
// has, and whatever else the builder collects is discarded.
func (b *builder) keepRecords(cause v1alpha1.Cause, format string, args ...any) {
	if !b.KeepsRecords {
		b.KeepsRecords, b.keptBecause = true, keptRecords(cause, format, args...)
	}
}

// keptRecords words the refusal of a claim that keeps its records. The format ends with the remedy.
func keptRecords(cause v1alpha1.Cause, format string, args ...any) claim.Problem {
	return claim.Problemf(cause, format+". Until then its records stay as they are", args...)
}

// maxGathered bounds the targets that one claim takes from endpoints, Pods and Gateways.
const maxGathered = 100_000

// countTargets reports false, and gives up on the claim, once it has too many targets from other objects.
func (b *builder) countTargets(more int) bool {
	if b.gathered += more; b.gathered > maxGathered {
		b.keepRecords(v1alpha1.CauseTooLarge, "the object leads to more than %d targets; spread them over several objects", maxGathered)
	}
	return b.gathered <= maxGathered
}

// readSettings reads the annotations that mean the same on every kind.
func (b *builder) readSettings() {
	b.settingWarnings = nil
	b.Views = b.annotations.words(v1alpha1.AnnotationView)
	b.SharedWith = b.annotations.words(v1alpha1.AnnotationSharedWith)
	b.TransferTo = b.readTransferTo()
	b.Paused = b.readPaused()
	shared := b.choice(v1alpha1.AnnotationShared, "true", "false")
	b.Shared = shared == "true" || shared == "" && b.kind.sharedByDefault
	b.Steering = b.readSteering()
	b.alias = b.readAlias()
	b.PTR = b.readPTR()
	b.setID = b.annotations.value(v1alpha1.AnnotationSetIdentifier)
	b.provider = b.readProvider(b.annotations)
	b.ttl = b.readTTL(b.annotations.value(v1alpha1.AnnotationTTL))
}

func (b *builder) readPaused() bool {
	return b.choice(v1alpha1.AnnotationPaused, "true", "false") == "true"
}

// maxWarnings bounds the Events that one object can cause.
const maxWarnings = 10

func (b *builder) warn(warning claim.Problem) {
	if !warning.None() && len(b.Warnings) < maxWarnings && !slices.Contains(b.Warnings, warning) {
		b.Warnings = append(b.Warnings, warning)
	}
}

// rawName is a name as an object or a template spelled it, before it is parsed.
type rawName struct {
	text     string
	origin   claim.Origin
	optional bool
	views    []string
	// replaces says that a template has made the name, and does not combine it with the object's own.
	replaces bool
}

func rawNames(origin claim.Origin, texts ...string) []rawName {
	var all []rawName
	for _, text := range texts {
		if text != "" {
			all = append(all, rawName{text: text, origin: origin})
		}
	}
	return all
}

// annotated returns the names that an annotation lists.
func (b *builder) annotated(key string) []rawName {
	if s := &b.reading.selection; s.IgnoreHostnameAnnotation && b.kind.Name != KindPod ||
		b.kind.Name == KindIngress && !among(s.IngressHosts, v1alpha1.IngressHostsAnnotation) {
		return nil
	}
	value, prefix := b.annotations.lookup(key)
	names := rawNames(claim.Asked, split(value)...)
	if len(names) > 0 && (b.options.StrictNames || prefix == v1alpha1.Prefix || prefix == v1alpha1.PrefixNSX) {
		b.AllOrNothing = true
	}
	return names
}

// hosts returns the names of an Ingress or a route: those of its annotation and
// those of its spec, unless the annotation at key excludes one of the two.
func (b *builder) hosts(key string, spec []string) (names []rawName, limited bool) {
	const specOnly, annotationOnly = "defined-hosts-only", "annotation-only"
	only := b.choice(key, specOnly, annotationOnly)
	if only != specOnly {
		names = b.annotated(v1alpha1.AnnotationHostname)
	}
	if only != annotationOnly {
		names = append(names, rawNames(claim.Implied, spec...)...)
	}
	return names, only != ""
}

// requestAll requests names that all have the same targets.
func (b *builder) requestAll(names []rawName, to targets) {
	if len(names) > 0 {
		to = b.inZone(to)
	}
	for _, raw := range names {
		if r := b.request(raw); r != nil {
			b.setTargets(r, to)
		}
	}
}

// requestUnroutable adds names that are reported but not published, because they lead
// nowhere. The message is the name followed by why.
func (b *builder) requestUnroutable(names []rawName, cause v1alpha1.Cause, why string) {
	for _, raw := range names {
		if r := b.request(raw); r != nil {
			r.Unroutable = claim.Problemf(cause, "hostname %q %s", r.Name, why)
		}
	}
}

// request adds a name with no records yet. It returns nil if the name is there
// already, or is not valid. The pointer is valid until the next request.
func (b *builder) request(raw rawName) *claim.Request {
	name, err := record.ParseName(raw.text)
	key := string(name)
	if err != nil {
		key = strings.ToLower(raw.text)
	}
	if b.requested[key] {
		return nil
	}
	b.requested[key] = true

	if len(b.requested) == claim.MaxNames+1 && raw.origin != claim.Derived {
		b.Refusal = claim.Problemf(v1alpha1.CauseTooManyNames,
			"the object lists more than %d names; spread them over several objects, or use a wildcard", claim.MaxNames)
	}
	r := b.newRequest(name, raw)
	if err == nil {
		b.Requests = append(b.Requests, r)
		return &b.Requests[len(b.Requests)-1]
	}
	// Once the whole claim is refused, invalid names add nothing: the object cannot hold them.
	if b.Refusal.None() && !raw.optional {
		r.Refusal = claim.Problemf(v1alpha1.CauseInvalidName, "hostname %s is not valid: %v", claim.Quote(raw.text), err)
		b.Requests = append(b.Requests, r)
	}
	return nil
}

func (b *builder) newRequest(name record.Name, raw rawName) claim.Request {
	return claim.Request{Name: name, Origin: raw.origin, Optional: raw.optional, Views: raw.views, HostedZoneID: b.provider.hostedZoneID, TTL: b.ttl}
}

// setTargets gives a request targets that have been through inZone.
func (b *builder) setTargets(r *claim.Request, to targets) {
	switch {
	case to.fault != nil:
		r.Refusal = badTarget(r, to.fault)
		return
	case !to.problem.None():
		r.Refusal = claim.Problemf(to.problem.Cause, "hostname %q %s", r.Name, to.problem.Message)
		return
	case to.excluded:
		r.Unroutable = claim.Problemf(v1alpha1.CauseTargetsExcluded, "hostname %q %s", r.Name, targetsExcluded)
		return
	}
	b.setRecords(r, to.sets()...)
	b.warn(to.warning())
	if len(r.Sets) == 0 {
		r.NoTargetReason = to.noTargetReason
	}
}

// addSet gives a request a copy of a set, or notes the fault that kept its values from being read.
// The caller then calls applyProvider, which sorts the sets.
func (b *builder) addSet(r *claim.Request, s record.Set, fault error) {
	s.Name, s.ID = r.Name, cmp.Or(s.ID, b.setID)
	b.alias.applyTo(&s)
	switch problem := checkSetID(s); {
	case fault != nil:
		addMalformed(r, s, badTarget(r, fault))
	case !problem.None():
		addMalformed(r, s, problem)
	default:
		r.Sets = append(r.Sets, s)
	}
}

// setRecords gives a request sets that have the object's own provider settings. It keeps the slice.
func (b *builder) setRecords(r *claim.Request, sets ...record.Set) {
	if r.Sets == nil {
		r.Sets = sets[:0] // Each set is read before its place is written.
	}
	for _, s := range sets {
		b.addSet(r, s, nil)
	}
	b.applyProvider(r, func(record.Set) provider { return b.provider })
}

func addMalformed(r *claim.Request, s record.Set, problem claim.Problem) {
	if !slices.Contains(record.Types(), s.Type) {
		s.Type = ""
	}
	r.Malformed = append(r.Malformed, claim.MalformedSet{Type: s.Type, ID: s.ID, Problem: problem})
}

func badTarget(r *claim.Request, fault error) claim.Problem {
	return claim.Problemf(v1alpha1.CauseInvalidTarget, "hostname %q has a bad target: %v", r.Name, fault)
}

func checkSetID(s record.Set) claim.Problem {
	const longest = 128
	if len(s.ID) <= longest && !strings.ContainsFunc(s.ID, func(c rune) bool { return c < ' ' || c > '~' }) {
		return claim.Problem{}
	}
	return claim.Problemf(v1alpha1.CauseUnsupported,
		"hostname %q has the set identifier %s; give one of up to %d printable ASCII characters", s.Name, claim.Quote(s.ID), longest)
}
