package source

import (
	"maps"
	"reflect"
	"slices"

	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zonesmith/zonesmith/internal/core/decode"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// This file finds the claims that a change to an object makes stale.

// staleClaims are the objects whose claims are to be computed again, and whether
// the change is explained.
type staleClaims map[*item]bool

func (s staleClaims) add(it *item, explained bool) { s[it] = s[it] || explained }

func (s staleClaims) mark(changed bool) staleClaims {
	for it := range s {
		it.changed = changed
	}
	return s
}

func (v *Inventory) all() staleClaims {
	stale := staleClaims{}
	for _, s := range v.stores {
		if s.source {
			for _, it := range s.items {
				stale.add(it, false)
			}
		}
	}
	return stale
}

// explains reports whether a change to an input of some kind explains what a reader of it loses.
func (v *Inventory) explains(input record.Kind, reader *item) bool {
	return v.stores[input].endpoint && !v.stores[reader.id.Kind].borrowsTargets
}

// editedByOwner is false for a change that can reach all objects of a kind at once, and so does not
// explain a deletion: a proxy's controller rejects them in their status, or a DNSSource is edited.
func editedByOwner(before, after Object) bool {
	switch o := after.(type) {
	case *Route:
	case *evaluatedObject:
		if o.definition != before.(*evaluatedObject).definition {
			return false
		}
		if o.Generation == 0 {
			return true // The kind does not count the edits of its spec.
		}
	default:
		return true
	}
	return before.GetUID() != after.GetUID() || before.GetGeneration() != after.GetGeneration() || !sameMetadata(before, after)
}

func sameMetadata(a, b Object) bool {
	return maps.Equal(a.GetAnnotations(), b.GetAnnotations()) && maps.Equal(a.GetLabels(), b.GetLabels())
}

// compareAsInput reports whether an edit changes nothing that other objects' claims use, but for the parts that it returns.
func (v *Inventory) compareAsInput(kind *Kind, it *item, next storedObject) (changedParts []string, sameOtherwise bool) {
	// With no reader there is nothing to save, unless the object may be read as one of a group.
	mayBeInGroup := kind.Name == KindNode || kind.Name == KindService && v.indexesAddresses || v.isGatewayService(it.id)
	if kind.asInput == nil || len(v.readers[it.id]) == 0 && !mayBeInGroup {
		return nil, false
	}
	before, after := it.unpack(kind), next.unpack(kind)
	if decode.Fault(before) != decode.Fault(after) || v.readings.selectOnlyOne(kind.Name, before, after) {
		return nil, false
	}
	// A zone with a prefix of its own ignores ExternalDNS's annotations, so it can see what the
	// plain reading does not: a Gateway's addresses behind a target annotation, for one.
	for _, prefix := range append([]string{""}, v.readings.ownPrefixes...) {
		was, is := withRespelledAnnotations(before, prefix), withRespelledAnnotations(after, prefix)
		if !reflect.DeepEqual(kind.asInput(&v.options, was), kind.asInput(&v.options, is)) {
			return nil, false
		}
		if kind.changedParts != nil {
			changedParts = append(changedParts, kind.changedParts(was, is)...)
		}
	}
	return changedParts, true
}

// touch notes that an object has changed as an input. For one of a group it also
// updates the index of groups, with link or unlink.
func (v *Inventory) touch(it *item, edit func(itemIndex, record.Object, *item)) {
	input := it.id
	switch it.id.Kind {
	case KindEndpointSlice:
		input.Name = it.object.GetLabels()[discoveryv1.LabelServiceName]
		v.noteReadiness(input)
		edit(v.groups, input, it)
	case KindService:
		for _, address := range v.addressInputs(it) {
			edit(v.groups, address, it)
			v.touched = append(v.touched, address)
		}
		if group := (record.Object{Kind: KindService, Namespace: it.id.Namespace}); v.isGatewayService(it.id) {
			edit(v.groups, group, it)
			delete(v.gatewayServices, group.Namespace)
			v.touched = append(v.touched, group)
		}
	case KindNode:
		v.touched = append(v.touched, allNodes)
		clear(v.nodeTargets)
	default:
	}
	if len(v.readers[input]) > 0 {
		v.touched = append(v.touched, input)
	}
}

// noteReadiness is called before a Service's EndpointSlices change.
func (v *Inventory) noteReadiness(endpoints record.Object) {
	if _, noted := v.wasReady[endpoints]; noted || len(v.readers[readinessInput(endpoints)]) == 0 {
		return
	}
	if v.wasReady == nil {
		v.wasReady = map[record.Object]bool{}
	}
	v.wasReady[endpoints] = v.anyReady(endpoints)
}

func (v *Inventory) isGatewayService(id record.Object) bool {
	return id.Kind == KindService && v.stores[KindIstioGateway] != nil && slices.Contains(v.options.istioNamespaces(), id.Namespace)
}

// addReaders marks the claims that read a touched input as stale. It visits each input once,
// or a list of Nodes would cost their number times that of the NodePort Services.
func (v *Inventory) addReaders(stale staleClaims) {
	for endpoints, was := range v.wasReady {
		if v.anyReady(endpoints) != was {
			v.touched = append(v.touched, readinessInput(endpoints))
		}
	}
	slices.SortFunc(v.touched, record.Object.Compare)
	for _, input := range slices.Compact(v.touched) {
		for reader := range v.readers[input] {
			v.steps++
			stale.add(reader, v.explains(input.Kind, reader))
		}
	}
	v.touched, v.wasReady = nil, nil
}

type itemIndex = map[record.Object]sets.Set[*item]

func link(index itemIndex, key record.Object, it *item) {
	if index[key] == nil {
		index[key] = sets.New[*item]()
	}
	index[key].Insert(it)
}

func unlink(index itemIndex, key record.Object, it *item) {
	if delete(index[key], it); len(index[key]) == 0 {
		delete(index, key)
	}
}
