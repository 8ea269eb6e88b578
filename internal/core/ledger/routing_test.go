package ledger

import (
	"errors"
	"slices"
	"testing"

	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

const balancer = "lb.elb.test."

// newRoutingWorld has a backend like Route 53: it makes an A and an AAAA alias of a
// CNAME to a load balancer, and has health checks.
func newRoutingWorld(t *testing.T, spec string) *world {
	w := newWorld(t, spec)
	w.abilities.Aliases = true
	w.abilities.PrefersAlias = func(target record.Name) bool { return target.Within("elb.test") }
	w.abilities.Privileges = []record.Privilege{record.PrivilegeHealthCheck}
	w.normalize = func(sets []record.Set) (normal []record.Set) {
		for _, s := range sets {
			if s.Alias && s.Type == record.CNAME {
				s.Type = record.AAAA
				normal = append(normal, s)
				s.Type = record.A
			}
			normal = append(normal, s)
		}
		return normal
	}
	w.restart()
	return w
}

func routed(id string, routing record.Routing) option {
	return func(c *claim.Claim) {
		for i := range c.Requests[0].Sets {
			s := &c.Requests[0].Sets[i]
			s.ID, s.Settings = id, record.Settings{Routing: routing}.Ref()
		}
	}
}

var (
	weighted  = record.Routing{Policy: record.Weighted, Weight: 1}
	checked   = record.Routing{Policy: record.Weighted, Weight: 1, HealthCheckID: "check"}
	primary   = record.Routing{Policy: record.Failover, Primary: true}
	secondary = record.Routing{Policy: record.Failover}
)

func TestAliasStandsBesideForeignRecords(t *testing.T) {
	w := newRoutingWorld(t, open)
	w.plant("web", "TXT=theirs", "")
	w.claim("a/web", "web", balancer)
	w.has("web lb.elb.test. a/web", "web lb.elb.test. a/web", "web theirs")
	w.costs(0, w.restart)

	w.costs(0, func() { w.claim("a/web", "web", "stable.example.net.") })
	w.hears("a/web", "NameTaken", "TXT record leaves no room")

	w.claim("a/web", "web", balancer)
	w.costs(0, func() { w.plant("web", "::1", "") })
	w.claim("a/web", "web", "new."+balancer)
	w.has("web new.lb.elb.test. a/web", "web ::1", "web theirs")
}

func TestAliasIsHeldAcrossARestartWhereOnlyCNAMEsAreAllowed(t *testing.T) {
	w := newRoutingWorld(t, "domain: example.com\nallow: [{namespaces: [a], recordTypes: [CNAME]}]")
	w.claim("a/web", "web", balancer)
	w.edit("a/web", "web", "")
	w.costs(0, w.restart)
	w.hears("a/web", "AddressHeld")
}

func TestUpsertOnlyReplacesAnAliasWhole(t *testing.T) {
	w := newRoutingWorld(t, open+"policy: UpsertOnly")
	w.claim("a/web", "web", ".1 ::1")
	w.claim("a/web", "web", balancer)
	w.has("web lb.elb.test. a/web", "web lb.elb.test. a/web")
	w.costs(0, w.restart)
	w.claim("a/web", "web", ".2")
	w.has("web .2 a/web")
}

func TestSetsSideBySide(t *testing.T) {
	for name, test := range map[string]struct {
		first, second record.Routing
		targets       [2]string
		cause         string
	}{
		"an alias and addresses": {weighted, weighted, [2]string{balancer, ".1"}, "Published"},
		"an alias and a CNAME":   {weighted, weighted, [2]string{balancer, "x.example.net."}, "NameTaken"},
		"two policies":           {weighted, primary, [2]string{".1", ".2"}, "NameTaken"},
		"primary and secondary":  {primary, secondary, [2]string{".1", ".2"}, "Published"},
		"two primaries":          {primary, primary, [2]string{".1", ".2"}, "NameTaken"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newRoutingWorld(t, open)
			w.claim("a/blue", "web", test.targets[0], routed("blue", test.first))
			w.claim("a/green", "web", test.targets[1], routed("green", test.second))
			w.costs(0, w.restart)
			w.hears("a/blue", "Published")
			w.hears("a/green", test.cause)
		})
	}
}

func TestAliasIsNotPooled(t *testing.T) {
	w := newRoutingWorld(t, open+"merge: Always")
	w.claim("a/first", "web", balancer)
	w.claim("a/second", "web", ".1")
	w.hears("a/second", "NameTaken", "cannot be pooled")
}

func TestPeers(t *testing.T) {
	w := newRoutingWorld(t, open)
	theirs := setsOf(nameOf("web"), ".9")
	theirs[0].ID, theirs[0].Settings, theirs[0].Owner.ID = "west", record.Settings{Routing: weighted}.Ref(), "other"
	w.store("z", nameOf("web"), theirs)
	w.read("z")
	w.claim("a/web", "web", ".1", routed("east", weighted))
	w.hears("a/web", "NameTaken", "peerOwnerIDs")

	w.claim("a/web", "web", ".1")
	w.zone("z", open+"markers: {peerOwnerIDs: [other]}")
	for _, unfit := range []option{setID(""), routed("west", weighted), routed("east", primary)} {
		w.claim("a/web", "web", ".1", unfit)
		w.hears("a/web", "NameTaken", `the set "west"`)
	}
	w.claim("a/web", "web", ".1", routed("east", weighted))
	w.has("web .1#east a/web", "web .9#west")

	// What stands there already, as after a takeover, needs no invitation.
	w.setZone("z", open)
	w.costs(0, w.restart)
	w.hears("a/web", "Published")
	w.remove("a/web")
	w.has("web .9#west")
}

func TestPrivilegeNeedsConsent(t *testing.T) {
	w := newRoutingWorld(t, open)
	w.claim("a/blue", "web", ".1", routed("blue", weighted))
	w.claim("a/green", "web", ".2", routed("green", weighted))
	w.costs(0, func() {
		w.claim("a/blue", "web", ".1", routed("blue", checked))
		w.claim("a/green", "web", ".2", routed("green", checked))
		w.restart()
	})
	w.hears("a/blue", "NotAllowed", "aws-health-check-id", "allowAnnotations")
	w.hears("a/green", "NotAllowed")

	w.zone("z", open+"allowAnnotations: [aws-health-check-id]")
	w.hears("a/green", "Published")
	if stored := w.stored["z"][nameOf("web")]; slices.ContainsFunc(stored, func(s record.Set) bool { return s.Settings.Get().Routing != checked }) {
		t.Errorf("a health check is missing from %+v", stored)
	}
}

func TestPrivilegeThatABackendLacksIsDropped(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/web", "web", ".1", routed("blue", checked))
	w.hears("a/web", "Published")
	if got := w.stored["z"][nameOf("web")][0].Settings.Get().Routing; got != weighted {
		t.Errorf("the backend got %+v", got)
	}
}

func TestCheckHoldsForPublishedNamesToo(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/web", "web", ".1")
	w.abilities.Check = func(s record.Set) error {
		if s.ID != "" {
			return errors.New("it needs a policy")
		}
		return nil
	}
	w.restart()
	w.costs(0, func() { w.claim("a/web", "web", ".1", setID("blue")) })
	w.hears("a/web", "Unsupported", "it needs a policy")
}

func TestAReopenedBackendHasItsNamesJudgedAgain(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/web", "@", "lb.example.net.")
	w.hears("a/web", "InvalidTarget")
	w.abilities.Aliases = true
	w.read("z")
	w.outbox("z").Reopen()
	w.publish()
	w.hears("a/web", "Published")
}
