package inspect

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/cli/plan"
	"github.com/zonesmith/zonesmith/internal/core/ledger"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/zoneset"
)

// maxNamespaces is how many namespaces a piece of advice lists.
const maxNamespaces = 5

func (e *Explanation) advise(format string, args ...any) {
	e.Next = append(e.Next, fmt.Sprintf(format, args...))
}

// adviseOnZone passes on why a zone is not Ready, and returns its state.
func (e *Explanation) adviseOnZone(z zoneset.Zone) (state string) {
	ready := meta.FindStatusCondition(z.Object.Status.Conditions, v1alpha1.ConditionReady)
	switch {
	case ready == nil:
		return ""
	case ready.Status == metav1.ConditionTrue:
	case ready.Reason == v1alpha1.ReasonThrottled:
		e.advise("Wait for the DNSZone %s: %s", z.Name, ready.Message)
	case ready.Reason == v1alpha1.ReasonDeletionsBraked, ready.Reason == v1alpha1.ReasonDeletionsRefused:
		// Creations and updates go on, so this concerns only a name that should have gone.
		if !slices.ContainsFunc(e.Askers, func(n plan.Name) bool { return n.Outcome == v1alpha1.Published }) {
			e.advise("The DNSZone %s has deletions that wait: %s", z.Name, ready.Message)
		}
	default:
		e.advise("Mend the DNSZone %s: %s", z.Name, ready.Message)
	}
	return ready.Reason
}

// adviseOnTargets is for a name whose targets all fail, or whose record dangles with no holder.
func (e *Explanation) adviseOnTargets(z zoneset.Zone) {
	if targets := e.Targets(z.Name); len(targets) > 0 && !slices.ContainsFunc(targets, func(t v1alpha1.TargetStatus) bool { return !ledger.Failing(t) }) {
		e.advise("No target is healthy, so the name is answered as if all were. Mend the workloads, or their health check")
	}
	for _, d := range z.Object.Status.Dangling {
		if d.Name == string(e.Name) && d.Object == nil {
			e.advise("The %s record in DNSZone %s, which no object holds, points at %s, which was given up. Change it or remove it", d.Type, z.Name, d.Target)
		}
	}
}

func (e *Explanation) adviseOnReservation(z zoneset.Zone) {
	if r, _ := zoneset.Reservation(z.Object, e.Name, time.Now()); r != nil && r.Namespace != "" && !r.Released {
		e.advise("DNSZone %s has reserved the name for namespace %s since %s. To free it sooner, run `zonesmith release %s`",
			z.Name, r.Namespace, r.Since.UTC().Format(time.RFC3339), e.Name)
	}
}

// adviseOnNoZone is for a name that lies in no zone that works.
func (e *Explanation) adviseOnNoZone(zones []zoneset.Zone) {
	for _, z := range zones {
		if z.Invalid != nil && z.Domain != "" && e.Name.Within(z.Domain) {
			e.advise("Mend the DNSZone %s: %s", z.Name, z.Invalid.Message)
			return
		}
	}
	e.advise("Check the spelling, or ask an admin for a DNSZone that has the name, with a rule for your namespace")
}

// adviseOnPublished compares what is reported as published with the backend, and then with the server's answer.
func (e *Explanation) adviseOnPublished(z zoneset.Zone, in NameInZone, published []plan.Records, views int) {
	resync := fmt.Sprintf("Check that Zonesmith runs. It repairs the zone at each --resync, or now if the DNSZone %s gets a new value in the annotation %s",
		z.Name, v1alpha1.AnnotationResync)
	switch read := in.Unread == ""; {
	case read && len(in.parts) == 0:
		e.advise("The backend lacks the name. %s", resync)
	case read && !slices.ContainsFunc(in.parts, z.Owns):
		e.advise("The backend has only someone else's records at the name, and Zonesmith will not change those. Have an admin give them to the object with `zonesmith adopt`, or choose another name")
	case read && e.hasUnaskedValue(z, in):
		e.advise("The backend has values that no object asks for. %s", resync)
	case in.Answer.Server == "" || in.Answer.Confirms(published):
	case !in.Answer.replied:
		e.advise("%s cannot be reached from here, so what it answers is not known. Give another --server", in.Answer.Server)
	case views > 1:
		e.advise("%s does not answer with what is asked for in the view %s. Check that this server, asked from here, serves that view", in.Answer.Server, z.View)
	case read:
		e.advise("%s does not answer with what the backend has. Check that this server has the zone and is up to date", in.Answer.Server)
	default:
		e.advise("%s does not answer with what is asked for. Check that Zonesmith runs, and that this server has the zone and is up to date", in.Answer.Server)
	}
}

