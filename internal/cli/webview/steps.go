package webview

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/cli/inspect"
	"github.com/zonesmith/zonesmith/internal/cli/plan"
	"github.com/zonesmith/zonesmith/internal/cli/tracker"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
)

// step is something that the reader can do, and the command for it, if there is one.
type step struct{ Text, Command string }

// shell quotes each word, so that nothing in a tenant's object can become part of a command that an admin pastes.
func shell(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = plan.ShellPath(word)
	}
	return strings.Join(quoted, " ")
}

func (s *site) kubectl(args ...string) string {
	return shell(slices.Concat([]string{"kubectl"}, s.ClusterFlags, args)...)
}

func (s *site) zonesmith(args ...string) string {
	return shell(slices.Concat([]string{"zonesmith"}, args, s.ClusterFlags)...)
}

// onBackends returns a command that reads backends, and so has to find the zones' Secrets and DNSRecords.
func (s *site) onBackends(args ...string) string {
	if s.SystemNamespace != "" {
		args = append(args, "--system-namespace="+s.SystemNamespace)
	}
	return s.zonesmith(args...)
}

// onObject returns a kubectl command whose subject is the object.
func (s *site) onObject(verb string, id record.Object, args ...string) string {
	kind := strings.ToLower(string(id.Kind))
	kinds := source.Kinds()
	if i := slices.IndexFunc(kinds, func(k source.Kind) bool { return k.Name == id.Kind }); i >= 0 && kinds[i].Custom {
		kind = strings.ToLower(kinds[i].GroupKind().String()) // Several projects have a Gateway.
	}
	words := append([]string{verb, kind + "/" + id.Name}, args...)
	if id.Namespace != "" {
		words = append([]string{"-n", id.Namespace}, words...)
	}
	return s.kubectl(words...)
}

func (s *site) resumeZone(zone string) string {
	return s.kubectl("patch", "dnszone", zone, "--type=merge", "-p", `{"spec":{"paused":null}}`)
}

// nextSteps says what to do about a name. The namespace is set if the web view has only that one.
func (s *site) nextSteps(p *namePage, namespace string) (steps []step) {
	var zone *zoneCard
	if i := slices.IndexFunc(p.Paths, func(path path) bool { return path.Zone != nil && !inspect.FromGrants(path.Zone.Zone) }); i >= 0 {
		zone = p.Paths[i].Zone
	}
	for _, path := range p.Paths {
		if i := slices.IndexFunc(path.Objects, func(row *tracker.Row) bool { return len(row.Dangling) > 0 }); i >= 0 {
			return []step{{"Point the name at a target that is yours, or remove it, before someone else gets its traffic.", s.onObject("edit", path.Objects[i].ID())}}
		}
	}
	if p.Lead != nil && p.Lead.Outcome != v1alpha1.Published {
		return s.remedies(p.Lead, zone)
	}
	// The check's advice begins with the objects' messages, which the page has beside the objects.
	if e := p.Check.Explanation; e != nil {
		for _, text := range e.Next {
			if !slices.ContainsFunc(e.Askers, func(n plan.Name) bool { return text == fmt.Sprintf("%s: %s", n.ID(), n.Message) }) {
				steps = append(steps, step{Text: text + "."})
			}
		}
	}
	if i := slices.IndexFunc(p.Targets, func(t target) bool { return t.Reason == v1alpha1.TargetUnhealthy && t.Cluster == "" }); i >= 0 {
		t := p.Targets[i]
		id := record.Object{Kind: record.Kind(t.Object.Kind), Namespace: cmp.Or(t.Object.Namespace, p.Lead.Object.Namespace), Name: t.Object.Name}
		if !slices.ContainsFunc(p.Paths, func(path path) bool { return path.AnswerTone != good }) {
			steps = nil // The check says only that the name answers.
		}
		steps = append(steps, step{fmt.Sprintf("Find out why %s fails. Zonesmith notices by itself when it passes again.", t.Target), s.onObject("describe", id)})
	}
	if i := slices.IndexFunc(p.Rivals, func(row *tracker.Row) bool { return row.Cause == v1alpha1.CauseNameTaken }); i >= 0 {
		rival, holder := p.Rivals[i].ID(), p.holderFacing(p.Rivals[i])
		steps = append(steps, step{fmt.Sprintf("%s waits for this name. Give it another.", rival), s.onObject("edit", rival)})
		if holder != nil && rival.Namespace != holder.Object.Namespace && rival.Namespace != "" {
			steps = append(steps, step{
				fmt.Sprintf("Or have the holder hand over each of its names that %s asks for.", rival.Namespace),
				s.onObject("annotate", holder.ID(), v1alpha1.AnnotationTransferTo+"="+rival.Namespace),
			})
		}
		return steps
	}
	if len(steps) == 0 {
		steps = []step{{Text: "To follow it in a terminal:"}}
	}
	explain := []string{"explain", string(p.Name)}
	if namespace != "" {
		explain = append(explain, "-n", namespace)
	}
	if s.Server != "" {
		explain = append(explain, "--server="+s.Server)
	}
	last := &steps[len(steps)-1]
	last.Command = cmp.Or(last.Command, s.onBackends(explain...))
	return steps
}

