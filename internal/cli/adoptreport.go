package cli

import (
	"fmt"
	"io"
	"slices"

	"github.com/zonesmith/zonesmith/internal/cli/adopt"
	"github.com/zonesmith/zonesmith/internal/cli/plan"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// describeAdoptions shows each set as it is, and as the leader will write it.
func describeAdoptions(out io.Writer, p adopt.Plan, warnings []string, yes bool) string {
	page := newPage(out, "")
	page.changes(adoptionChanges(p))
	page.gap()
	for _, zone := range p.Zones() {
		for _, set := range p.Left(zone) {
			shown := plan.Show(set)
			page.paint(yellow, "Stays, since the object does not ask for it: %s %s  # %s", set.Name, describeRecords(shown, true), describeOwners(shown))
		}
	}
	for _, s := range p.Skipped {
		page.paint(yellow, "Skipped %s %s, for %s: %s", s.Set.Name, s.Set.Type, s.For, s.Reason)
	}
	for _, warning := range warnings {
		page.paint(yellow, "Warning: %s.", warning)
	}
	switch {
	case len(p.Adoptions) == 0:
		page.line("There is nothing to adopt.")
	case !yes:
		page.line("%s to adopt. Nothing was written; add --yes to adopt what is listed.", countSets(len(p.Adoptions)))
	}
	return page.text.String()
}

// adoptionChanges returns a change for each adopted name.
func adoptionChanges(p adopt.Plan) (changes []plan.Change) {
	type zoneName struct {
		zone string
		name record.Name
	}
	written := map[zoneName][]plan.Records{}
	for _, c := range p.After.Changes {
		written[zoneName{c.Zone, c.Name}] = append(written[zoneName{c.Zone, c.Name}], c.New...)
	}
	for _, a := range p.Adoptions {
		if last := len(changes) - 1; last < 0 || changes[last].Zone != a.Zone || changes[last].Name != a.Set.Name {
			changes = append(changes, plan.Change{Zone: a.Zone, Name: a.Set.Name, New: written[zoneName{a.Zone, a.Set.Name}]})
		}
		c := &changes[len(changes)-1]
		c.Old = append(c.Old, plan.Show(a.Set))
	}
	return changes
}

// explainNoAdoption says why nothing can be adopted at one name. That is no error if the object has
// the name, so that the command can be run again.
func explainNoAdoption(out io.Writer, p adopt.Plan, scope adopt.Scope) error {
	name := *scope.Name
	if len(p.Skipped) > 0 {
		return fmt.Errorf("cannot give %s to %s: %s", name, p.Skipped[0].For, p.Skipped[0].Reason)
	}
	askers := slices.DeleteFunc(slices.Clone(p.After.Names), func(n plan.Name) bool { return n.Name != name || scope.For != nil && n.ID() != *scope.For })
	const flags = "; check its hostname, and that flags such as --sources let Zonesmith see the object"
	switch i := slices.IndexFunc(askers, func(n plan.Name) bool { return n.Message == "" }); {
	case i >= 0:
		_, err := fmt.Fprintf(out, "There is nothing to adopt: %s gets %s as things are.\n", askers[i].ID(), name)
		return err
	case len(askers) > 0 && scope.FromOwner != "":
		return fmt.Errorf("the owner ID %q has no record at %s that %s could take over: %s", scope.FromOwner, name, askers[0].ID(), askers[0].Message)
	case len(askers) > 0:
		return fmt.Errorf("%s has no record that %s could take over: %s", name, askers[0].ID(), askers[0].Message)
	case scope.For != nil:
		return fmt.Errorf("%s does not ask for %s, and must before it can adopt the records%s", scope.For, name, flags)
	}
	return fmt.Errorf("no object asks for %s, and one must before it can adopt the records%s", name, flags)
}
