package ledger

import "testing"

func TestForeignRecords(t *testing.T) {
	for name, test := range map[string]struct{ at, foreign, owner, ours, cause string }{
		"an A takes the whole name":       {"web", ".9", "", "TXT=hi", "NameTaken"},
		"even with the same address":      {"web", ".1", "", ".1", "NameTaken"},
		"so does an AAAA":                 {"web", "::9", "", ".1", "NameTaken"},
		"and an HTTPS":                    {"web", "HTTPS=1", "", ".1", "NameTaken"},
		"and a CNAME":                     {"web", "x.example.net.", "", ".1", "NameTaken"},
		"and another owner's TXT":         {"web", "TXT=hi", "them a/web", ".1", "NameTaken"},
		"a TXT or MX leaves room for A":   {"web", "TXT=hi MX=mail", "", ".1", "Published"},
		"but not for its own type":        {"web", "TXT=hi", "", "TXT=ours", "NameTaken"},
		"nor for a CNAME":                 {"web", "MX=mail", "", "x.example.net.", "NameTaken"},
		"a delegation takes its name":     {"web", "NS=ns.example.net.", "", ".1", "NameTaken"},
		"the apex's NS is no delegation":  {"@", "NS=ns.example.net.", "", ".1", "Published"},
		"a DNAME above takes the name":    {"@", "DNAME=example.net.", "", ".1", "NameTaken"},
		"a name below is no problem":      {"x.web", ".9", "", ".1", "Published"},
		"unless we would delegate it off": {"x.web", ".9", "", "NS=ns.example.net.", "NameTaken"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, open)
			w.plant(test.at, test.foreign, test.owner)
			before := w.dump("z")
			w.claim("a/web", "web", test.ours)
			w.hears("a/web", test.cause)
			w.blocks(test.cause == "NameTaken")
			w.remove("a/web")
			w.blocks(false)
			w.has(before...)
		})
	}
}

func TestANameIsPublishedOnceTheForeignRecordHasGone(t *testing.T) {
	w := newWorld(t, open)
	w.plant("sub", "NS=ns.example.net.", "")
	w.claim("a/web", "web.deep.sub", ".1")
	w.hears("a/web", "NameTaken", "under sub.example.com")
	w.store("z", nameOf("sub"), nil)
	w.read("z")
	w.publish()
	w.has("web.deep.sub .1 a/web")
}

func TestADelegationOfOursWaitsForOtherTeamsNames(t *testing.T) {
	w := newWorld(t, open+"reserveFor: 0s")
	w.claim("b/web", "web.sub", ".1")
	w.claim("a/ns", "sub", "NS=ns.example.net.")
	w.hears("a/ns", "NameTaken", "!b/web")
	w.remove("b/web")
	w.hears("a/ns", "Published")
	w.claim("b/web", "web.sub", ".1")
	w.hears("b/web", "NameTaken")
}

func TestAForeignRecordPutBesideOursTakesNothingDown(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/web", "web", ".1")
	w.plant("web", "::9", "")
	w.claim("a/web", "web", ".2 ::2")
	w.costs(0, w.restart)
	w.has("web .2 a/web", "web ::9")
	w.hears("a/web", "NameTaken", "AAAA")
}

func TestAForeignRecordThatWinsTheRaceKeepsTheName(t *testing.T) {
	w := newWorld(t, open)
	w.l.SetClaim(w.edit("a/web", "web", ".1"))
	w.settle()
	w.plant("web", "::9", "")
	w.has("web ::9")
	w.hears("a/web", "NameTaken")
}

func TestDriftIsRepaired(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/web", "web gone", ".1")
	w.store("z", nameOf("gone"), nil)
	w.plant("web", ".9", "us a/web")
	w.has("gone .1 a/web", "web .1 a/web")
}
