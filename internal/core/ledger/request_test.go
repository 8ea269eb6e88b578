package ledger

import (
	"fmt"
	"strings"
	"testing"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// last changes the claim's last request.
func last(change func(*claim.Request)) option {
	return func(c *claim.Claim) { change(&c.Requests[len(c.Requests)-1]) }
}

func void(cause v1alpha1.Cause) option {
	return last(func(r *claim.Request) { r.Unroutable, r.Sets = claim.Problemf(cause, "void"), nil })
}

func TestAnUnexplainedLossIsForTheBrake(t *testing.T) {
	for _, names := range []string{"", "web"} {
		w := newWorld(t, open)
		w.braked = true
		w.claim("a/lost", "web", ".1")
		w.claim("a/edited", "other", ".2")
		// It loses the name, or only its address.
		w.l.SetClaimUnexplained(w.edit("a/lost", names, ""))
		w.claim("a/edited", "other", "")
		w.wait(addressHold)
		w.has("web .1 a/lost")
		w.braked = false
		w.publish()
		w.has()
	}
}

func TestAVoidNameIsReportedButNotKept(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/web", "web", ".1")
	w.claim("a/web", "new web", ".1", void(v1alpha1.CauseNoListener))
	w.has("new .1 a/web")
	w.hears("a/web", "Published NoListener")

	w.claim("a/web", "web.example.net.", "", void(v1alpha1.CauseNoAddress))
	w.hears("a/web", "NotAllowed")
}

func TestAnOptionalNameThatIsNotToBeHadFailsNothing(t *testing.T) {
	optional := last(func(r *claim.Request) { r.Optional = true })
	forbidding, unable := newWorld(t, strings.Replace(open, ", SRV", "", 1)), newWorld(t, open)
	unable.abilities.Types = []record.Type{record.A}
	unable.restart()
	for _, w := range []*world{forbidding, unable} {
		w.claim("a/web", "web", ".1", derive("_a._tcp.web", "SRV=x"), optional)
		w.has("web .1 a/web")
		w.hears("a/web", "Published")
	}
}

func TestOneNameCanBeLimitedToAView(t *testing.T) {
	w := newWorld(t, open)
	w.zone("inner", open+"view: inner")
	w.claim("a/web", "both one", ".1", last(func(r *claim.Request) { r.Views = []string{"inner"} }))
	w.has("both .1 a/web")
	w.zoneHas("inner", "both .1 a/web", "one .1 a/web")
}

func TestOneClaimCanHaveCNAMEsSideBySide(t *testing.T) {
	w := newWorld(t, open)
	w.claim("a/web", "web", "blue.net.", setID("blue"), last(func(r *claim.Request) {
		r.Sets = append(r.Sets, record.Set{Name: r.Name, Type: record.CNAME, ID: "green", Targets: []record.Target{{Value: "green.net."}}})
	}))
	w.has("web blue.net.#blue a/web", "web green.net.#green a/web")
}

func TestASetTooLargeForAMessageIsCut(t *testing.T) {
	var addresses []string
	for i := range 5000 {
		addresses = append(addresses, fmt.Sprintf("10.0.%d.%d", i/256, i%256))
	}
	w := newWorld(t, open)
	w.claim("a/web", "web", strings.Join(addresses, " "))
	w.hears("a/web", "Published")
	warnings := w.l.Report(objectOf("a/web")).Warnings
	if got := len(w.stored["z"][nameOf("web")][0].Targets); got != 1875 || len(warnings) != 1 || warnings[0].Cause != v1alpha1.CauseTargetsDropped {
		t.Errorf("%d targets are published, with the warnings %v", got, warnings)
	}
	w.costs(0, w.restart)
}
