package source

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// Inventory holds objects, and answers each change to them with the claims that may
// have changed. It is pure, and not safe for concurrent use. It keeps the objects
// that it is given, which must have been through [Strip], and never modifies them.
type Inventory struct {
	options  Options
	readings readings
	stores   map[record.Kind]*kindStore
	// presets are those that are turned on. A DNSSource for the same kind takes the place of one.
	presets      map[record.Kind]Kind
	sourceFaults map[string]*DefinitionFault
	definitions  int
	// groups finds the objects that are read together, by the input that they are: the
	// EndpointSlices of a Service, the Services at an address, and those in a namespace of Istio's gateways.
	groups           itemIndex
	indexesAddresses bool
	// gatewayServices caches the last, unpacked.
	gatewayServices map[string][]*corev1.Service
	// istioHosts caches those of the Istio Gateways that VirtualServices have read.
	istioHosts   map[*item]sets.Set[string]
	hostnames    map[record.Name]resolution
	newHostnames bool
	// readers finds the claims that were computed from an input.
	readers itemIndex
	// nodeTargets caches the addresses of all Nodes, which every NodePort Service needs.
	nodeTargets map[nodeAddressing]nodeLayout
	// touched are the inputs that have changed since their readers were last marked as stale.
	touched []record.Object
	// wasReady has what the readiness inputs said before this change, for those that it may have changed.
	wasReady map[record.Object]bool
	limiter  limiter
	steps    int
}

// kindStore has the objects of one kind.
type kindStore struct {
	Kind
	// source says that its objects get names, and are not only inputs.
	source bool
	// read says that some claim has looked for one of them.
	read   bool
	listed bool
	items  map[record.Object]*item
	// awaitedBy are the objects that have no claim until this kind is listed, and
	// waiting counts this kind's objects that wait for another.
	awaitedBy sets.Set[*item]
	waiting   int
}

type item struct {
	storedObject
	id            record.Object
	inputs        []record.Object
	endpointNames *endpointNames
	usage         usage
	// awaits and changed are explained at [Entry].
	awaits  record.Kind
	changed bool
}

// Entry is an object in the inventory.
type Entry struct {
	Object Object
	// Awaits, if set, is a kind that must be listed before the claim can be computed.
	Awaits record.Kind
	// Changed says that the object, or an input of its claim, was edited after the
	// last Restate. A list does not count as an edit.
	Changed bool
}

// Update is an object's claim as it stands now. That of an object which is gone
// asks for nothing.
type Update struct {
	claim.Claim
	// Unknown says that the object awaits a kind. Its earlier claim stays in force.
	Unknown bool
	// Explained says that the cause is an edit of the object, or the coming and
	// going of its endpoints, so the brake does not count what it deletes.
	Explained bool
	// Edited says that the cause is one watched change, to the object or to an input.
	Edited bool
	// Assigned are the addresses in the object's status, whether or not it asks for names. They are left
	// out unless a zone or the object needs them.
	Assigned []string
}

// NewInventory returns an inventory in which objects of these kinds get names. No
// kind is listed yet.
func NewInventory(sources []record.Kind, options Options) *Inventory {
	return newInventory(kinds, sources, options)
}

func newInventory(kinds []Kind, sources []record.Kind, options Options) *Inventory {
	v := &Inventory{
		options:         options,
		stores:          map[record.Kind]*kindStore{},
		presets:         map[record.Kind]Kind{},
		groups:          itemIndex{},
		gatewayServices: map[string][]*corev1.Service{},
		istioHosts:      map[*item]sets.Set[string]{},
		hostnames:       map[record.Name]resolution{},
		readers:         itemIndex{},
		nodeTargets:     map[nodeAddressing]nodeLayout{},
		limiter:         newLimiter(),
	}
	for _, k := range kinds {
		source := slices.Contains(sources, k.Name)
		if k.OffByDefault() && !source && (k.Name != KindIstioGateway || !slices.Contains(sources, KindVirtualService)) {
			continue
		}
		if k.preset != nil {
			var err error
			if k.expressions, err = compileExpressions(k.preset(options)); err != nil {
				panic(fmt.Sprintf("the preset %s does not compile: %v", k.Flag, err))
			}
			v.presets[k.Name] = k
		}
		v.stores[k.Name] = newKindStore(k, source)
	}
	return v
}

func newKindStore(k Kind, source bool) *kindStore {
	return &kindStore{Kind: k, source: source, read: k.Name == KindDNSSource, items: map[record.Object]*item{}, awaitedBy: sets.New[*item]()}
}

// Kinds returns the kinds that the inventory takes, DNSSource first, since it adds to them. The
// methods treat any other kind as one that has no objects.
func (v *Inventory) Kinds() []Kind {
	var found []Kind
	for _, name := range slices.Sorted(maps.Keys(v.stores)) {
		if found = append(found, v.stores[name].Kind); name == KindDNSSource {
			found[0], found[len(found)-1] = found[len(found)-1], found[0]
		}
	}
	return found
}

// Sources returns the kinds whose objects get names.
func (v *Inventory) Sources() []record.Kind {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(v.stores)), func(name record.Kind) bool { return !v.stores[name].source })
}

// Get returns an object, if it is there.
func (v *Inventory) Get(id record.Object) (Entry, bool) {
	if s := v.stores[id.Kind]; s != nil && s.items[id] != nil {
		it := s.items[id]
		return Entry{Object: it.unpack(&s.Kind), Awaits: it.awaits, Changed: it.changed}, true
	}
	return Entry{}, false
}

