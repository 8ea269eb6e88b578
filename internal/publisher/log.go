package publisher

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zonesmith/zonesmith/internal/core/ledger"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// maxLogged is the most records of one set that a log line spells out.
const maxLogged = 10

// action is what a change does to our records at a name.
type action string

const (
	actionCreate action = "create"
	actionUpdate action = "update"
	actionDelete action = "delete"
)

func actionOf(write *ledger.Write) action {
	// What is stored and not kept is ours.
	ours := func(s record.Set) bool { return s.Live() && !slices.ContainsFunc(write.Kept, s.Equal) }
	switch {
	case len(write.Sets) == 0:
		return actionDelete
	case slices.ContainsFunc(record.Split(write.Stored), ours):
		return actionUpdate
	}
	return actionCreate
}

// announce tells the meter, the log and the holders of changes that the backend has accepted.
func (p *Publisher) announce(jobs ...job) {
	var applied []Applied
	for _, j := range jobs {
		a := actionOf(j.write)
		if p.logChange(a, j.change); !p.DryRun {
			p.Meter.changed(a, time.Since(j.write.Since))
			applied = append(applied, appliedBy(p.Zone, j)...)
		}
	}
	if p.Applied != nil && len(applied) > 0 {
		p.Applied(applied...)
	}
}

// announceFound announces those changes of a failed write that a read shows were made.
func (p *Publisher) announceFound(stored map[record.Name][]record.Set) {
	for _, j := range p.unsure {
		if record.Equal(stored[j.change.Name], j.change.New) {
			p.announce(j)
		}
	}
	p.unsure = nil
}

// logChange says in one line what changed, and for whom.
func (p *Publisher) logChange(a action, c record.Change) {
	var before, after []string
	for _, edit := range c.Edits() {
		if edit.Old != nil {
			before = append(before, abridge(*edit.Old, edit.New))
		}
		if edit.New != nil {
			after = append(after, abridge(*edit.New, edit.Old))
		}
	}
	// The marker of a shared set may be another cluster's. Ours is the share that changed.
	old, next := record.Split(c.Old), record.Split(c.New)
	former := holderOfRest(old, next)
	holder := cmp.Or(holderOfRest(next, old), former)

	fields := []any{"name", c.Name, "action", a, "holder", holder.String()}
	if former != holder && former != (record.Object{}) {
		fields = append(fields, "formerHolder", former.String())
	}
	p.Log.Info("Changed a name", append(fields, "old", strings.Join(before, "; "), "new", strings.Join(after, "; "))...)
}

// holderOfRest returns the holder of the parts that are not among the others.
func holderOfRest(parts, others []record.Set) (holder record.Object) {
	for _, part := range parts {
		if !slices.ContainsFunc(others, part.Equal) {
			holder = cmp.Or(part.Owner.Holder, holder)
		}
	}
	return holder
}

// abridge spells a small set out. Of a large one it gives the first records that
// the other side of the edit lacks, and counts the rest.
func abridge(s record.Set, other *record.Set) string {
	total := len(s.Targets)
	switch {
	case !s.Live():
		return fmt.Sprintf("%s %s (a marker with no records)", s.Name, s.Type)
	case total <= maxLogged:
		return s.String()
	}
	if other != nil {
		kept := sets.New(other.Values()...)
		s.Targets = slices.DeleteFunc(slices.Clone(s.Targets), func(t record.Target) bool { return kept.Has(t.Value) })
	}
	s.Targets = s.Targets[:min(len(s.Targets), maxLogged)]
	return fmt.Sprintf("%s (%d of %d records not shown)", strings.TrimSpace(s.String()), total-len(s.Targets), total)
}
