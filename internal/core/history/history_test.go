package history

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

var web = record.Object{Kind: "Service", Namespace: "shop", Name: "web"}

func editOf(object record.Object) claim.Trigger {
	return claim.Trigger{Kind: claim.ObjectEdited, Edit: &claim.Edit{Object: object, Manager: func() string { return "helm" }}}
}

// change takes each side as a type and its values, or as "" for none.
func change(name, old, next string, trigger claim.Trigger) Change {
	sets := func(text string) []record.Set {
		words := strings.Fields(text)
		if len(words) == 0 {
			return nil
		}
		s := record.Set{Name: record.Name(name), Type: record.Type(words[0]), TTL: 60}
		for _, value := range words[1:] {
			s.Targets = append(s.Targets, record.Target{Value: value})
		}
		return []record.Set{s}
	}
	return Change{Zone: "z", Name: record.Name(name), Old: sets(old), New: sets(next), Trigger: trigger}
}

func messages(changes ...Change) (all []string) {
	var cs Changes
	for _, c := range changes {
		cs.Add(c)
	}
	for _, entry := range cs.Entries(web) {
		all = append(all, entry.Message)
	}
	return all
}

func TestMessages(t *testing.T) {
	own, drift := editOf(web), claim.Trigger{Kind: claim.Drift}
	const byHelm = `after an edit of this Service by "helm"`
	for name, test := range map[string]struct {
		changes []Change
		want    []string
	}{
		"names that change alike share an Event": {
			[]Change{change("a", "A 1", "A 2", own), change("b", "A 1", "A 2", own), change("c", "A 1", "", own)},
			[]string{"a, b: 60 A 1 -> 60 A 2 in DNSZone z, " + byHelm, "c: 60 A 1 -> none in DNSZone z, " + byHelm},
		},
		"changes that had to wait go from the first state to the last": {
			[]Change{change("a", "A 1", "CNAME x", own), change("a", "CNAME x", "A 3", own), change("a", "", "AAAA 4", own)},
			[]string{"a: 60 A 1 -> 60 A 3 and 60 AAAA 4 in DNSZone z, in 3 changes, the last " + byHelm},
		},
		"a repair is not merged with an edit": {
			[]Change{change("a", "A 1", "A 2", own), change("a", "A 9", "A 2", drift)},
			[]string{
				"a: 60 A 1 -> 60 A 2 in DNSZone z, " + byHelm,
				"a: 60 A 9 -> 60 A 2 in DNSZone z, because someone else had changed the records in the backend; edit the object instead",
			},
		},
		"a large set shows what differs": {
			[]Change{change("a", "A 1 2 3 4 5 6 7", "A 1 2 3 4 5 6 8", own)},
			[]string{"a: 60 A 7 (6 of 7 not shown) -> 60 A 8 (6 of 7 not shown) in DNSZone z, " + byHelm},
		},
		"another namespace's object and manager are not named": {
			[]Change{change("a", "A 1", "A 2", editOf(record.Object{Kind: "Service", Namespace: "blog", Name: "web"}))},
			[]string{"a: 60 A 1 -> 60 A 2 in DNSZone z, after an edit of an object in another namespace"},
		},
	} {
		if diff := cmp.Diff(test.want, messages(test.changes...)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestManyChangesGiveAFewEventsWithTheMainNameFirst(t *testing.T) {
	var changes []Change
	for i := range 1000 {
		changes = append(changes, change(fmt.Sprintf("pod-%d.db", i), fmt.Sprint("A ", i), "", editOf(web)))
	}
	got := messages(append(changes, change("db", "A 1", "A 2", editOf(web)))...)
	if _, first := Concerns(got[0], "db"); !first || len(got) != maxEntries || !strings.HasSuffix(got[maxEntries-1], "has 997 more of this object's changes") {
		t.Errorf("got %q", got)
	}
}

func TestTheLongestMessageFitsAnEvent(t *testing.T) {
	long := strings.Repeat("x", 253)
	var changes []Change
	for i := range 1000 {
		c := change(fmt.Sprintf("%049d", i%60), "TXT a"+long, "TXT b"+long, editOf(record.Object{Kind: "EndpointSlice", Namespace: "shop", Name: long}))
		c.Zone, c.Trigger.Edit.Manager = long, func() string { return long }
		changes = append(changes, c)
	}
	for _, message := range messages(changes...) {
		if len(message) > 1024 {
			t.Errorf("%d bytes: %s", len(message), message)
		}
	}
}
