// Package history words the Events that tell a holder how its records have changed, and why:
//
//	web.example.com: 300 A 192.0.2.1 -> 300 A 192.0.2.2 in DNSZone example, after an edit of this Service by "metallb"
//
// The names come first, so that [Concerns] can find the Events of one name again.
package history

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

const (
	// maxChanges bounds what is kept for a holder that has to wait for its Events, and maxEntries how
	// many Events it then gets.
	maxChanges, maxEntries = 64, 4
	// maxNamesBytes leaves room for the rest of a message in the 1,024 bytes of an Event.
	maxNamesBytes = 255
)

// Change takes a holder's records at one name from Old to New. Both have only the sets that differ.
type Change struct {
	Zone     string
	Name     record.Name
	Old, New []record.Set
	Trigger  claim.Trigger
	// earlier counts the changes that were merged into this one.
	earlier int
}

func (c Change) repairs() bool { return c.Trigger.Kind == claim.Drift }

// Changes gathers one holder's changes until it can be told of them, in bounded memory. The zero
// value has none.
type Changes struct {
	kept []Change
	// dropped counts the changes that there was no room for.
	dropped int
}

// Add merges a change with the last one at its name, unless just one of the two is a repair. When
// there is no room, the longest name gives way: the names that are made for each endpoint are longer
// than the one that they are made from.
func (cs *Changes) Add(c Change) {
	for i, last := range slices.Backward(cs.kept) {
		if last.Name != c.Name || last.Zone != c.Zone {
			continue
		}
		if last.repairs() != c.repairs() {
			break
		}
		// A repair starts from someone else's edit, and not from what we wrote before.
		if c.earlier = last.earlier + 1; !c.repairs() {
			c.Old, c.New = slices.Concat(last.Old, without(c.Old, last.New)), slices.Concat(without(last.New, c.Old), c.New)
		}
		cs.kept[i] = c
		return
	}
	if cs.kept = append(cs.kept, c); len(cs.kept) > maxChanges {
		longest := 0
		for i, kept := range cs.kept {
			if len(kept.Name) > len(cs.kept[longest].Name) {
				longest = i
			}
		}
		cs.dropped += 1 + cs.kept[longest].earlier
		cs.kept = slices.Delete(cs.kept, longest, longest+1)
	}
}

// without returns the sets whose name, type and identifier none of the others has.
func without(sets, others []record.Set) []record.Set {
	return slices.DeleteFunc(slices.Clone(sets), func(s record.Set) bool {
		return slices.ContainsFunc(others, func(o record.Set) bool { return o.Key() == s.Key() })
	})
}

// Entry is what one Event says.
type Entry struct {
	Reason, Message string
}

// Entries returns a few Events for all the changes. Names that have changed alike share one.
func (cs *Changes) Entries(holder record.Object) []Entry {
	var entries []Entry
	var names []string
	untold := cs.dropped
	for _, c := range slices.SortedStableFunc(slices.Values(cs.kept), func(a, b Change) int { return cmp.Compare(len(a.Name), len(b.Name)) }) {
		entry := Entry{v1alpha1.ReasonRecordsChanged, c.describe(holder)}
		if c.repairs() {
			entry.Reason = v1alpha1.ReasonRecordsRepaired
		}
		i := 0
		for i < len(entries) && (entries[i] != entry || len(names[i])+len(c.Name) > maxNamesBytes) {
			i++
		}
		switch {
		case i < len(entries):
			names[i] += ", " + string(c.Name)
		case len(entries) < maxEntries:
			entries, names = append(entries, entry), append(names, string(c.Name))
		default:
			untold += 1 + c.earlier
		}
	}
	for i := range entries {
		entries[i].Message = names[i] + ": " + entries[i].Message
	}
	if untold > 0 {
		entries[len(entries)-1].Message += fmt.Sprintf("; Zonesmith's log has %d more of this object's changes", untold)
	}
	return entries
}

// Concerns returns what an Event's message says of a name, if it is about that name.
func Concerns(message string, name record.Name) (_ string, ok bool) {
	names, rest, found := strings.Cut(message, ": ")
	return rest, found && slices.Contains(strings.Split(names, ", "), string(name))
}
