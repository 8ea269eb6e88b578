package ledger

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

func TestLookingOnlyAtChangedUnderscoreNamesMissesNothing(t *testing.T) {
	names := []string{"web", "web", "_a.web", "_b.web", "_c.web", "k._domainkey.web"}
	rapid.Check(t, func(t *rapid.T) {
		h := &history{world: newWorld(t, open), reports: map[record.Object]claim.Report{}}
		h.onSettle = func(effects Effects) {
			h.checkEffects(effects)
			h.checkUnderscoreNames()
		}
		h.zone("z", rapid.SampledFrom([]string{open, open + "reserveFor: 0s", open + "merge: Always",
			"{domain: example.com, allow: [{namespaceSelector: {}, recordTypes: [A, TXT], maxNames: 3}]}"}).Draw(t, "zone"))
		edit := func(t *rapid.T) {
			object := rapid.SampledFrom(someObjects).Draw(t, "object")
			other := map[byte]string{'a': "b", 'b': "c", 'c': "a"}[object[0]]
			options := [][]option{nil, {oneByOne}, {sharedWith(other)}, {transferTo(other)}, {transferTo(other)}, {transferTo(other), sharedWith(other)}, {transferTo(other), paused}}
			h.claim(object, strings.Join(rapid.SliceOfNDistinct(rapid.SampledFrom(names), 0, 2, rapid.ID).Draw(t, "names"), " "),
				rapid.SampledFrom([]string{"TXT=hi", "TXT=ho", ".1"}).Draw(t, "targets"), options[rapid.IntRange(0, len(options)-1).Draw(t, "options")]...)
		}
		t.Repeat(map[string]func(*rapid.T){
			"edit": edit, "edit again": edit, "edit once more": edit, "and again": edit,
			"foreign edit": func(t *rapid.T) { h.plant("web", rapid.SampledFrom([]string{"", "::9"}).Draw(t, "targets"), "") },
		})
	})
}

// checkUnderscoreNames: a look at all the names of a base finds the same waits, and no holder that should have gone.
func (h *history) checkUnderscoreNames() {
	base := h.l.zones["z"].entries[nameOf("web")]
	if base == nil {
		return
	}
	all := withBase(base, base.underscoreNames)
	for _, e := range all {
		group := all
		if base.firstHolder != nil && !h.l.isOffered(base) {
			group = []*entry{e}
		}
		var want transferWait
		if i := slices.IndexFunc(group, h.l.isOffered); i >= 0 {
			to := group[i].recipient()
			if _, want = h.l.chooseSuccessors(passing(group, to), to); want.slot == nil {
				h.t.Fatalf("nothing is in the way of the transfer of %s", e.name)
			}
			want = want.withRecipient(group, to)
		}
		if got := e.transferWait(); got != want {
			h.t.Fatalf("%s waits for %+v, want %+v", e.name, got, want)
		}
		if b := e.firstHolder; b != nil && b.problem.None() && !baseAgrees(h.l, b).None() {
			h.t.Fatalf("%s keeps %s, though %s", b.object(), e.name, baseAgrees(h.l, b).Message)
		}
	}
}
