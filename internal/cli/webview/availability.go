package webview

import (
	"fmt"
	"slices"
	"time"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/cli/inspect"
	"github.com/zonesmith/zonesmith/internal/cli/tracker"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/zoneset"
)

// availability says whether a namespace could have a name.
type availability struct {
	Tone    tone
	Verdict string
	step
	// Name is empty if the text was no name.
	Name record.Name
}

// availability judges the text that was typed. Used is the namespace's use of its quota in each zone.
func (s *site) availability(snapshot *tracker.Snapshot, namespace, text string, used map[string]int) *availability {
	name, err := record.ParseName(text)
	if err != nil {
		return &availability{Tone: bad, Verdict: "No", step: step{Text: fmt.Sprintf("That is not a name: %v.", err)}}
	}
	no := func(why string) *availability { return &availability{bad, "No", step{Text: why}, name} }
	rows := snapshot.Find(name)
	if i := slices.IndexFunc(rows, func(row *tracker.Row) bool { return row.Object.Namespace == namespace && row.Holds() }); i >= 0 {
		return &availability{good, "It has it already", step{Text: fmt.Sprintf("%s holds it.", rows[i].ID())}, name}
	}
	set, _ := inspect.UsualRequest(name)
	problem := snapshot.Judged.CouldHave(set, namespace, used)
	// Who has the name in the other views does not matter.
	zones, held := snapshot.Judged.Granting(name, namespace)
	rows = slices.DeleteFunc(slices.Clone(rows), func(row *tracker.Row) bool { return !inAny(row, zones) })
	holder := slices.IndexFunc(rows, (*tracker.Row).Holds)
	// The controller has read the backend, and so knows of records that no object here stands for.
	refused := slices.IndexFunc(rows, func(row *tracker.Row) bool { return row.Cause == v1alpha1.CauseNameTaken })
	switch until, reserved := reservedUntil(snapshot, zones, name, namespace); {
	case problem.Cause == v1alpha1.CauseNotAllowed:
		return no(problem.Message)
	case holder >= 0 && held && problem.None():
		// Only a transfer lets a newcomer have a name that another namespace holds.
		return &availability{good, "Yes", step{Text: fmt.Sprintf("%s holds it, and hands it over when an object here asks for it.", rows[holder].ID())}, name}
	case holder >= 0:
		return no(fmt.Sprintf("%s holds it. Its owners can share the name, or hand it over.", rows[holder].ID()))
	case refused >= 0:
		return no(rows[refused].Message)
	case !problem.None():
		return no(problem.Message)
	case reserved:
		return &availability{warn, "Not yet", step{Text: "It is reserved for the namespace that last held it, until " + until.Local().Format(time.TimeOnly) + "."}, name}
	}
	yes := &availability{good, "Yes", step{Text: "A rule admits it, and no object holds it. Its page shows whether the backend has someone else's record."}, name}
	if snapshot.Namespace != "" {
		yes.Verdict, yes.Text = "Yes, if it is free", "The namespace's grant admits it. This view cannot see whether another namespace holds it."
	}
	if set.Type == record.A {
		yes.Command = s.kubectl("-n", namespace, "annotate", "service", "SERVICE", v1alpha1.AnnotationHostname+"="+string(name))
	}
	return yes
}

func inAny(row *tracker.Row, zones []string) bool {
	return slices.ContainsFunc(row.Zones, func(zone string) bool { return slices.Contains(zones, zone) })
}

// reservedUntil looks for another namespace's reservation in the status of some zones.
func reservedUntil(snapshot *tracker.Snapshot, zones []string, name record.Name, namespace string) (_ time.Time, reserved bool) {
	handedOver := func(h v1alpha1.Handover) bool { return h.Name == string(name) && slices.Contains(h.To, namespace) }
	for _, z := range snapshot.Zones {
		if !slices.Contains(zones, z.Name) || slices.ContainsFunc(z.Object.Status.Handovers, handedOver) {
			continue
		}
		if r, until := zoneset.Reservation(z.Object, name, time.Now()); r != nil && r.Namespace != namespace && !r.Released {
			return until, true
		}
	}
	return time.Time{}, false
}
