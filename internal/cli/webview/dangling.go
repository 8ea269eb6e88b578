package webview

import (
	"fmt"
	"strings"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/cli/tracker"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

var dangling = concern{"Dangling", "Dangling", bad, func(row *tracker.Row) string { return strings.Join(row.Dangling, ". ") }}

// unheldRecord is a dangling record that no object asks for. It has no row, and only its zone's status tells of it.
type unheldRecord struct {
	Name      record.Name
	Zone, Why string
}

func unheldDangling(snapshot *tracker.Snapshot) (records []unheldRecord) {
	for _, z := range snapshot.Zones {
		for _, d := range z.Object.Status.Dangling {
			if d.Object != nil {
				continue
			}
			what := "was given up"
			if d.Problem == v1alpha1.TargetReassigned {
				what = "has passed to another namespace"
			}
			records = append(records, unheldRecord{record.Name(d.Name), z.Name, fmt.Sprintf("its %s record points at %s, which %s", d.Type, d.Target, what)})
		}
	}
	return records
}
