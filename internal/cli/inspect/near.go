package inspect

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"github.com/zonesmith/zonesmith/internal/builtin/config"

	"github.com/miekg/dns"
	corev1 "k8s.io/api/core/v1"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/builtin/locator"
	"github.com/zonesmith/zonesmith/internal/cli/plan"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/nameserver/near"
)

// describeNear says who gets what of a name's sets, or of those that its CNAMEs or its
// wildcard lead to, in a zone with near answers.
func describeNear(sets []record.Set, name record.Name) (lines []string) {
	if sets = answering(sets, name); len(sets) == 0 {
		return nil
	}
	for _, s := range sets {
		if !s.Spread() {
			continue
		}
		parts := map[string][]string{}
		for _, t := range s.Targets {
			parts[t.AvailabilityZone] = append(parts[t.AvailabilityZone], t.Value)
		}
		delete(parts, "")
		for _, availabilityZone := range slices.Sorted(maps.Keys(parts)) {
			lines = append(lines, fmt.Sprintf("clients in %s get %s %s", availabilityZone, s.Type, strings.Join(parts[availabilityZone], ", ")))
		}
	}
	if len(lines) == 0 {
		return []string{"every client gets the same, since the name has no addresses in several availability zones"}
	}
	return append(lines, "other clients get all")
}

// answering returns the sets at the end of a name's chain of CNAMEs within the zone.
func answering(zone []record.Set, name record.Name) []record.Set {
	byName, seen := record.ByName(zone), map[record.Name]bool{}
	exists := func(n record.Name) bool {
		return slices.ContainsFunc(zone, func(s record.Set) bool { return s.Name.Within(n) })
	}
	for !seen[name] {
		seen[name] = true
		sets := byName[name]
		for encloser := name; encloser != "" && !exists(encloser); {
			encloser = encloser.Parent()
			sets = byName["*."+encloser]
		}
		if len(sets) == 0 || sets[0].Type != record.CNAME || !sets[0].Live() {
			return sets
		}
		name = record.StoredName(sets[0].Targets[0].Value)
	}
	return nil
}

// describeClient says which availability zone the name server finds a client in, and by what.
func describeClient(ctx context.Context, c plan.Cluster, spec *v1alpha1.NearAnswers, client netip.Addr) string {
	var list corev1.NodeList
	if err := c.Client.List(ctx, &list); err != nil {
		return fmt.Sprintf("cannot tell where %s is without the Nodes: %v", client, err)
	}
	nodes := locator.Nodes{}
	for i := range list.Items {
		nodes.Set(&list.Items[i])
	}
	own, _ := config.ParseRanges(spec) // The zone's status has the fault.
	around := slices.DeleteFunc(slices.Concat(own, nodes.Ranges()), func(r near.Range) bool { return !r.Prefix.Contains(client) })
	if len(around) == 0 {
		return fmt.Sprintf("%s is in no known availability zone; an admin can add it to nearAnswers.ranges", client)
	}
	narrowest := slices.MaxFunc(around, func(a, b near.Range) int { return cmp.Compare(a.Prefix.Bits(), b.Prefix.Bits()) })
	origin := "nearAnswers.ranges"
	if i := slices.IndexFunc(list.Items, func(n corev1.Node) bool { return slices.Contains(nodes[n.Name], narrowest) }); i >= 0 && !slices.Contains(own, narrowest) {
		origin = "Node " + list.Items[i].Name
	}
	return fmt.Sprintf("%s is in %s, by %s of %s", client, narrowest.AvailabilityZone, narrowest.Prefix, origin)
}

// setClientSubnet makes a question one on behalf of a client, if one is given.
func setClientSubnet(question *dns.Msg, client netip.Addr) {
	if !client.IsValid() {
		return
	}
	subnet := &dns.EDNS0_SUBNET{Family: 1, SourceNetmask: uint8(client.BitLen()), Address: client.AsSlice()}
	if client.Is6() {
		subnet.Family = 2
	}
	question.SetEdns0(dns.MinMsgSize, false).IsEdns0().Option = []dns.EDNS0{subnet}
}
