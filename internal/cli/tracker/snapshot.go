package tracker

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/cli/plan"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/zoneset"
)

// Snapshot is the names of a cluster at one moment. It is never modified, so it is read without a lock.
type Snapshot struct {
	// Namespace is set if only that one is tracked.
	Namespace string
	// Rows are sorted by name, and then by object. One that has not changed is the same pointer in the next snapshot.
	Rows []*Row
	// Namespaces and Kinds count the rows of each that has any.
	Namespaces, Kinds map[string]int
	Zones             []zoneset.Zone
	// Access is by namespace.
	Access map[string]v1alpha1.DNSAccessStatus
	// Unseen are the kinds that names depend on, and that the user may not list.
	Unseen []record.Kind
	// Judged answers questions about rules and quotas. It has no names.
	Judged *plan.Result
}

// Row is one name of one object, with the verdict that the controller has reported.
type Row struct {
	plan.Name
	// Text has the name, the object, the cause and the targets in lower case, to be searched.
	Text string
	// index orders those rows of an object that have no valid name.
	index int
}

func newRow(n plan.Name, index int) *Row {
	words := []string{string(n.Name), n.Object.Namespace + "/" + n.Object.Name, string(n.Cause)}
	for _, r := range n.Records {
		words = append(words, r.Values...)
	}
	return &Row{Name: n, Text: strings.ToLower(strings.Join(words, " ")), index: index}
}

func compareRows(a, b *Row) int {
	if byName := cmp.Compare(a.Name.Name, b.Name.Name); byName != 0 {
		return byName
	}
	return cmp.Or(a.ID().Compare(b.ID()), cmp.Compare(a.index, b.index))
}

// replaceRows returns sorted rows, less some and with others. It compares only as often as a
// binary search for each of those needs.
func replaceRows(rows []*Row, dropped sets.Set[*Row], added []*Row) []*Row {
	if len(dropped)+len(added) == 0 {
		return rows
	}
	edits := slices.Concat(dropped.UnsortedList(), added)
	slices.SortFunc(edits, compareRows)
	next := make([]*Row, 0, len(rows)-len(dropped)+len(added))
	for _, edit := range edits {
		before, _ := slices.BinarySearchFunc(rows, edit, compareRows)
		next, rows = append(next, rows[:before]...), rows[before:]
		if dropped.Has(edit) {
			rows = rows[1:]
		} else {
			next = append(next, edit)
		}
	}
	return append(next, rows...)
}

// recount returns counts of rows by a key, less some rows and with others.
func recount(counts map[string]int, dropped sets.Set[*Row], added []*Row, key func(*Row) string) map[string]int {
	next := make(map[string]int, len(counts))
	maps.Copy(next, counts)
	for _, row := range added {
		next[key(row)]++
	}
	for row := range dropped {
		if next[key(row)]--; next[key(row)] == 0 {
			delete(next, key(row))
		}
	}
	return next
}

// Find returns the rows of one name.
func (s *Snapshot) Find(name record.Name) []*Row {
	first, _ := slices.BinarySearchFunc(s.Rows, name, func(row *Row, name record.Name) int { return cmp.Compare(row.Name.Name, name) })
	end := first
	for end < len(s.Rows) && s.Rows[end].Name.Name == name {
		end++
	}
	return s.Rows[first:end:end]
}

// Names returns a copy of the rows' names.
func (s *Snapshot) Names() []plan.Name {
	names := make([]plan.Name, len(s.Rows))
	for i, row := range s.Rows {
		names[i] = row.Name
	}
	return names
}

// Diff returns the names of two snapshots, without those that are known to be the same in both.
func Diff(before, after *Snapshot) (old, current []plan.Name) {
	a, b := before.Rows, after.Rows
	for len(a)+len(b) > 0 {
		switch {
		case len(a) > 0 && len(b) > 0 && a[0] == b[0]:
			a, b = a[1:], b[1:]
		case len(b) == 0 || len(a) > 0 && compareRows(a[0], b[0]) <= 0:
			old, a = append(old, a[0].Name), a[1:]
		default:
			current, b = append(current, b[0].Name), b[1:]
		}
	}
	return old, current
}
