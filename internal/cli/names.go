package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/cli/plan"
)

// maxTargets is how many values a table shows of one set, without -o wide.
const maxTargets = 3

func outcomeColour(outcome v1alpha1.Outcome) colour {
	switch outcome {
	case v1alpha1.Published:
		return plain
	case v1alpha1.Refused:
		return red
	default:
		return yellow
	}
}

func verdict(n plan.Name) string {
	if n.Cause == "" && len(n.Dangling) > 0 {
		n.Cause = v1alpha1.CauseDangling
	}
	if n.Cause == "" {
		return string(n.Outcome)
	}
	return fmt.Sprintf("%s (%s)", n.Outcome, n.Cause)
}

// describeRecords reads "300 A 192.0.2.1, 192.0.2.2".
func describeRecords(r plan.Records, wide bool) string {
	values := r.Values
	if len(values) > maxTargets && !wide {
		values = append(values[:maxTargets:maxTargets], fmt.Sprintf("and %d more", len(values)-maxTargets))
	}
	text := fmt.Sprintf("%s %s", r.Type, cmp.Or(strings.Join(values, ", "), "(only a marker)"))
	if !wide {
		return text
	}
	if r.TTL != nil && len(values) > 0 {
		text = fmt.Sprintf("%d %s", *r.TTL, text)
	}
	if r.Alias {
		text += " (alias)"
	}
	if r.SetIdentifier != "" {
		text += fmt.Sprintf(" (set %q)", r.SetIdentifier)
	}
	return strings.TrimSpace(text + " " + r.Settings)
}

// describeOwners says who owns a stored set: the owner in its marker, or each cluster's share.
func describeOwners(r plan.Records) string {
	switch {
	case len(r.Shares) > 0:
		shares := make([]string, len(r.Shares))
		for i, s := range r.Shares {
			shares[i] = fmt.Sprintf("%s, owner %s, shares %s", s.Holder, s.OwnerID, strings.Join(s.Values, " "))
		}
		return strings.Join(shares, "; ")
	case r.OwnerID == "":
		return "no marker"
	}
	return fmt.Sprintf("%s, owner %s", cmp.Or(r.Holder, "no holder"), r.OwnerID)
}

func describeAll(records []plan.Records, wide bool) string {
	texts := make([]string, len(records))
	for i, r := range records {
		texts[i] = describeRecords(r, wide)
	}
	return cmp.Or(strings.Join(texts, "; "), "-")
}

// nameRows returns a header and a row for each name. An object that asks for a name and does
// not hold it is shown in brackets.
func nameRows(names []plan.Name, wide bool) []row {
	rows := []row{cells("NAME", "ZONE", "HOLDER", "VERDICT", "TARGETS")}
	for _, n := range names {
		holder := n.ID().String()
		if !n.Holds() {
			holder = "(" + holder + ")"
		}
		rows = append(rows, row{outcomeColour(n.Outcome), []string{
			cmp.Or(string(n.Name), "-"), cmp.Or(strings.Join(n.Zones, ","), "-"), holder, verdict(n), describeAll(n.Records, wide),
		}})
	}
	return rows
}

// names prints the table of names, and then the reason for each that is not published.
func (p *page) names(names []plan.Name, wide bool) {
	if len(names) == 0 {
		return
	}
	p.gap()
	p.table(nameRows(names, wide))
	first := true
	for _, n := range names {
		text := explanation(n, wide)
		if text == "" {
			continue
		}
		if first {
			p.gap()
			first = false
		}
		p.paint(outcomeColour(n.Outcome), "%s", text)
	}
}

// explanation says why a name is not published, and where its object is. It is empty if there
// is nothing to say.
func explanation(n plan.Name, wide bool) string {
	n.Message = cmp.Or(n.Message, strings.Join(n.Dangling, ". "))
	// A manifest that only lacks its load balancer's address needs no explanation.
	if n.Message == "" || n.Cause == v1alpha1.CauseNoAddress && n.Where != "" && len(n.Records) > 0 && !wide {
		return ""
	}
	return strings.TrimPrefix(fmt.Sprintf("%s: %s: %s", n.Where, n.ID(), n.Message), ": ")
}

func (p *page) warnings(warnings []string) {
	if len(warnings) > 0 {
		p.gap()
	}
	for _, w := range warnings {
		p.paint(yellow, "Warning: %s", w)
	}
}

// changes prints a diff, zone by zone.
func (p *page) changes(changes []plan.Change) {
	zone := ""
	for _, c := range changes {
		if c.Zone != zone {
			zone = c.Zone
			p.gap()
			p.line("DNSZone %s", zone)
		}
		side := func(tint colour, sign string, records []plan.Records) {
			for _, r := range records {
				note := describeOwners(r)
				if c.Braked {
					note += "; the deletion brake would hold this back"
				}
				if c.Paused {
					note += "; this waits for the end of a pause"
				}
				p.paint(tint, "%s %s %s  # %s", sign, c.Name, describeRecords(r, true), note)
			}
		}
		side(red, "-", c.Old)
		side(green, "+", c.New)
	}
}

// changeTotals is the last line of a plan against the backends.
func changeTotals(changes []plan.Change) string {
	now := len(slices.DeleteFunc(slices.Clone(changes), func(c plan.Change) bool { return c.Paused }))
	var later string
	if paused := len(changes) - now; paused > 0 {
		later = fmt.Sprintf(", and %d at the end of a pause", paused)
	}
	return fmt.Sprintf("%s would change in the backends%s. Nothing was written.", count(now, "name"), later)
}
