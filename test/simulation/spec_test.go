package simulation

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// alias is the type of a target that is asked for as a CNAME, and stored as an A record.
const alias record.Type = "alias"

// target is one record, without its name.
type target struct {
	typ   record.Type
	value string
}

// slotOf returns A for all the types of the address, which have one holder, and any other type as it is.
func slotOf(t record.Type) record.Type {
	if t == record.AAAA || t == record.CNAME || t == alias {
		return record.A
	}
	return t
}

// excludes reports whether records of two types cannot stand at one name.
func excludes(a, b record.Type) bool {
	hostAsAddress := (a == alias || b == alias) && slotOf(a) == slotOf(b)
	return a != b && (a == record.CNAME || b == record.CNAME || hostAsAddress)
}

// displaces reports whether a new record of one type takes the place of one of another. A server
// would store records beside a delegation, but not answer with them.
func displaces(a, b record.Type) bool { return excludes(a, b) || (a == record.NS) != (b == record.NS) }

// rejected reports whether the server refuses the record, for a reason that no leader can foresee.
func (t target) rejected() bool { return strings.Contains(t.value, "rejected") }

func (t target) poolable() bool { return t.typ != record.CNAME && t.typ != alias && t.typ != record.NS }

func (t target) set(name record.Name) record.Set {
	set := record.Set{Name: name, Type: t.typ, Targets: []record.Target{{Value: t.value}}}
	if t.typ == alias {
		set.Type, set.Alias = record.CNAME, true
	}
	return set
}

// mistake is why an item of a spec cannot be read.
type mistake string

const (
	badValue    mistake = "bad value"
	unknownType mistake = "mistyped type"
)

// item is one record that an object asks for. With a mistake, the target is what its author meant.
type item struct {
	target
	mistake mistake
}

// spec is what an object asks for. The zero spec is an object that does not exist.
type spec struct {
	created time.Time
	names   []record.Name
	// items are asked for at each name, and have distinct types. There are none while the
	// object has no address. The slice is never modified.
	items        []item
	shared       bool
	allOrNothing bool
	// transfers offers the names to the other namespace.
	transfers bool
	paused    bool
}

func (s spec) String() string {
	if s.names == nil {
		return "nothing"
	}
	text := fmt.Sprintf("%v at %v, created %d", s.names, s.items, s.created.Unix())
	words := []string{"shared", "all or nothing", "transfers", "paused"}
	for i, on := range []bool{s.shared, s.allOrNothing, s.transfers, s.paused} {
		if on {
			text += ", " + words[i]
		}
	}
	return text
}

func (s spec) asks(name record.Name) bool { return slices.Contains(s.names, name) }

func (s spec) item(t record.Type) (item, bool) {
	if i := slices.IndexFunc(s.items, func(it item) bool { return it.typ == t }); i >= 0 {
		return s.items[i], true
	}
	return item{}, false
}

func (s spec) has(matches func(item) bool) bool { return slices.ContainsFunc(s.items, matches) }

// hasSlot counts an object that has no address as one that waits for it.
func (s spec) hasSlot(slot record.Type) bool {
	return len(s.items) == 0 && slot == record.A || s.has(func(it item) bool { return slotOf(it.typ) == slot })
}

// targets returns those of the items that have no mistake.
func (s spec) targets() (targets []target) {
	for _, it := range s.items {
		if it.mistake == "" {
			targets = append(targets, it.target)
		}
	}
	return targets
}

func (s spec) targetsIn(slot record.Type) []target {
	return slices.DeleteFunc(s.targets(), func(t target) bool { return slotOf(t.typ) != slot })
}

func (s spec) poolable() bool { return !s.has(func(it item) bool { return !it.poolable() }) }

func (s spec) claim(object record.Object) claim.Claim {
	c := claim.Claim{Object: object, Created: s.created, Shared: s.shared, AllOrNothing: s.allOrNothing, Paused: s.paused}
	if s.transfers {
		c.TransferTo = otherNamespace(object.Namespace)
	}
	for _, name := range s.names {
		request := claim.Request{Name: name}
		for _, it := range s.items {
			set := it.set(name)
			if it.mistake == "" {
				request.Sets = record.Sort(append(request.Sets, set))
				continue
			}
			problem := claim.Problemf(v1alpha1.CauseInvalidTarget, "%v has a %s", set, it.mistake)
			if it.mistake == unknownType {
				set.Type = ""
			}
			request.Malformed = append(request.Malformed, claim.MalformedSet{Type: set.Type, Problem: problem})
		}
		c.Requests = append(c.Requests, request)
	}
	return c
}