// hasUnaskedValue reports whether a set of ours has a value that none of the askers has. It is
// false unless all askers are known and published: a holder with a problem keeps its last values.
func (e *Explanation) hasUnaskedValue(z zoneset.Zone, in NameInZone) bool {
	var asked []string
	for _, n := range e.Askers {
		if e.Namespace != "" || n.Outcome != v1alpha1.Published && n.Cause != v1alpha1.CauseNameTaken {
			return false
		}
		for _, r := range n.RecordsIn(z.Name) {
			asked = append(asked, r.Values...)
		}
	}
	return slices.ContainsFunc(in.parts, func(s record.Set) bool {
		return z.Owns(s) && !s.Alias && slices.ContainsFunc(s.Values(), func(value string) bool { return !slices.Contains(asked, value) })
	})
}

// adviseOnUnasked is for a name that no object in sight asks for. It tells people to ask for the
// name only if the ledger would then give it to them.
func (e *Explanation) adviseOnUnasked(ctx context.Context, known plan.Simulation, zones []zoneset.Zone) error {
	for i, in := range e.Zones {
		if j := slices.IndexFunc(in.parts, zones[i].Owns); j >= 0 {
			e.adviseOnLeftover(zones[i], in.parts[j].Owner.Holder, known.World.Sources(known.Settings))
			return nil
		}
	}
	result, err := known.Judge(ctx)
	if err != nil {
		return err
	}
	set, how := UsualRequest(e.Name)
	newcomer := result.TryNewcomer(set, e.Namespace)
	unread := slices.IndexFunc(e.Zones, func(in NameInZone) bool { return in.Unread != "" })
	switch {
	case newcomer.Problem.Cause == v1alpha1.CauseNotAllowed:
		e.advise("An object that asked for it would be refused: %s. An admin can grant it in spec.allow of the DNSZone %s", newcomer.Problem.Message, e.Zones[0].Name)
	case !newcomer.Problem.None():
		e.advise("An object that asked for it would not get it: %s", newcomer.Problem.Message)
	case unread >= 0 && len(e.Zones[unread].Answer.Records) > 0:
		e.advise("It answers already, so unless a wildcard gives that answer, someone else has it. Choose another name, or ask an admin whose it is")
	case unread >= 0:
		e.advise("To publish it, %s, in %s. It is refused if someone else has it, which only the backend shows", how, describeNamespaces(newcomer.Namespaces))
	default:
		e.advise("To publish it, %s, in %s", how, describeNamespaces(newcomer.Namespaces))
	}
	return nil
}

// adviseOnLeftover is for records of our own owner ID.
func (e *Explanation) adviseOnLeftover(z zoneset.Zone, holder record.Object, watched []record.Kind) {
	const flags = "give explain the flags that Zonesmith runs with, such as --sources"
	switch adopter, given := holder.Adopter(); {
	case given:
		e.advise("An admin has given its records to %s, and they stay until that object asks for the name. `zonesmith adopt` can give them to another. If it does ask, %s", adopter, flags)
	case holder == record.Object{}:
		e.advise("It has records of this cluster whose marker names no holder. They stay until the Pod, Node or Service that has their address asks for the name, " +
			"or an admin gives them to another object with `zonesmith adopt`")
	case e.Namespace != "" && holder.Namespace != e.Namespace:
		e.advise("%s holds it. Choose another name, or ask its owners to share the name or give it up", holder)
	case !slices.Contains(watched, holder.Kind):
		e.advise("%s is of a kind that is not watched, so its records stay. An object of its namespace that asks for the name takes them over. If that kind is watched, %s", holder, flags)
	case z.UpsertOnly:
		e.advise("%s does not ask for it any more, and the records stay because the zone is UpsertOnly. Remove them in the backend. If it does ask, %s", holder, flags)
	default:
		e.advise("%s does not ask for it any more. The records go once Zonesmith runs and the brake lets them. If it does ask, %s", holder, flags)
	}
}

// UsualRequest returns the records that such a name usually has, and how an object asks for them.
func UsualRequest(name record.Name) (_ record.Set, how string) {
	set := func(t record.Type, value string) record.Set {
		return record.Set{Name: name, Type: t, Targets: []record.Target{{Value: value}}}
	}
	switch {
	case strings.Contains(string(name), "._tcp."), strings.Contains(string(name), "._udp."):
		return set(record.SRV, "0 0 443 host.example."), "list it in a DNSName"
	case strings.HasPrefix(string(name), "_"):
		return set(record.TXT, `"text"`), "list it in a DNSName"
	case name.Within("in-addr.arpa"), name.Within("ip6.arpa"):
		return set(record.PTR, "host.example."), "list it in a DNSName"
	}
	return set(record.A, "192.0.2.1"), fmt.Sprintf("put %s=%s on a Service, or list it in an Ingress, a route or a DNSName", v1alpha1.AnnotationHostname, name)
}

func describeNamespaces(names []string) string {
	switch {
	case len(names) == 1:
		return "the namespace " + names[0]
	case len(names) > maxNamespaces:
		names = append(names[:maxNamespaces:maxNamespaces], fmt.Sprintf("and %d more", len(names)-maxNamespaces))
	}
	return "one of the namespaces " + strings.Join(names, ", ")
}
