package webview

import (
	"testing"

	"github.com/zonesmith/zonesmith/internal/cli/plan"
	"github.com/zonesmith/zonesmith/internal/cli/tracker"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
)

func TestACopiedCommandLooksWhereTheWebViewDoes(t *testing.T) {
	f := newFixture(everyone)
	f.addIngress("shop", "web", "www.example.com", "192.0.2.1")
	var err error
	if f.model, err = tracker.NewModel(t.Context(), f.world, "shop", plan.Settings{Sources: []record.Kind{source.KindIngress}, OwnerID: "east"}); err != nil {
		t.Fatal(err)
	}
	site := New(t.Context(), Config{Source: f, SystemNamespace: "dns"})
	expect(t, site, "/names/www.example.com", "zonesmith explain www.example.com -n shop --system-namespace=dns")
}
