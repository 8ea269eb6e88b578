package publisher

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

func TestALargeSetIsLoggedByWhatDiffers(t *testing.T) {
	pool := func(size int) []record.Set {
		var targets []record.Target
		for i := range size {
			targets = append(targets, record.Target{Value: fmt.Sprintf("10.0.%d.%d", i/250, i%250)})
		}
		return []record.Set{{Name: "db.test", Type: record.A, TTL: 60, Targets: record.SortTargets(targets)}}
	}
	for write, change := range map[string]record.Change{
		`new="db.test 60 A 10.0.0.0, 10.0.0.1"`:                         {Old: pool(1), New: pool(2)},
		`old="db.test 60 A 10.0.3.249 (999 of 1000 records not shown)"`: {Old: pool(1000), New: pool(999)},
		`(990 of 1000 records not shown)`:                               {New: pool(1000)},
	} {
		var line strings.Builder
		p := &Publisher{Config: Config{Log: slog.New(slog.NewTextHandler(&line, nil))}}
		p.logChange(actionUpdate, change)
		if !strings.Contains(line.String(), write) || line.Len() > 500 {
			t.Errorf("want a short line with %s, got %s", write, &line)
		}
	}
}
