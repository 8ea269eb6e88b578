package source

import (
	"maps"
	"reflect"
	"slices"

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
	options   Options
	templates []*Template
	stores    map[record.Kind]*kindStore
	// slices finds EndpointSlices by the input that they are to a Service's claim.
	slices itemIndex
	// readers finds the claims that were computed from an input.
	readers itemIndex
	// nodeTargets caches the addresses of all Nodes, which every NodePort Service needs.
	nodeTargets map[access]nodeLayout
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
}

// NewInventory returns an inventory in which objects of these kinds get names. No
// kind is listed yet.
func NewInventory(sources []record.Kind, options Options) *Inventory {
	return newInventory(kinds, sources, options)
}

func newInventory(kinds []Kind, sources []record.Kind, options Options) *Inventory {
	v := &Inventory{
		options:     options,
		stores:      map[record.Kind]*kindStore{},
		slices:      itemIndex{},
		readers:     itemIndex{},
		nodeTargets: map[access]nodeLayout{},
	}
	for _, k := range kinds {
		v.stores[k.Name] = &kindStore{
			Kind: k, source: slices.Contains(sources, k.Name),
			items: map[record.Object]*item{}, awaitedBy: sets.New[*item](),
		}
	}
	return v
}

// Get returns an object, if it is there.
func (v *Inventory) Get(id record.Object) (Entry, bool) {
	if it := v.stores[id.Kind].items[id]; it != nil {
		return Entry{Object: it.unpack(&v.stores[id.Kind].Kind), Awaits: it.awaits, Changed: it.changed}, true
	}
	return Entry{}, false
}

// Needs reports whether a kind gets names, or has been an input to some claim.
func (v *Inventory) Needs(kind record.Kind) bool {
	return v.stores[kind].source || v.stores[kind].read
}

// Listed reports whether the inventory has every object of a kind.
func (v *Inventory) Listed(kind record.Kind) bool { return v.stores[kind].listed }

// Complete reports whether every object of a kind has had its claim computed.
func (v *Inventory) Complete(kind record.Kind) bool {
	return v.stores[kind].listed && v.stores[kind].waiting == 0
}

// Set adds an object, or replaces it, after a watched edit.
func (v *Inventory) Set(kind record.Kind, obj Object) []Update {
	stale := staleClaims{}
	v.put(v.stores[kind], obj, stale)
	v.addReaders(stale)
	return edited(v.refresh(stale.mark(true)))
}

// Remove takes an object out. Deliberate says that someone deleted this very
// object, rather than its whole kind.
func (v *Inventory) Remove(kind record.Kind, obj Object, deliberate bool) []Update {
	stale := staleClaims{}
	if it := v.stores[kind].items[identify(kind, obj)]; it != nil {
		v.drop(it, deliberate, stale)
	}
	v.addReaders(stale)
	return edited(v.refresh(stale.mark(true)))
}

func edited(updates []Update) []Update {
	for i := range updates {
		updates[i].Edited = true
	}
	return updates
}

// List says that these are all the objects of a kind.
func (v *Inventory) List(kind record.Kind, objects []Object) []Update {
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
		stale.add(it, s.endpoint)
	}
	return v.refresh(stale)
}

// Unlist says that a kind is to be listed afresh, as when its CRD has just come.
func (v *Inventory) Unlist(kind record.Kind) { v.stores[kind].listed = false }

// SetTemplates says which name templates the zones have.
func (v *Inventory) SetTemplates(templates []*Template) []Update {
	if slices.EqualFunc(v.templates, templates, (*Template).equal) {
		return nil
	}
	v.templates = templates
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
	it, next := s.items[id], store(obj)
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
		stale.add(it, it.object == nil || !onlyRouteStatusDiffers(it.object, obj))
	}
	it.storedObject = next
	if !sameInput {
		v.touch(it, link)
	}
}

// sameInput reports whether an edit changes nothing that other objects' claims use.
func (v *Inventory) sameInput(kind *Kind, it *item, next storedObject) bool {
	// With no reader there is nothing to save, unless it is a Node, which is read as one of all Nodes.
	if kind.asInput == nil || len(v.readers[it.id]) == 0 && kind.Name != KindNode {
		return false
	}
	before, after := it.unpack(kind), next.unpack(kind)
	return decode.Fault(before) == decode.Fault(after) && reflect.DeepEqual(kind.asInput(&v.options, before), kind.asInput(&v.options, after))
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

// touch notes that an object has changed as an input. For an EndpointSlice it also
// updates the index of slices, with link or unlink.
func (v *Inventory) touch(it *item, edit func(itemIndex, record.Object, *item)) {
	input := it.id
	switch it.id.Kind {
	case KindEndpointSlice:
		input.Name = it.object.GetLabels()[discoveryv1.LabelServiceName]
		edit(v.slices, input, it)
	case KindNode:
		v.touched = append(v.touched, allNodes)
		clear(v.nodeTargets)
	default:
	}
	if len(v.readers[input]) > 0 {
		v.touched = append(v.touched, input)
	}
}

// addReaders marks the claims that read a touched input as stale. It visits each input once,
// or a list of Nodes would cost their number times that of the NodePort Services.
func (v *Inventory) addReaders(stale staleClaims) {
	slices.SortFunc(v.touched, record.Object.Compare)
	for _, input := range slices.Compact(v.touched) {
		for reader := range v.readers[input] {
			v.steps++
			stale.add(reader, v.stores[input.Kind].endpoint)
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
		if it.awaits = ""; !it.none() {
			c, it.awaits = v.compute(&s.Kind, it.unpack(&s.Kind))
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
		updates = append(updates, Update{Claim: c, Unknown: it.awaits != "", Explained: explained})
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