// Needs reports whether a kind gets names, or has been an input to some claim.
func (v *Inventory) Needs(kind record.Kind) bool {
	s := v.stores[kind]
	return s != nil && (s.source || s.read)
}

// Listed reports whether the inventory has every object of a kind.
func (v *Inventory) Listed(kind record.Kind) bool {
	return v.stores[kind] != nil && v.stores[kind].listed
}

// Complete reports whether every object of a kind has had its claim computed.
func (v *Inventory) Complete(kind record.Kind) bool {
	return v.Listed(kind) && v.stores[kind].waiting == 0
}

// Edit is a watched change to one object.
type Edit struct {
	Kind   record.Kind
	Object Object
	// Removed says that the object is gone. Unexplained says that it may be going with its whole
	// kind, and not because someone has deleted this very object.
	Removed, Unexplained bool
}

// ID names the edited object.
func (e Edit) ID() record.Object { return identify(e.Kind, e.Object) }

// Apply takes in edits of different objects. It computes each claim once, however many of them affect it.
func (v *Inventory) Apply(edits ...Edit) []Update {
	stale, redefined := staleClaims{}, false
	for _, e := range edits {
		s, id := v.stores[e.Kind], e.ID()
		switch {
		case s == nil:
		case !e.Removed:
			if v.put(s, e.Object, stale); e.Unexplained && stale[s.items[id]] {
				stale[s.items[id]] = false
			}
		case s.items[id] != nil:
			v.drop(s.items[id], !e.Unexplained, stale)
		}
		redefined = redefined || e.Kind == KindDNSSource
	}
	v.addReaders(stale)
	updates := v.refreshWithinLimits(stale.mark(true))
	for i := range updates {
		updates[i].Edited = true
	}
	if redefined {
		return append(updates, v.redefine()...)
	}
	return updates
}

// Set adds an object, or replaces it, after a watched edit.
func (v *Inventory) Set(kind record.Kind, obj Object) []Update {
	return v.Apply(Edit{Kind: kind, Object: obj})
}

// Remove takes an object out. Deliberate says that someone deleted this very
// object, rather than its whole kind.
func (v *Inventory) Remove(kind record.Kind, obj Object, deliberate bool) []Update {
	return v.Apply(Edit{Kind: kind, Object: obj, Removed: true, Unexplained: !deliberate})
}

// List says that these are all the objects of a kind.
func (v *Inventory) List(kind record.Kind, objects []Object) []Update {
	if v.stores[kind] == nil {
		return nil
	}
	updates := v.list(kind, objects)
	if kind == KindDNSSource {
		return append(updates, v.redefine()...)
	}
	return updates
}

func (v *Inventory) list(kind record.Kind, objects []Object) []Update {
	s, stale := v.stores[kind], staleClaims{}
	gone := maps.Clone(s.items)
	for _, obj := range objects {
		v.put(s, obj, stale)
		delete(gone, identify(kind, obj))
	}
	for _, it := range gone {
		v.drop(it, false, stale)
	}
	v.addReaders(stale)
	s.listed = true
	for it := range s.awaitedBy {
		stale.add(it, v.explains(kind, it))
	}
	return v.refresh(stale)
}

// Unlist says that a kind is to be listed afresh, as when its CRD has just come.
func (v *Inventory) Unlist(kind record.Kind) {
	if s := v.stores[kind]; s != nil {
		s.listed = false
	}
}

// SetReadings says how the zones read objects.
func (v *Inventory) SetReadings(all []*Reading) []Update {
	if slices.EqualFunc(v.readings.all, all, (*Reading).equal) {
		return nil
	}
	v.readings = indexReadings(all)
	return v.refresh(v.all().mark(true))
}

// Restate returns every claim, for a new ledger.
func (v *Inventory) Restate() []Update { return v.refresh(v.all().mark(false)) }

// Steps counts the claims that were marked as stale or computed so far, and the endpoints that were given
// names. It measures work without a clock.
func (v *Inventory) Steps() int { return v.steps }

func identify(kind record.Kind, obj Object) record.Object {
	return record.Object{Kind: kind, Namespace: obj.GetNamespace(), Name: obj.GetName()}
}

func (v *Inventory) put(s *kindStore, obj Object, stale staleClaims) {
	id := identify(s.Name, obj)
	it, next := s.items[id], s.store(obj)
	sameInput := false
	switch {
	case it == nil:
		it = &item{id: id}
		s.items[id] = it
	case it.equal(next):
		return
	default:
		var parts []string
		if parts, sameInput = v.compareAsInput(&s.Kind, it, next); !sameInput {
			v.touch(it, unlink)
		}
		v.touchParts(id, parts)
		delete(v.istioHosts, it)
	}
	if s.source {
		stale.add(it, it.object == nil || editedByOwner(it.object, next.object))
	}
	it.storedObject = next
	if !sameInput {
		v.touch(it, link)
	}
}

func (v *Inventory) drop(it *item, explained bool, stale staleClaims) {
	s := v.stores[it.id.Kind]
	v.touch(it, unlink)
	delete(s.items, it.id)
	delete(v.istioHosts, it)
	it.storedObject = storedObject{}
	if s.source {
		stale.add(it, explained)
	}
}
