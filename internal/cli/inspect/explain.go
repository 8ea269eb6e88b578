// Package inspect finds out how names stand in a running cluster, for `status` and
// `explain`. It writes nothing.
package inspect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"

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
	// Changes are the latest that the cluster has Events for, unless ChangesUnread says why those are not known.
	Changes       []Change `json:"changes,omitempty"`
	ChangesUnread string   `json:"changesUnread,omitempty"`
	Next          []string `json:"next"`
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
	// Expected is what the answer should have. It is nil if the name is not published here.
	Expected []plan.Records `json:"-"`

	// parts are the live sets of Stored, with one owner each.
	parts []record.Set
}

// Waiting returns the askers that would get the name if it came free.
func (e *Explanation) Waiting() []plan.Name {
	return slices.DeleteFunc(slices.Clone(e.Askers), func(n plan.Name) bool {
		return n.Cause != v1alpha1.CauseNameTaken && n.Cause != v1alpha1.CauseNameReserved
	})
}

// Question is what Explain is asked.
type Question struct {
	Name record.Name
	// Namespace is set if the world has only that one's objects.
	Namespace string
	// Server is empty for the zone's own. If Client is valid, the server is asked on its behalf.
	Server string
	Client netip.Addr
}

// Explain follows a name through the verdicts in a world, the backends, a DNS server and the
// Events. What cannot be read of the last three is part of the explanation.
func Explain(ctx context.Context, c plan.Cluster, world *plan.World, settings plan.Settings, q Question) (*Explanation, error) {
	result, err := Reported(ctx, world, q.Namespace, settings)
	if err != nil {
		return nil, err
	}
	return ExplainReported(ctx, c, world, settings, result, q)
}

// ExplainReported is Explain for a caller that has the reported verdicts on the name already.
// The world is read only if nothing asks for the name.
func ExplainReported(ctx context.Context, c plan.Cluster, world *plan.World, settings plan.Settings, result *plan.Result, q Question) (_ *Explanation, err error) {
	e := &Explanation{Name: q.Name, Namespace: q.Namespace}
	for _, n := range result.Names {
		if n.Name == q.Name {
			e.Askers = append(e.Askers, n)
		}
		if n.Name == q.Name && n.Message != "" {
			e.advise("%s: %s", n.ID(), n.Message)
		} else if n.Name == q.Name && len(n.Dangling) > 0 {
			e.advise("%s: %s", n.ID(), strings.Join(n.Dangling, ". "))
		}
	}
	unselected := slices.DeleteFunc(slices.Clone(result.Unselected), func(u plan.Unselected) bool {
		return u.Name != q.Name || q.Namespace != "" && u.Object.Namespace != q.Namespace
	})
	deciding := result.ZonesOf(q.Name)
	zones := slices.DeleteFunc(slices.Clone(result.Zones), func(z zoneset.Zone) bool { return !slices.Contains(deciding, z.Name) })
	snapshots := plan.Snapshots{}
	defer func() { err = errors.Join(err, snapshots.Close()) }()
	for _, z := range zones {
		in, published := follow(ctx, c, e, result, z, snapshots, q)
		in.Expected = published
		for _, u := range unselected {
			if u.Zone == z.Name {
				in.Rules = append(in.Rules, fmt.Sprintf("spec.%s leaves out %s", u.By, u.Object))
			}
		}
		if e.Zones = append(e.Zones, in); published != nil {
			e.adviseOnPublished(z, in, published, len(zones))
		}
	}
	e.Changes, e.ChangesUnread = lastChanges(ctx, c, q.Name, q.Namespace)

	switch {
	case len(e.Zones) == 0:
		e.adviseOnNoZone(result.Zones)
	case len(e.Askers) == 0 && len(unselected) > 0:
		for _, u := range unselected {
			e.advise("%s. Change the object, or have an admin widen the selection", u)
		}
	case len(e.Askers) == 0:
		err = e.adviseOnUnasked(ctx, plan.Simulation{Settings: settings, World: world, Snapshots: snapshots}, zones)
	case len(e.Next) == 0 && slices.ContainsFunc(e.Zones, func(z NameInZone) bool { return z.Answer.Server == "" }):
		e.advise("The name is published. Give --server to see what is answered")
	case len(e.Next) == 0:
		e.advise("Nothing: the name is published, and answers. If a client disagrees, check the zone's delegation, and wait for caches to expire")
	}
	return e, err
}

// follow returns how the name stands in a zone, and the records that are reported as published
// there. It adds the zone to the snapshots, if it can be read.
func follow(ctx context.Context, c plan.Cluster, e *Explanation, result *plan.Result, z zoneset.Zone, snapshots plan.Snapshots, q Question) (NameInZone, []plan.Records) {
	in := NameInZone{Name: z.Name, Domain: z.Domain, View: z.View, State: e.adviseOnZone(z)}
	server, client := q.Server, q.Client
	granted := FromGrants(z)
	var published []plan.Records
	for _, n := range e.Askers {
		if i := result.Rule(z, n); i >= 0 && granted {
			in.Rules = append(in.Rules, fmt.Sprintf("the grant of %v admits %s", z.Object.Spec.Allow[i].Subdomains, n.ID()))
		} else if i >= 0 {
			in.Rules = append(in.Rules, fmt.Sprintf("spec.allow[%d] admits %s", i, n.ID()))
		}
		if n.Outcome == v1alpha1.Published && slices.Contains(n.Zones, z.Name) && in.Holder == "" {
			in.Holder, published = n.ID().String(), n.RecordsIn(z.Name)
		}
	}

	if records := answered(e.Targets(z.Name)); records != nil && published != nil {
		published = records
	}
	e.adviseOnTargets(z)
	e.adviseOnReservation(z)

	var sets []record.Set
	if granted {
		in.Unread = "not read, since you cannot see the DNSZone"
	} else {
		read, err := c.Read(ctx, []zoneset.Zone{z}, nil)
		maps.Copy(snapshots, read)
		if sets = read[z.Name].Sets; err != nil {
			in.Unread = err.Error()
		}
	}
	for _, s := range record.Sort(sets) {
		if s.Name != e.Name {
			continue
		}
		in.Stored = append(in.Stored, plan.Show(s))
		for _, part := range record.Split([]record.Set{s}) {
			if part.Live() {
				in.parts = append(in.parts, part)
			}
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
	return in, published
}
