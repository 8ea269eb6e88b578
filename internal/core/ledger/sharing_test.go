package ledger

import "testing"

func TestSharing(t *testing.T) {
	type party struct {
		targets string
		options []option
	}
	for name, test := range map[string]struct {
		zone, namespace string
		holder, other   party
		want            []string
		cause           string
	}{
		"the same targets share": {
			"", "a", party{".1", nil}, party{".1", nil}, []string{"web .1 a/holder"}, "Published"},
		"different targets conflict": {
			"", "a", party{".1", nil}, party{".2", nil}, []string{"web .1 a/holder"}, "NameTaken"},
		"only the holder opts in": {
			"", "a", party{".1", []option{shared}}, party{".2", nil}, []string{"web .1 a/holder"}, "NameTaken"},
		"only the other opts in": {
			"", "a", party{".1", nil}, party{".2", []option{shared}}, []string{"web .1 a/holder"}, "NameTaken"},
		"both opt in": {
			"", "a", party{".2", []option{shared}}, party{".1 ::1", []option{shared}},
			[]string{"web .1,.2 a/holder", "web ::1 a/holder"}, "Published"},
		"opting in does not cross namespaces": {
			"", "b", party{".1", []option{shared}}, party{".2", []option{shared, sharedWith("a")}}, []string{"web .1 a/holder"}, "NameTaken"},
		"the holder invites a namespace": {
			"", "b", party{".1", []option{shared, sharedWith("b")}}, party{".2", []option{shared}}, []string{"web .1,.2 a/holder"}, "Published"},
		"a CNAME cannot be pooled": {
			"", "a", party{"x.example.net.", []option{shared}}, party{"y.example.net.", []option{shared}},
			[]string{"web x.example.net. a/holder"}, "NameTaken"},
		"nor can it join addresses": {
			"merge: Always", "a", party{".1", nil}, party{"y.example.net.", nil}, []string{"web .1 a/holder"}, "NameTaken"},
		"distinct identifiers stand side by side": {
			"", "a", party{".1", []option{setID("blue")}}, party{".2", []option{setID("green")}},
			[]string{"web .1#blue a/holder", "web .2#green a/holder"}, "Published"},
		"an identifier does not join a plain set": {
			"", "a", party{".1", nil}, party{".2", []option{setID("green")}}, []string{"web .1 a/holder"}, "NameTaken"},
		"nor does it cross namespaces": {
			"", "b", party{".1", []option{setID("blue")}}, party{".2", []option{setID("green")}}, []string{"web .1#blue a/holder"}, "NameTaken"},
		"merge Always pools everyone": {
			"merge: Always", "b", party{".1", nil}, party{".2", nil}, []string{"web .1,.2 a/holder"}, "Published"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, open+test.zone)
			other := test.namespace + "/other"
			w.claim("a/holder", "web", test.holder.targets, test.holder.options...)
			w.claim(other, "web", test.other.targets, test.other.options...)
			w.costs(0, w.restart)
			w.has(test.want...)
			w.hears(other, test.cause)
		})
	}
}

func TestASharerSucceedsTheHolderAheadOfOlderRivals(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/holder", "web", ".1", sharedWith("b"))
	w.claim("a/rival", "web", ".2")
	w.claim("b/guest", "web", ".1")
	w.claim("a/sharer", "web", ".1")
	w.remove("a/holder")
	w.has("web .1 a/sharer")
	w.hears("b/guest", "NameTaken")
}

func TestASharerIsJudgedAgainWhenTheHolderMoves(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/holder", "web", ".1")
	w.claim("a/sharer", "web", ".1")
	w.claim("a/holder", "web", ".2")
	w.hears("a/sharer", "NameTaken")
	w.claim("a/sharer", "web", ".2")
	w.hears("a/sharer", "Published")
}

func TestAPoolMemberWithAMistypedNameSurvivesARestart(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/holder", "web", ".1", shared)
	w.claim("a/member", "web", ".2", shared)
	w.claim("a/member", "web typo.example.con.", ".2", shared)
	w.costs(0, w.restart)
	w.has("web .1,.2 a/holder")
}

func TestAWildcardReservesOnlyItself(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/all", "*.apps", ".1")
	w.claim("b/one", "one.apps", ".2")
	w.has("*.apps .1 a/all", "one.apps .2 b/one")
}

func TestUnderscoreNamesBelongWithTheirSubject(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/shop", "shop", ".1")
	w.claim("a/dkim", "s1._domainkey.shop", "TXT=key")
	w.hears("a/dkim", "Published")
	w.claim("b/acme", "_acme-challenge.shop", "TXT=token")
	w.hears("b/acme", "NameTaken", "an underscore name of shop.example.com")

	w.plant("legacy", ".9", "")
	w.claim("a/acme", "_acme-challenge.legacy", "TXT=token")
	w.hears("a/acme", "NameTaken", "someone else made")

	w.claim("b/early", "_sip._tcp.phone", "TXT=x")
	w.claim("a/phone", "phone _x.phone", ".2", oneByOne)
	w.hears("a/phone", "NameTaken NameTaken")
	w.hears("b/early", "Published")

	w.claim("a/apex", "@", ".3")
	w.claim("b/dmarc", "_dmarc", "TXT=policy")
	w.hears("b/dmarc", "Published")
}

func TestARestartTellsAPoolsTargetsApart(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/holder", "web", ".1", shared)
	w.claim("a/member", "web", ".2", shared)
	w.claim("a/member", "web", "", shared)
	w.costs(0, w.restart)
	w.hears("a/member", "AddressHeld")

	w.claim("a/member", "web", ".2", shared)
	w.claim("a/holder", "web", "web.example.com.", shared)
	w.costs(0, w.restart)
	w.remove("a/member")
	w.has("web .1 a/holder")
}

func TestARestartGivesAWithheldSharerNoFurtherTypes(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/holder", "web", ".1")
	w.claim("a/other", "web typo.example.con.", ".1 TXT=hi")
	w.costs(0, w.restart)
}
