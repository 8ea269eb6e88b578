package history

import (
	"fmt"
	"slices"
	"strings"

	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
)

const (
	// maxValues is the most values of a set that are spelt out.
	maxValues = 5
	// maxSideBytes bounds the text of the old sets, and that of the new ones.
	maxSideBytes = 200
)

// describe says all of a change but its name.
func (c Change) describe(holder record.Object) string {
	text := fmt.Sprintf("%s -> %s in DNSZone %.60s", describeSets(c.Old, c.New), describeSets(c.New, c.Old), c.Zone)
	if c.earlier > 0 {
		return fmt.Sprintf("%s, in %d changes, the last %s", text, c.earlier+1, describeTrigger(c.Trigger, holder))
	}
	return text + ", " + describeTrigger(c.Trigger, holder)
}

func describeSets(sets, others []record.Set) string {
	if len(sets) == 0 {
		return "none"
	}
	texts := make([]string, len(sets))
	for i, s := range sets {
		var other record.Set
		if j := slices.IndexFunc(others, func(o record.Set) bool { return o.Key() == s.Key() }); j >= 0 {
			other = others[j]
		}
		texts[i] = describeSet(s, other)
	}
	text := strings.Join(texts, " and ")
	if len(text) > maxSideBytes {
		text = strings.ToValidUTF8(text[:maxSideBytes], "") + "..."
	}
	return text
}

// describeSet spells out a small set. Of a large one it gives the first values that the other side lacks.
func describeSet(s, other record.Set) string {
	words := []string{fmt.Sprint(s.TTL), string(s.Type)}
	if s.Alias {
		words[0] = "alias"
	}
	values := s.Values()
	if len(values) > maxValues {
		values = slices.DeleteFunc(values, other.Has)
		values = values[:min(len(values), maxValues)]
	}
	if len(values) > 0 {
		words = append(words, strings.Join(values, ", "))
	}
	if hidden := len(s.Targets) - len(values); hidden > 0 {
		words = append(words, fmt.Sprintf("(%d of %d not shown)", hidden, len(s.Targets)))
	}
	if s.ID != "" {
		words = append(words, fmt.Sprintf("(set %q)", s.ID))
	}
	if settings := source.DescribeSettings(s.Settings.Get()); settings != "" && s.Settings != other.Settings {
		words = append(words, settings)
	}
	return strings.Join(words, " ")
}

func describeTrigger(t claim.Trigger, holder record.Object) string {
	switch t.Kind {
	case claim.ObjectCreated:
		return "after the creation of " + describeEdit(t.Edit, holder)
	case claim.ObjectEdited:
		return "after an edit of " + describeEdit(t.Edit, holder)
	case claim.ObjectDeleted:
		return "after the deletion of " + describeEdit(t.Edit, holder)
	case claim.ObjectsEdited:
		return "after several edits that came close together"
	case claim.ObjectsListed:
		return "after a change to the cluster that Zonesmith found by listing it"
	case claim.RulesChanged:
		return "after a change to a DNSZone, or to the namespace's grants"
	case claim.FirstRead:
		return "because the object or the backend changed while Zonesmith did not follow them"
	case claim.ZoneRead:
		return "after a change to someone else's records"
	case claim.Drift:
		return "because someone else had changed the records in the backend; edit the object instead"
	case claim.TimeUp:
		return "after an address hold or a reservation ended"
	case claim.Probed:
		return "after the result of a probe changed"
	case claim.HeartbeatChanged:
		return "after another cluster's heartbeat stopped or came back"
	case claim.Swept:
		return "because no object that may have the records asks for them"
	}
	return "to follow what the objects ask for"
}

// describeEdit names no object of another namespace, except the Gateways that routes attach to.
func describeEdit(edit *claim.Edit, holder record.Object) string {
	object := fmt.Sprintf("%.100s", edit.Object.String())
	switch o := edit.Object; {
	case o == holder:
		object = "this " + string(holder.Kind)
	case o.Namespace != holder.Namespace && o.Namespace != "" && o.Kind != source.KindGateway:
		return "an object in another namespace"
	}
	if edit.Manager == nil || edit.Manager() == "" {
		return object
	}
	return fmt.Sprintf("%s by %.64q", object, edit.Manager())
}
