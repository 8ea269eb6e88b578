package ledger

import (
	"testing"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
)

// spoil makes an object one whose requests cannot be worked out.
func (w *world) spoil(object string) {
	c := claim.Claim{Object: objectOf(object), Refusal: claim.Problemf(v1alpha1.CauseUnreadable, "mend it"), KeepsRecords: true}
	w.claims[c.Object] = c
	w.l.SetClaim(c)
	w.publish()
}

func TestAnUnreadableObjectKeepsItsRecords(t *testing.T) {
	for _, restarts := range []bool{false, true} {
		spoilt := func() *world {
			w := newWorld(t, open)
			w.claim("a/holder", "old web", ".1")
			w.costs(0, func() {
				if w.spoil("a/holder"); restarts {
					w.restart()
				}
				w.claim("b/rival", "web", ".2")
			})
			w.hears("a/holder", "Unreadable", "mend it")
			w.hears("b/rival", "NameTaken")
			w.has("old .1 a/holder", "web .1 a/holder")
			return w
		}

		w := spoilt()
		w.claim("a/holder", "web", ".3")
		w.has("web .3 a/holder")

		w = spoilt()
		w.remove("b/rival")
		w.remove("a/holder")
		w.has()
	}
}
