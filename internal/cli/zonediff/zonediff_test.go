package zonediff

import (
	"testing"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

func TestWhatCountsAsADifference(t *testing.T) {
	with := func(settings record.Settings) func(*record.Set) {
		return func(s *record.Set) { s.Settings = settings.Ref() }
	}
	for name, test := range map[string]struct {
		edit        func(*record.Set)
		ignoreTTL   bool
		differences int
	}{
		"nothing":              {edit: func(*record.Set) {}},
		"the owner":            {edit: func(s *record.Set) { s.Owner.ID = "us" }},
		"a comment":            {edit: with(record.Settings{Comment: "hi"})},
		"not being proxied":    {edit: with(record.Settings{Proxied: record.Off})},
		"an availability zone": {edit: func(s *record.Set) { s.Targets[0].AvailabilityZone = "east" }},
		"an ignored TTL":       {edit: func(s *record.Set) { s.TTL = 60 }, ignoreTTL: true},
		"the TTL":              {edit: func(s *record.Set) { s.TTL = 60 }, differences: 1},
		"a value":              {edit: func(s *record.Set) { s.Targets[0].Value = "192.0.2.2" }, differences: 1},
		"being proxied":        {edit: with(record.Settings{Proxied: record.On}), differences: 1},
		"a weight":             {edit: with(record.Settings{Routing: record.Routing{Weight: 5}}), differences: 1},
		"a disabled record":    {edit: with(record.Settings{Unmodelled: true}), differences: 1},
		"only a marker left":   {edit: func(s *record.Set) { s.Targets = nil }, differences: 1},
		"the set identifier":   {edit: func(s *record.Set) { s.ID = "blue" }, differences: 2},
		"a delegation":         {edit: func(s *record.Set) { s.Type = record.NS }, differences: 2},
	} {
		t.Run(name, func(t *testing.T) {
			zone := func(server string) Zone {
				return Zone{"example.com", []record.Set{
					{Name: "web.example.com", Type: record.A, TTL: 300, Targets: []record.Target{{Value: "192.0.2.1"}}},
					{Name: "example.com", Type: record.NS, TTL: 300, Targets: []record.Target{{Value: server}}},
				}}
			}
			first, second := zone("ns.example.net."), zone("ns.example.org.")
			test.edit(&second.Sets[0])
			for _, r := range []Result{Compare(first, second, test.ignoreTTL), Compare(second, first, test.ignoreTTL)} {
				if len(r.Differences) != test.differences {
					t.Errorf("got %+v, want %d differences", r, test.differences)
				}
			}
		})
	}
}
