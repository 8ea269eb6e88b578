package ledger

import "testing"

// blocks checks whether the zone's publisher would poll.
func (w *world) blocks(want bool) {
	w.t.Helper()
	if blocked := w.outbox("z").Counts().Blocked; blocked > 0 != want {
		w.t.Fatalf("%d names are blocked by foreign records", blocked)
	}
}

func TestANameIsBlockedUntilTheForeignRecordGoes(t *testing.T) {
	for name, test := range map[string]struct{ at, foreign, owner, asked, targets string }{
		"by hand":                  {"web", ".9", "", "web", ".1"},
		"another cluster's":        {"web", ".9", "them a/web", "web", ".1"},
		"a delegation above":       {"sub", "NS=ns.example.net.", "", "web.deep.sub", ".1"},
		"at the base name":         {"web", ".9", "", "_acme-challenge.web", "TXT=hi"},
		"below our delegation":     {"x.web", ".9", "", "web", "NS=ns.example.net."},
		"for one of several types": {"web", "TXT=hi", "", "web", ".1 TXT=ours"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, open)
			w.plant(test.at, test.foreign, test.owner)
			w.blocks(false)
			w.claim("a/web", test.asked, test.targets)
			w.blocks(true)
			w.store("z", nameOf(test.at), nil)
			w.read("z")
			w.publish()
			w.hears("a/web", "Published")
			w.blocks(false)
		})
	}
}

func TestWaitingForOurOwnHolderIsNotBeingBlocked(t *testing.T) {
	w := newWorld(t, open)
	w.plant("web", "TXT=hi", "")
	w.claim("a/web", "web", ".1")
	w.claim("b/web", "web", ".2")
	w.hears("b/web", "NameTaken")
	w.blocks(false)
}
