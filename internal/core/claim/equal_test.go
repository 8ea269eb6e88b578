package claim

import (
	"testing"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

func TestClaimsDifferByTheirRequestsAndByTheRest(t *testing.T) {
	claimOf := func(target string, paused bool) Claim {
		sets := []record.Set{{Type: record.A, Targets: []record.Target{{Value: target}}}}
		return Claim{Paused: paused, Requests: []Request{{Name: "web.example.com", Sets: sets}}}
	}
	c := claimOf("192.0.2.1", false)
	if !c.Equal(claimOf("192.0.2.1", false)) {
		t.Error("a claim differs from its copy")
	}
	for _, other := range []Claim{claimOf("192.0.2.2", false), claimOf("192.0.2.1", true), {}} {
		if c.Equal(other) {
			t.Errorf("%+v equals %+v", c, other)
		}
	}
}
