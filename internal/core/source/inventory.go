package source

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/decode"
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
	hostnames       map[record.Name]resolution
	newHostnames    bool
	// readers finds the claims that were computed from an input.
	readers itemIndex
	// nodeTargets caches the addresses of all Nodes, which every NodePort Service needs.
	nodeTargets map[nodeAddressing]nodeLayout
	// touched are the inputs that have changed since their readers were last marked as stale.
	touched []record.Object
	steps   int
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
	id     record.Object
	inputs []record.Object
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
		hostnames:       map[record.Name]resolution{},
		readers:         itemIndex{},
		nodeTargets:     map[nodeAddressing]nodeLayout{},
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

// Set adds an object, or replaces it, after a watched edit.
func (v *Inventory) Set(kind record.Kind, obj Object) []Update {
	if v.stores[kind] == nil {
		return nil
	}
	stale := staleClaims{}
	v.put(v.stores[kind], obj, stale)
	v.addReaders(stale)
	return v.withDefinitions(kind, edited(v.refresh(stale.mark(true))))
}

// Remove takes an object out. Deliberate says that someone deleted this very
// object, rather than its whole kind.
func (v *Inventory) Remove(kind record.Kind, obj Object, deliberate bool) []Update {
	if v.stores[kind] == nil {
		return nil
	}
	stale := staleClaims{}
	if it := v.stores[kind].items[identify(kind, obj)]; it != nil {
		v.drop(it, deliberate, stale)
	}
	v.addReaders(stale)
	return v.withDefinitions(kind, edited(v.refresh(stale.mark(true))))
}

// withDefinitions adds to the updates of a change to some kind what follows if that is DNSSource.
func (v *Inventory) withDefinitions(kind record.Kind, updates []Update) []Update {
	if kind == KindDNSSource {
		return append(updates, v.redefine()...)
	}
	return updates
}

func edited(updates []Update) []Update {
	for i := range updates {
		updates[i].Edited = true
	}
	return updates
}

// List says that these are all the objects of a kind.
func (v *Inventory) List(kind record.Kind, objects []Object) []Update {
	if v.stores[kind] == nil {
		return nil
	}
	return v.withDefinitions(kind, v.list(kind, objects))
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

// Steps counts the claims that were marked as stale or computed so far. It measures work without a clock.
func (v *Inventory) Steps() int { return v.steps }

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
		if sameInput = v.sameInput(&s.Kind, it, next); !sameInput {
			v.touch(it, unlink)
		}
	}
	if s.source {
		stale.add(it, it.object == nil || editedByOwner(it.object, next.object))
	}
	it.storedObject = next
	if !sameInput {
		v.touch(it, link)
	}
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

// sameInput reports whether an edit changes nothing that other objects' claims use.
func (v *Inventory) sameInput(kind *Kind, it *item, next storedObject) bool {
	// With no reader there is nothing to save, unless the object is read as one of a group.
	if kind.asInput == nil || len(v.readers[it.id]) == 0 && kind.Name != KindNode && !v.isGatewayService(it.id) {
		return false
	}
	before, after := it.unpack(kind), next.unpack(kind)
	return decode.Fault(before) == decode.Fault(after) && (!v.readings.readMetadata || sameMetadata(before, after)) &&
		reflect.DeepEqual(kind.asInput(&v.options, before), kind.asInput(&v.options, after))
}

func (v *Inventory) drop(it *item, explained bool, stale staleClaims) {
	s := v.stores[it.id.Kind]
	v.touch(it, unlink)
	delete(s.items, it.id)
	it.storedObject = storedObject{}
	if s.source {
		stale.add(it, explained)
	}
}

// touch notes that an object has changed as an input. For one of a group it also
// updates the index of groups, with link or unlink.
func (v *Inventory) touch(it *item, edit func(itemIndex, record.Object, *item)) {
	input := it.id
	switch it.id.Kind {
	case KindEndpointSlice:
		input.Name = it.object.GetLabels()[discoveryv1.LabelServiceName]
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

func (v *Inventory) isGatewayService(id record.Object) bool {
	return id.Kind == KindService && v.stores[KindIstioGateway] != nil && slices.Contains(v.options.istioNamespaces(), id.Namespace)
}

// addReaders marks the claims that read a touched input as stale. It visits each input once,
// or a list of Nodes would cost their number times that of the NodePort Services.
func (v *Inventory) addReaders(stale staleClaims) {
	slices.SortFunc(v.touched, record.Object.Compare)
	for _, input := range slices.Compact(v.touched) {
		for reader := range v.readers[input] {
			v.steps++
			stale.add(reader, v.explains(input.Kind, reader))
		}
	}
	v.touched = nil
}

// refresh computes the stale claims, and notes what each has read.
func (v *Inventory) refresh(stale staleClaims) []Update {
	updates := make([]Update, 0, len(stale))
	for it, explained := range stale {
		v.steps++
		s := v.stores[it.id.Kind]
		for _, input := range it.inputs {
			unlink(v.readers, input, it)
		}
		if it.awaits != "" {
			v.stores[it.awaits].awaitedBy.Delete(it)
			s.waiting--
		}

		c := claim.Claim{Object: it.id}
		var assigned []string
		if it.awaits = ""; !it.none() {
			obj := it.unpack(&s.Kind)
			if c, it.awaits = v.compute(&s.Kind, obj); v.readings.addresses || c.PTR == claim.PTRWanted {
				assigned = assignedAddresses(obj)
			}
			c.Object = it.id // Reuse the strings, so that the ledger holds no second copy.
		}
		it.inputs = c.Inputs
		for _, input := range it.inputs {
			link(v.readers, input, it)
		}
		if it.awaits != "" {
			v.stores[it.awaits].awaitedBy.Insert(it)
			s.waiting++
			c = claim.Claim{Object: it.id}
		}
		updates = append(updates, Update{Claim: c, Unknown: it.awaits != "", Explained: explained, Assigned: assigned})
	}
	slices.SortFunc(updates, func(a, b Update) int { return a.Object.Compare(b.Object) })
	return updates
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
