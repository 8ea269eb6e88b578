package marker_test

import (
	"errors"
	"testing"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/marker"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

func TestAWriteBesideARecordDependsOnIt(t *testing.T) {
	const a, ours = "www A 192.0.2.1", "_zs-a.www TXT <us web>"
	opened := []record.Set{pool(a + " (us web)")}
	for name, c := range map[string]struct {
		read, meanwhile []string
		publish         []record.Set
	}{
		"a leftover marker stays if its record is back": {[]string{ours}, []string{a}, nil},
		"a name with shares is not taken for free":      {nil, []string{"_zs-share.www TXT " + shareText("them", "192.0.2.9")}, parse(a + " (us web)")},
		"no share is listed for other addresses":        {[]string{a, ours}, []string{"www A 192.0.2.9"}, opened},
		"no share is listed for another owner's record": {[]string{a, ours}, []string{"_zs-a.www TXT <them web>"}, opened},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, marker.Config{}, parse(c.read...))
			f.zone.Plant(parse(c.meanwhile...)...)
			if err := f.publish(c.publish); !errors.Is(err, backend.ErrStale) {
				t.Errorf("got %v, and the zone holds %v", err, f.zone.Sets())
			}
		})
	}
}
