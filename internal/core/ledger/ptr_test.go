package ledger

import (
	"testing"

	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

const (
	allowsPTR = "allow: [{namespaces: [a, b], recordTypes: [PTR]}]\n"
	reverse   = "domain: 2.0.192.in-addr.arpa\nderivePTR: true\n" + allowsPTR
)

func reverseWorld(t testingT) addressedWorld {
	w := newAddressedWorld(t, open)
	w.l.Synced("Ingress")
	w.zone("rev", reverse)
	return w
}

func choosePTR(choice claim.PTRChoice) option { return func(c *claim.Claim) { c.PTR = choice } }

func TestAPTRFollowsItsForwardRecord(t *testing.T) {
	w := reverseWorld(t)
	w.claim("b/taken", "taken", ".9")
	w.l.SetAddresses(objectOf("a/web"), w.setAddresses("a/web", ".1"))
	w.l.SetClaim(w.edit("a/web", "*.wild taken web www", ".1", oneByOne))
	w.settle()
	if early := w.outbox("rev").Writes(9); len(early) > 0 {
		t.Fatalf("%s is written before the forward record", early[0].Name)
	}
	w.publish()
	w.zoneHas("rev", "1.2.0.192.in-addr.arpa web.example.com. a/web")
	w.hears("a/web", "Published NameTaken Published Published")

	w.costs(0, func() { w.restart("z", "rev") })
	w.costs(0, func() {
		w.boot()
		w.l.SetAddresses(objectOf("a/web"), w.assigned[objectOf("a/web")])
		w.l.Synced("Service")
		w.read("rev")
		w.publish()
		w.read("z")
		w.publish()
	})

	w.braked = true
	w.serve("a/web", "shop", ".1")
	w.zoneHas("rev", "1.2.0.192.in-addr.arpa shop.example.com. a/web")
	w.serve("a/web", "shop", ".2")
	w.zoneHas("rev", "2.2.0.192.in-addr.arpa shop.example.com. a/web")
	w.serve("a/web", "", "")
	w.serve("b/next", "next", ".2")
	w.zoneHas("rev", "2.2.0.192.in-addr.arpa next.example.com. b/next")
	w.serve("b/next", "next", ".2", choosePTR(claim.PTRUnwanted))
	w.zoneHas("rev")
}

func TestAnAddressHasOnePTR(t *testing.T) {
	w := reverseWorld(t)
	w.serve("Ingress:a/old", "old", ".1", shared)
	w.serve("Ingress:a/young", "young", ".1", shared)
	w.zoneHas("rev", "1.2.0.192.in-addr.arpa old.example.com. a/old")
	w.hears("Ingress:a/young", "Published")
	w.hasWarnings("Ingress:a/young")
	w.serve("b/proxy", "proxy", ".1")
	w.zoneHas("rev", "1.2.0.192.in-addr.arpa proxy.example.com. b/proxy")
	w.serve("b/proxy", "", ".1")
	w.zoneHas("rev", "1.2.0.192.in-addr.arpa old.example.com. a/old")
}

func TestNobodyTakesThePTROfAnothersAddress(t *testing.T) {
	w := reverseWorld(t)
	w.claim("b/copy", "copy", ".1", literal)
	w.serve("c/ungranted", "ungranted", ".3")
	w.assign("a/unnamed", ".4")
	w.claim("Ingress:b/follows", "follows", ".4")
	w.zoneHas("rev")
	w.claim("b/hand", "1.2.0.192.in-addr.arpa.", "PTR=copy.example.com.", literal)
	w.serve("a/web", "web", ".1")
	w.zoneHas("rev", "1.2.0.192.in-addr.arpa web.example.com. a/web")
	w.hears("b/hand", "NameTaken", "another namespace", "!web")
}

func TestAFailedPTRIsOnlyAWarning(t *testing.T) {
	w := reverseWorld(t)
	w.refuses = func(c record.Change) bool { return c.Name.IsReverse() }
	w.serve("a/web", "web", ".1")
	w.has("web .1 a/web")
	w.hears("a/web", "Published")
	w.hasWarnings("a/web", "was not accepted by the backend")
}

func TestPTRsFollowTheReverseZones(t *testing.T) {
	w := newAddressedWorld(t, open)
	w.serve("a/web", "web", ".130 2001:db8::1")
	w.serve("a/asks", "asks", ".2", choosePTR(claim.PTRWanted))
	w.hasWarnings("a/asks", "gives no PTR record")

	w.zone("rev", "domain: 2.0.192.in-addr.arpa\n"+allowsPTR)
	w.zoneHas("rev", "2.2.0.192.in-addr.arpa asks.example.com. a/asks")
	w.hasWarnings("a/asks")
	w.zone("half", "domain: 128/25.2.0.192.in-addr.arpa\nderivePTR: true\n"+allowsPTR)
	w.zoneHas("half", "130.128/25.2.0.192.in-addr.arpa web.example.com. a/web")
	w.zone("six", "domain: 8.b.d.0.1.0.0.2.ip6.arpa\nderivePTR: true\n"+allowsPTR)
	w.zoneHas("six", "1.0.0.0.0.0.0.0.0.0.0.0.0.0.0.0.0.0.0.0.0.0.0.0.8.b.d.0.1.0.0.2.ip6.arpa web.example.com. a/web")
	w.zone("six", "domain: 8.b.d.0.1.0.0.2.ip6.arpa\n"+allowsPTR)
	w.zoneHas("six")
}

func TestIngressesAtOneAddressAreNotAllJudgedForItsPTR(t *testing.T) {
	for name, c := range map[string]struct {
		proxyNames string
		change     func(w addressedWorld)
	}{
		"the proxy gets a further name": {"proxy", func(w addressedWorld) { w.serve("b/proxy", "proxy other", ".1") }},
		"an Ingress comes":              {"", func(w addressedWorld) { w.serve("Ingress:a/new", "new", ".1") }},
		"the proxy gets another name":   {"proxy", func(w addressedWorld) { w.serve("b/proxy", "other", ".1") }},
		"the proxy gets its first name": {"", func(w addressedWorld) { w.serve("b/proxy", "proxy", ".1") }},
		"the proxy drops its last name": {"proxy", func(w addressedWorld) { w.serve("b/proxy", "", ".1") }},
		"the holder gets another name":  {"", func(w addressedWorld) { w.serve("Ingress:a/n0", "other", ".1") }},
		"the holder goes": {"", func(w addressedWorld) {
			w.serve("Ingress:a/n0", "", "")
			w.zoneHas("rev", "1.2.0.192.in-addr.arpa n1.example.com. a/n1")
		}},
	} {
		t.Run(name, func(t *testing.T) {
			checkFlat(t, func(n int) (*world, func()) {
				w := reverseWorld(t)
				w.serve("b/proxy", c.proxyNames, ".1")
				eachOf(n, func(object, label string, _ int) { w.serve("Ingress:"+object, label, ".1") })
				return w.world, func() { c.change(w) }
			})
		})
	}
}

func TestAPauseKeepsNoPTROfAnAddressThatIsAnothers(t *testing.T) {
	w := reverseWorld(t)
	w.serve("a/web", "web", ".1")
	w.serve("a/web", "web", ".1", paused)
	w.serve("a/web", "web", "", paused)
	w.serve("Ingress:b/next", "next", ".1")
	w.wait(10 * addressHold)
	w.zoneHas("rev", "1.2.0.192.in-addr.arpa next.example.com. b/next")
	w.costs(0, func() { w.restart("z", "rev") })
}

func TestAKeptPTRStaysUntilItsAddressIsOnlyAnothers(t *testing.T) {
	const old, next = "1.2.0.192.in-addr.arpa old.example.com. a/old", "1.2.0.192.in-addr.arpa next.example.com. b/next"
	t.Run("the object is paused", func(t *testing.T) {
		w := reverseWorld(t)
		w.serve("Ingress:a/old", "old", ".1")
		w.serve("Ingress:a/old", "", ".1", paused)
		w.serve("Ingress:b/next", "next", ".1")
		w.zoneHas("rev", old)
		w.assign("Ingress:a/old", "")
		w.zoneHas("rev", next)
	})
	t.Run("the object cannot be read", func(t *testing.T) {
		w := reverseWorld(t)
		w.claim("Ingress:a/old", "old", ".1", func(c *claim.Claim) { c.Followed = []string{"192.0.2.1"} })
		w.spoil("Ingress:a/old")
		w.zoneHas("rev", old)
		w.serve("Ingress:b/next", "next", ".1")
		w.zoneHas("rev", next)
	})
}

func TestAPTRPassesOverAnIngressThatCannotHaveIt(t *testing.T) {
	w := reverseWorld(t)
	w.zone("rev", "{domain: 2.0.192.in-addr.arpa, derivePTR: true, allow: [{namespaces: [a, b], recordTypes: [PTR], maxNames: 1}]}")
	w.serve("b/other", "other", ".2")
	w.serve("Ingress:a/first", "first", ".1")
	w.serve("Ingress:b/full", "full", ".1")
	w.serve("Ingress:a/last", "last", ".1")
	w.serve("Ingress:a/first", "", "")
	w.zoneHas("rev", "1.2.0.192.in-addr.arpa last.example.com. a/last", "2.2.0.192.in-addr.arpa other.example.com. b/other")
}