// holderFacing returns the holder in a rival's own view, or nil if no object holds the name there.
func (p *namePage) holderFacing(rival *tracker.Row) *tracker.Row {
	for _, path := range p.Paths {
		if path.Zone != nil && len(path.Objects) > 0 && slices.Contains(rival.Zones, path.Zone.Name) {
			return path.Objects[0]
		}
	}
	return nil
}

// remedies are for a name that is not published. The zone is nil unless the user can see one for the name.
func (s *site) remedies(row *tracker.Row, zone *zoneCard) []step {
	id, name := row.ID(), string(row.Name.Name)
	rename := step{"Give the object another name.", s.onObject("edit", id)}
	switch cause := row.Cause; {
	case cause == v1alpha1.CauseNotAllowed && zone != nil:
		return []step{{"Change the object to what its namespace is granted.", rename.Command}, {"Or, as an admin, grant it in `spec.allow` of the zone.", s.kubectl("edit", "dnszone", zone.Name)}}
	case cause == v1alpha1.CauseNotAllowed, cause == v1alpha1.CauseNoZone:
		return []step{{"Change the object to what its namespace is granted, or ask an admin for a grant.", rename.Command}}
	case cause == v1alpha1.CauseQuotaExceeded && zone != nil:
		return []step{{"Give up another name of the namespace. Or, as an admin, raise `maxNames` in the zone's rule.", s.kubectl("edit", "dnszone", zone.Name)}}
	case cause == v1alpha1.CauseQuotaExceeded:
		return []step{{"Give up another name of the namespace, or ask an admin to raise its quota.", s.zonesmith("status", "-n", id.Namespace)}}
	case cause == v1alpha1.CauseNameReserved && zone != nil:
		return []step{{"Wait for the reservation to end. Or, as an admin, end it now.", s.zonesmith("release", name)}}
	case cause == v1alpha1.CauseNameTaken && zone != nil:
		object := strings.ReplaceAll(strings.ToLower(string(id.Kind))+"/"+id.Namespace+"/"+id.Name, "//", "/")
		return []step{rename, {"Or, as an admin, see what adopting the existing records would do. This changes nothing without `--yes`.", s.onBackends("adopt", name, "--for", object)}}
	case cause == v1alpha1.CauseNameTaken, cause == v1alpha1.CauseNameReserved:
		return []step{rename}
	case cause == v1alpha1.CausePaused && zone != nil && zone.Object.Spec.Paused:
		return []step{{"The zone is paused. Resume it when its changes may be written.", s.resumeZone(zone.Name)}}
	case zone != nil && len(zone.Issues) > 0 && (cause == v1alpha1.CauseBackendError || cause == v1alpha1.CauseDeletionPending || cause == v1alpha1.CauseSyncing):
		return []step{{zone.Issues[0].Message, zone.Issues[0].Command}}
	case row.Outcome == v1alpha1.Refused:
		return []step{{"Change the object as the message says.", rename.Command}}
	}
	return []step{{"Look at the object's status and Events to see what it waits for.", s.onObject("describe", id)}}
}
