// Package inspect finds out how names stand in a running cluster, for `status` and
// `explain`. It writes nothing.
package inspect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/backend/open"
	"github.com/zonesmith/zonesmith/internal/cli/plan"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/zoneset"
)

// Explanation is all that can be found out about one name.
type Explanation struct {
	Name record.Name `json:"name"`
	// Namespace is set if only that one was looked at.
	Namespace string      `json:"namespace,omitempty"`
	Askers    []plan.Name `json:"askers,omitempty"`
	// Zones has the one that decides in each view.
	Zones []NameInZone `json:"zones,omitempty"`
	Next  []string     `json:"next"`
}

// NameInZone is how a name stands in one zone.
type NameInZone struct {
	Name   string      `json:"name"`
	Domain record.Name `json:"domain"`
	View   string      `json:"view"`
	State  string      `json:"state,omitempty"`
	Rules  []string    `json:"rules,omitempty"`
	Holder string      `json:"holder,omitempty"`
	// Stored is what the backend has, unless Unread says why that is not known.
	Stored []plan.Records `json:"stored,omitempty"`
	Unread string         `json:"unread,omitempty"`
	// Near says who gets what, and Client where the one that was named is, if the zone
	// gives near answers.
	Near   []string `json:"near,omitempty"`
	Client string   `json:"client,omitempty"`
	Answer Answer   `json:"answer,omitzero"`
}

// Waiting returns the askers that would get the name if it came free.
func (e *Explanation) Waiting() []plan.Name {
	return slices.DeleteFunc(slices.Clone(e.Askers), func(n plan.Name) bool {
		return n.Cause != v1alpha1.CauseNameTaken && n.Cause != v1alpha1.CauseNameReserved
	})
}

// Explain follows a name through a reported result, the backends and a DNS server. What
// cannot be read is part of the explanation. An empty server stands for the zone's own.
// If a client is given, the server is asked on its behalf.
func Explain(ctx context.Context, c plan.Cluster, result *plan.Result, name record.Name, server string, client netip.Addr) *Explanation {
	e := &Explanation{Name: name}
	for _, n := range result.Names {
		if n.Name == name {
			e.Askers = append(e.Askers, n)
		}
		if n.Name == name && n.Message != "" {
			e.advise("%s: %s", n.ID(), n.Message)
		}
	}
	for _, z := range result.Zones {
		if slices.Contains(result.ZonesOf(name), z.Name) {
			e.Zones = append(e.Zones, follow(ctx, c, e, result, z, server, client))
		}
	}
	switch {
	case len(e.Zones) == 0:
		e.advise("Ask an admin for a DNSZone that has the name, with a rule for your namespace")
	case len(e.Askers) == 0:
		e.advise("To publish it, put %s=%s on a Service, or list it in an Ingress, a route or a DNSName", v1alpha1.AnnotationHostname, name)
	case len(e.Next) == 0 && slices.ContainsFunc(e.Zones, func(z NameInZone) bool { return z.Answer.Server == "" }):
		e.advise("The name is published. Give --server to see what is answered")
	case len(e.Next) == 0:
		e.advise("Nothing: the name is published, and answers. If a client disagrees, check the zone's delegation, and wait for caches to expire")
	}
	return e
}

func (e *Explanation) advise(format string, args ...any) {
	e.Next = append(e.Next, fmt.Sprintf(format, args...))
}

func follow(ctx context.Context, c plan.Cluster, e *Explanation, result *plan.Result, z zoneset.Zone, server string, client netip.Addr) NameInZone {
	in := NameInZone{Name: z.Name, Domain: z.Domain, View: z.View}
	if ready := meta.FindStatusCondition(z.Object.Status.Conditions, v1alpha1.ConditionReady); ready != nil {
		if in.State = ready.Reason; ready.Status != metav1.ConditionTrue {
			e.advise("Mend the DNSZone %s: %s", z.Name, ready.Message)
		}
	}
	// A zone that was made up from grants has neither the rules' numbers nor a backend.
	granted := z.Object.Spec.Backend != nil && *z.Object.Spec.Backend == v1alpha1.Backend{}
	var published []plan.Records
	for _, n := range e.Askers {
		if i := result.Rule(z, n); i >= 0 && granted {
			in.Rules = append(in.Rules, fmt.Sprintf("the grant of %v admits %s", z.Object.Spec.Allow[i].Subdomains, n.ID()))
		} else if i >= 0 {
			in.Rules = append(in.Rules, fmt.Sprintf("spec.allow[%d] admits %s", i, n.ID()))
		}
		if n.Outcome == v1alpha1.Published && slices.Contains(n.Zones, z.Name) && in.Holder == "" {
			in.Holder, published = n.ID().String(), n.Records
		}
	}

	var sets []record.Set
	if granted {
		in.Unread = "not read, since you cannot see the DNSZone"
	} else {
		snapshots, err := c.Read(ctx, []zoneset.Zone{z}, nil)
		if sets, err = snapshots[z.Name].Sets, errors.Join(err, snapshots.Close()); err != nil {
			in.Unread = err.Error()
		}
	}
	for _, s := range record.Sort(sets) {
		if s.Name != e.Name {
			continue
		}
		in.Stored = append(in.Stored, plan.Show(s))
		for _, part := range record.Split([]record.Set{s}) {
			if z.Owns(part) && s.Live() {
				in.Holder = cmp.Or(plan.Show(part).Holder, in.Holder)
			}
		}
	}

	if spec := open.InputsOf(z.Object.Spec, z.Zone).Backend.Builtin; spec != nil && spec.NearAnswers != nil {
		if in.Unread == "" {
			in.Near = describeNear(sets, e.Name)
		}
		if client.IsValid() {
			in.Client = describeClient(ctx, c, spec.NearAnswers, client)
		}
	}

	c.Progress("the server's answer")
	types := []record.Type{record.A, record.AAAA}
	for _, r := range slices.Concat(in.Stored, published) {
		if !slices.Contains(types, r.Type) {
			types = append(types, r.Type)
		}
	}
	if server == "" {
		server = serverOf(ctx, z, sets)
	}
	in.Answer = ask(ctx, server, client, e.Name, types)
	switch {
	case published == nil:
	case in.Unread == "" && !slices.ContainsFunc(in.Stored, func(r plan.Records) bool { return len(r.Values) > 0 }):
		e.advise("The backend lacks the name. Check that Zonesmith runs; it repairs the zone at each --resync")
	case server != "" && !in.Answer.confirms(published):
		e.advise("%s does not answer with what is asked for. Check that Zonesmith runs, and that this server has the zone and is up to date", in.Answer.Server)
	}
	return in
}
