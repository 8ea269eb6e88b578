package ledger

import (
	"testing"
	"time"
)

// Nothing is decided in a zone that is not read, so a deadline that passes there must
// not ring over and over: Settle would never return.
func TestDeadlinePassesInAZoneThatIsNotRead(t *testing.T) {
	const renamed = open + "markers: {ownerID: new, previousOwnerIDs: [us]}"

	t.Run("a restore, after the zone was deleted", func(t *testing.T) {
		w := rebuilt(t)
		w.removeZone("z")
		w.wait(time.Hour)
		w.has("web .1 a/holder")
	})

	t.Run("a restore, after the owner ID was changed", func(t *testing.T) {
		w := rebuilt(t)
		w.claim("a/rival", "web", ".2")
		w.setZone("z", renamed)
		w.wait(time.Hour)
		w.zone("z", renamed)
		w.awaits(0)
		w.hears("a/rival", "Published")
	})

	t.Run("an address hold, after the owner ID was changed", func(t *testing.T) {
		w := newWorld(t, open)
		w.claim("a/holder", "web", ".1")
		w.claim("a/holder", "web", "")
		w.setZone("z", renamed)
		w.wait(time.Hour)
		w.zone("z", renamed)
		w.hears("a/holder", "NoAddress")
	})
}
