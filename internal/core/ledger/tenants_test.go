package ledger

import "testing"

func TestASetIdentifierOpensNoOtherNamespacesName(t *testing.T) {
	w := newWorld(t, open)
	w.claim("b/intruder", "mine", ".66")
	w.claim("a/blue", "routed", ".1", setID("blue"))
	w.claim("a/plain", "plain", ".2")
	for _, id := range []string{"blue", "green"} {
		w.claim("b/intruder", "mine", ".66", setID(id))
		w.costs(0, func() {
			w.claim("b/intruder", "mine routed plain", ".66", setID(id), shared, sharedWith("a"), oneByOne)
			w.restart()
		})
		w.hears("b/intruder", "Published NameTaken NameTaken", "held by another namespace")
	}
}

// A wildcard's certificate is proved at its parent's challenge name, which is why
// docs/concepts/security.md has teams hold the parent too.
func TestOnlyItsParentGuardsAWildcardsChallenge(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/bare", "*.bare", ".1")
	w.claim("a/both", "*.both both", ".1")
	w.claim("b/intruder", "_acme-challenge.bare _acme-challenge.both", "TXT=token", oneByOne)
	w.hears("b/intruder", "Published NameTaken")
}
