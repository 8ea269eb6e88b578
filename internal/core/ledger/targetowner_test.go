package ledger

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// TestRandomHistoriesOfAddresses checks after each step what must hold in any state, and that a
// restart, with the zones read in either order, changes nothing.
func TestRandomHistoriesOfAddresses(t *testing.T) {
	var withdrawn, ptrs int
	next := map[string]string{"x": "y.example.com.", "y": "z.example.com.", "z": "x.example.com."}
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 0))
		pick := func(items ...string) string { return items[random.IntN(len(items))] }
		w := newAddressedWorld(seededT{t, seed}, withdraws+"reserveFor: 0s")
		w.zone("rev", reverse)
		for range 30 {
			namespace, name, address := pick("a", "b"), pick("x", "y", "z", ""), pick(".1", ".2", ".3")
			switch random.IntN(5) {
			case 0, 1:
				w.serve(namespace+pick("/lb", "/web"), name, pick(address, address, ""))
			case 2, 3:
				w.claim(namespace+pick("/one", "/two"), name, pick(address, ".1 .2", next[name], next[name]), literal)
			default:
				w.wait(addressHold)
			}
			for _, sets := range w.stored["rev"] {
				ptrs++
				w.checkPTR(sets[0])
			}
			for _, r := range w.l.References("z") {
				if r.Withdrawn {
					withdrawn++
				}
				if has := slices.ContainsFunc(w.stored["z"][r.Name], r.IsIn); r.Withdrawn && has && len(w.l.Holdings(r.Name)[0].Slots[0].Holders) == 1 {
					w.t.Fatalf("%v is withdrawn, and the zone has %v", r, w.dump("z"))
				}
				if slices.Contains(w.assigned[objectOf(r.Namespace+"/lb")], r.Target) && r.Problem != "" {
					w.t.Fatalf("%v has a problem, though its namespace has the address", r)
				}
			}
		}
		for range 4 {
			w.wait(addressHold)
		}
		before := fmt.Sprint(w.l.References("z"))
		w.costs(0, func() { w.restart([][]string{{"z", "rev"}, {"rev", "z"}}[seed%2]...) })
		if after := fmt.Sprint(w.l.References("z")); after != before {
			w.t.Fatalf("a restart turns %s into %s", before, after)
		}
	}
	if withdrawn == 0 || ptrs == 0 {
		t.Errorf("the histories had %d withdrawals and %d PTR records", withdrawn, ptrs)
	}
}

// TestRandomHistoriesOfNames checks after each step that no change has passed a target by.
func TestRandomHistoriesOfNames(t *testing.T) {
	names := []string{"*", "a", "*.a", "b.a", "*.b.a", "c.b.a", "d.c.b.a", "e.a"}
	for seed := range uint64(50) {
		random := rand.New(rand.NewPCG(seed, 0))
		pick := func(items ...string) string { return items[random.IntN(len(items))] }
		w := newAddressedWorld(seededT{t, seed}, reports+"reserveFor: 0s")
		for i, target := range []string{"a", "b.a", "c.b.a", "x.b.a", "x.c.b.a", "x.a", "x"} {
			w.claim(fmt.Sprint("c/alias", i), fmt.Sprint("alias", i), target+".example.com.", literal)
		}
		for range 40 {
			switch random.IntN(10) {
			case 0:
				w.restart("z")
			case 1:
				w.wait(addressHold)
			default:
				w.claim(pick("a/one", "a/two", "b/one"), pick(pick(names...), pick(names...), "")+" "+pick(pick(names...), ""), pick(".1", ".2", "TXT=hi", "NS=ns.example.net.", ""))
			}
			for _, target := range w.l.references.targets {
				if want := w.l.lookUp(target); target.state != want {
					w.t.Fatalf("%s is taken to be %+v, and is %+v in %v", target.target, target.state, want, w.dump("z"))
				}
			}
			for _, e := range w.l.zones["z"].entries {
				want := slices.ContainsFunc(slices.Collect(e.subtree()), func(below *entry) bool { return len(w.stored["z"][below.name]) > 0 })
				if e.exists() != want {
					w.t.Fatalf("%s is taken to exist: %t, in %v", e.name, !want, w.dump("z"))
				}
			}
		}
	}
}

// checkPTR requires one target, which leads back to an address that the record's holder has.
func (w addressedWorld) checkPTR(ptr record.Set) {
	host, _ := ptr.Name.Cut()
	address, forward := "192.0.2."+host, w.stored["z"][record.StoredName(ptr.Targets[0].Value)]
	if len(ptr.Targets) != 1 || !slices.Contains(w.assigned[ptr.Owner.Holder], address) || len(forward) == 0 || !forward[0].Has(address) {
		w.t.Fatalf("%v of %s does not match %v", ptr, ptr.Owner.Holder, w.dump("z"))
	}
}

type seededT struct {
	*testing.T
	seed uint64
}

func (t seededT) Fatalf(format string, args ...any) {
	t.Helper()
	t.T.Fatalf("seed %d: %s", t.seed, fmt.Sprintf(format, args...))
}
