package ledger

import (
	"fmt"
	"testing"
	"time"

	"github.com/zonesmith/zonesmith/internal/core/policy"
)

const followsExternalGrants = `domain: example.com
allow: [{nsxGrants: true, targetCIDRs: [192.0.2.0/24]}]
backend: {nsx: {zonePath: z}}
`

var (
	granted   = policy.ExternalGrant{Known: true, Zones: []string{"z"}}
	withdrawn = policy.ExternalGrant{Known: true}
	unknown   = policy.ExternalGrant{Fault: "its configuration is missing"}
)

func (w *world) grant(namespace string, grant policy.ExternalGrant) {
	w.namespaces[namespace] = policy.Namespace{Name: namespace, External: grant}
	w.l.SetNamespace(w.namespaces[namespace])
	w.publish()
}

func TestUnknownExternalGrantKeepsNamesAndGivesNone(t *testing.T) {
	w := newWorld(t, followsExternalGrants)
	w.grant("a", granted)
	w.claim("a/web", "web", ".1")
	w.claim("a/sharer", "web", ".1")
	w.costs(0, func() {
		w.grant("a", unknown)
		w.claim("a/new", "new", ".2")
		w.claim("b/rival", "web", ".1")
		w.boot()
		w.hears("a/web", "Syncing")
		w.restart()
		w.hears("a/web", "Published")
		w.hears("a/sharer", "Published")
		w.hears("a/new", "NotAllowed", "its configuration is missing")
		w.hears("b/rival", "NotAllowed", "without --nsx-grants")
	})

	w.remove("a/sharer")
	w.claim("a/web", "web", "")
	w.wait(addressHold - time.Second)
	w.has("web .1 a/web")
	w.claim("a/web", "web", ".3")
	w.has("web .3 a/web")

	w.grant("a", granted)
	w.has("new .2 a/new", "web .3 a/web")
	w.grant("a", withdrawn)
	w.has()
}

func TestUnknownExternalGrantWaivesNoOtherRule(t *testing.T) {
	w := newWorld(t, followsExternalGrants)
	w.grant("a", granted)
	w.claim("a/web", "web", ".1")
	w.grant("a", unknown)
	w.claim("a/web", "web", "198.51.100.1")
	w.hears("a/web", "NotAllowed", "may not point at 198.51.100.1")
}

func TestExternalGrantJudgesOnlyItsNamespace(t *testing.T) {
	steps := func(names int) int {
		w := newWorld(t, followsExternalGrants)
		w.grant("a", granted)
		for i := range names {
			w.claim(fmt.Sprint("a/s", i), fmt.Sprint("n", i), ".1")
		}
		w.claim("b/web", "web", ".2")
		before := w.l.Steps()
		w.grant("b", granted)
		w.hears("b/web", "Published")
		w.grant("b", withdrawn)
		return w.l.Steps() - before
	}
	if few, many := steps(1), steps(200); few != many {
		t.Errorf("a grant costs %d steps beside 1 name, and %d beside 200", few, many)
	}
}
