package webview

import (
	"cmp"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/backend/open"
	"github.com/zonesmith/zonesmith/internal/cli/inspect"
	"github.com/zonesmith/zonesmith/internal/core/zoneset"
)

// zoneCard is what the pages say of a zone.
type zoneCard struct {
	zoneset.Zone
	outcomes
	Backend string
	// State is a word for the worst of Issues.
	State  string
	Tone   tone
	Issues []zoneIssue
}

// zoneIssue is something about a whole zone that needs attention.
type zoneIssue struct {
	Zone, Title, Message string
	Tone                 tone
	Command              string
}

func (z zoneCard) NamesURL() string { return filter{Zone: z.Name}.URL() }

func (s *site) zoneCard(z zoneset.Zone) zoneCard {
	card := zoneCard{Zone: z, State: "Ready", Tone: good}
	if inspect.FromGrants(z) {
		card.State, card.Tone = "Granted", neutral
		return card
	}
	card.Backend, card.Issues = cmp.Or(open.InputsOf(z.Object.Spec, z.Zone).Member(), "unknown"), s.zoneIssues(z)
	if len(card.Issues) > 0 {
		card.State, card.Tone = card.Issues[0].Title, card.Issues[0].Tone
	}
	return card
}

// zoneIssues returns the worst first.
func (s *site) zoneIssues(z zoneset.Zone) (issues []zoneIssue) {
	status, describe := z.Object.Status, s.kubectl("describe", "dnszone", z.Name)
	add := func(t tone, title, message, command string) {
		issues = append(issues, zoneIssue{z.Name, title, message, t, command})
	}
	ready := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionReady)
	switch {
	case ready == nil:
		add(warn, "No status", "Zonesmith has not reported on this zone. Check that it runs.", describe)
	case ready.Status != metav1.ConditionTrue && (ready.Reason != v1alpha1.ReasonDeletionsBraked || status.BrakedDeletions == nil):
		add(bad, ready.Reason, ready.Message, describe)
	}
	if braked := status.BrakedDeletions; braked != nil {
		add(bad, "Braked", "The brake holds back deletions at "+count(int(braked.Count), "name")+": "+firstFew(braked.Names)+". If they are meant to go, allow them.",
			s.kubectl("annotate", "--overwrite", "dnszone", z.Name, v1alpha1.AnnotationAllowDeletions+"="+braked.Token))
	}
	if z.Object.Spec.Paused {
		message := "Nothing is written to this zone."
		if paused := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionPaused); paused != nil {
			message = "While it is paused, " + paused.Message + "."
		}
		add(warn, "Paused", message, s.resumeZone(z.Name))
	}
	for _, c := range status.Conditions {
		switch {
		case c.Type == v1alpha1.ConditionReady, c.Type == v1alpha1.ConditionPaused:
		case c.Status == metav1.ConditionFalse, c.Type == v1alpha1.ConditionRestoring, c.Type == v1alpha1.ConditionWatching:
			add(warn, c.Reason, c.Message, describe)
		}
	}
	return issues
}

func firstFew(items []string) string {
	if len(items) > maxPerConcern {
		return strings.Join(items[:maxPerConcern], ", ") + " and others"
	}
	return strings.Join(items, ", ")
}
