package publisher

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zonesmith/zonesmith/internal/record"
)

// maxLogged is the most records of one set that a log line spells out.
const maxLogged = 10

// logChange says in one line what changed, and for whom.
func (p *Publisher) logChange(c record.Change) {
	var holder record.Object
	var before, after []string
	for _, edit := range c.Edits() {
		if edit.Old != nil {
			holder, before = edit.Old.Owner.Holder, append(before, abridge(*edit.Old, edit.New))
		}
		if edit.New != nil {
			holder, after = edit.New.Owner.Holder, append(after, abridge(*edit.New, edit.Old))
		}
	}
	// The marker of a shared set may be another cluster's. Ours is the share that changed.
	old, next := record.Split(c.Old), record.Split(c.New)
	for _, part := range slices.Concat(old, next) {
		if part.Shared() && slices.ContainsFunc(old, part.Equal) != slices.ContainsFunc(next, part.Equal) {
			holder = part.Owner.Holder
		}
	}
	p.Log.Info("Changed a name", "name", c.Name, "holder", holder.String(),
		"old", strings.Join(before, "; "), "new", strings.Join(after, "; "))
}

// abridge spells a small set out. Of a large one it gives the first records that
// the other side of the edit lacks, and counts the rest.
func abridge(s record.Set, other *record.Set) string {
	total := len(s.Targets)
	if total <= maxLogged {
		return s.String()
	}
	if other != nil {
		kept := sets.New(other.Values()...)
		s.Targets = slices.DeleteFunc(slices.Clone(s.Targets), func(t record.Target) bool { return kept.Has(t.Value) })
	}
	s.Targets = s.Targets[:min(len(s.Targets), maxLogged)]
	return fmt.Sprintf("%s (%d of %d records not shown)", strings.TrimSpace(s.String()), total-len(s.Targets), total)
}
