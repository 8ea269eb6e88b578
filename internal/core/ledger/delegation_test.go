package ledger

import (
	"testing"
	"time"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

const (
	delegating  = "{domain: example.com, allow: [{namespaceSelector: {}, recordTypes: [A, AAAA, CNAME, TXT, NS, DS, DNAME]}]}"
	toOwnServer = "NS=ns.sub.example.com."
)

func delegatingWorld(t *testing.T) *world {
	w := newWorld(t, "{domain: example.com}")
	w.abilities.Types = append(w.abilities.Types, record.DS, record.DNAME)
	w.zone("z", delegating)
	return w
}

func TestADelegationHasGlueInEitherOrder(t *testing.T) {
	for _, glueFirst := range []bool{false, true} {
		w := delegatingWorld(t)
		if glueFirst {
			w.claim("a/glue", "ns.sub", ".54")
		}
		w.claim("a/sub", "sub", toOwnServer+" DS=key")
		w.claim("a/glue", "ns.sub", ".54")
		w.costs(0, w.restart)
		w.has("ns.sub .54 a/glue", "sub key a/sub", "sub ns.sub.example.com. a/sub")

		w.claim("a/other", "web.sub", ".1")
		w.claim("a/text", "ns.sub", "TXT=hi")
		w.costs(0, func() { w.claim("a/glue", "ns.sub", "lb.example.net.") })
		w.hears("a/other", "NameTaken", "delegated")
		w.hears("a/text", "NameTaken", "delegated")
		w.hears("a/glue", "InvalidTarget", "only A and AAAA")

		w.claim("a/sub", "sub", "NS=ns.example.net.")
		w.has("sub ns.example.net. a/sub")
	}
}

func TestOnlyTheDelegationsNamespaceGivesGlue(t *testing.T) {
	w := delegatingWorld(t)
	w.claim("a/sub", "sub", toOwnServer)
	w.claim("b/glue", "ns.sub", ".54")
	w.hears("b/glue", "NameTaken")

	w.plant("admin", "NS=ns.admin.example.com.", "")
	w.claim("a/glue", "ns.admin", ".54")
	w.hears("a/glue", "NameTaken")
}

func TestAServerMayHaveTheNameOfItsDelegation(t *testing.T) {
	w := delegatingWorld(t)
	w.claim("a/sub", "sub", ".54 NS=sub.example.com.")
	w.hears("a/sub", "Published")
	w.claim("a/other", "other", ".54 NS=ns.example.net.")
	w.hears("a/other", "InvalidTarget", "beside NS")
}

func TestDSRecordsNeedADelegation(t *testing.T) {
	w := delegatingWorld(t)
	w.braked = true
	w.claim("a/key", "sub", "DS=key")
	w.hears("a/key", "NoAddress", "NS records")
	w.claim("a/sub", "sub", "NS=ns.example.net.")
	w.hears("a/key", "Published")
	w.costs(1, func() { w.remove("a/sub") })
	w.has()
}

func TestADNAMEDelegatesAllBelowIt(t *testing.T) {
	w := delegatingWorld(t)
	w.claim("b/web", "web.old", ".1")
	w.claim("a/old", "old", ".2 DNAME=example.net.")
	w.hears("a/old", "NameTaken", "would hide")
	w.remove("b/web")
	w.wait(time.Hour)
	w.hears("a/old", "Published")
	w.claim("a/below", "x.old", ".3")
	w.hears("a/below", "NameTaken", "DNAME")
}

func TestNobodyDelegatesAboveAnotherNamespacesChildZone(t *testing.T) {
	for _, targets := range []string{"NS=ns.example.net.", "DNAME=example.net."} {
		w := delegatingWorld(t)
		w.zone("child", "{domain: shop.eu.example.com, allow: [{namespaces: [a]}]}")
		w.claim("b/eu", "eu", targets)
		w.hears("b/eu", "NameTaken", "would hide")

		w.store("child", nameOf("admin.shop.eu"), setsOf(nameOf("admin.shop.eu"), ".9"))
		w.zone("child", "{domain: shop.eu.example.com, allow: [{namespaces: [b]}]}")
		w.hears("b/eu", "NameTaken", "would hide")

		w.store("child", nameOf("admin.shop.eu"), nil)
		w.read("child")
		w.publish()
		w.hears("b/eu", "Published")
	}
}

func TestGlueOutlivesItsDelegation(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/sub", "sub", "NS=ns.sub.example.com.")
	w.claim("a/server", "ns.sub", ".53")
	w.costs(1, func() { w.remove("a/sub") })
	w.has("ns.sub .53 a/server")
}

func TestRecordsThatStandBesideADelegationTakeNothingDown(t *testing.T) {
	w := newWorld(t, open)
	w.put("sub", "NS=ns.example.net.", "us a/sub")
	w.put("sub", "TXT=hi", "us a/text")
	w.put("sub", "MX=theirs.", "")
	w.edit("a/sub", "sub", "NS=new.example.net.")
	w.edit("a/text", "sub", "TXT=hi")
	w.restart()
	w.has("sub theirs.", "sub new.example.net. a/sub", "sub hi a/text")
}

func TestADelegationDoesNotYieldToRecordsThatHaveJustBeenDeleted(t *testing.T) {
	w := newWorld(t, open)
	w.put("sub", "NS=ns.example.net. TXT=hi", "us a/sub")
	w.edit("a/sub", "sub", "", mistyped("SN"))
	w.restart()
	w.store("z", nameOf("sub"), w.stored["z"][nameOf("sub")][:1])
	w.read("z")
	w.publish()
	w.has("sub ns.example.net. a/sub")
}

func TestGlueStaysWithTheDelegationWhoseNameIsAnotherNamespaces(t *testing.T) {
	w := newWorld(t, open)
	w.put("sub", "NS=ns.sub.example.com.", "us a/sub")
	w.put("sub", ".1", "us b/web")
	w.put("ns.sub", ".53", "us a/server")
	w.edit("a/sub", "sub", "NS=ns.sub.example.com.")
	w.edit("b/web", "sub", ".1")
	w.edit("a/server", "ns.sub", ".53")
	w.edit("b/server", "ns.sub", ".66")
	w.costs(0, w.restart)
}

func TestAPooledDelegationKeepsItsMembersOverARestart(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/one", "sub", "NS=one.example.net.", shared)
	w.claim("a/two", "sub", "NS=two.example.net.", shared)
	w.plant("below.sub", ".1", "")
	w.costs(0, w.restart)
}
