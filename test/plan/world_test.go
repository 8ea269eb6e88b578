package plan

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"
)

const ownerID = "us"

// A world has so few of these that its objects often want the same name, or the same target.
var (
	teams     = []string{"a", "b", "c"}
	hosts     = []string{"www", "api", "db", "mail", "shop", "x.shop", "y.shop", "*.shop", "_sip._tcp.www", "_dmarc.mail"}
	addresses = []string{"192.0.2.1", "192.0.2.2", "192.0.2.3", "192.0.2.4", "203.0.113.1"}
	kinds     = []string{"Service", "Service", "Ingress", "DNSName"}
)

// fields is a part of a manifest.
type fields = map[string]any

// manifest is a whole object, with the status that the cluster would give it.
type manifest fields

func (m manifest) metadata() fields { return m["metadata"].(fields) }

func (m manifest) String() string {
	text, err := yaml.Marshal(m)
	if err != nil {
		panic(err) // It holds only maps, lists and scalars.
	}
	return "---\n" + string(text)
}

// world makes up the manifests of one zone and its users.
type world struct {
	random *rand.Rand
	// name is the DNSZone's, and begins those of the namespaces.
	name   string
	domain string
	// bind is the address of the zone's server, or empty for a built-in zone.
	bind    string
	zone    manifest
	objects map[objectKey]manifest
}

type objectKey struct{ kind, namespace, name string }

func (k objectKey) String() string { return k.kind + " " + k.namespace + "/" + k.name }

func worldName(seed uint64) string { return fmt.Sprint("w", seed) }
func domainOf(zone string) string  { return zone + ".example" }

func newWorld(seed uint64, bind string) *world {
	w := &world{random: rand.New(rand.NewPCG(seed, 0)), name: worldName(seed), objects: map[objectKey]manifest{}}
	w.domain = domainOf(w.name)
	if w.chance(70) {
		w.bind = bind
	}
	return w
}

func (w *world) chance(percent int) bool { return w.random.IntN(100) < percent }

func pick[T any](w *world, from ...T) T { return from[w.random.IntN(len(from))] }

func (w *world) anyNamespace() string { return w.name + "-" + pick(w, teams...) }

func (w *world) anyKey() objectKey {
	return objectKey{pick(w, kinds...), w.anyNamespace(), pick(w, "one", "two", "three")}
}

// existing returns one of the world's objects, or any key if it has none.
func (w *world) existing() objectKey {
	if len(w.objects) == 0 {
		return w.anyKey()
	}
	return pick(w, slices.SortedFunc(maps.Keys(w.objects), func(a, b objectKey) int { return strings.Compare(a.String(), b.String()) })...)
}

func (w *world) newNamespace(name string) manifest {
	return manifest{"apiVersion": "v1", "kind": "Namespace", "metadata": fields{
		"name": name, "labels": fields{"tier": w.name + pick(w, "-public", "-public", "-private")},
	}}
}

// newZone returns another version of the world's zone.
func (w *world) newZone() manifest {
	rules := []fields{}
	for _, team := range teams {
		if w.chance(90) {
			rules = append(rules, w.newRule(w.name+"-"+team))
		}
	}
	spec := fields{
		"domain":        w.domain,
		"allow":         rules,
		"defaultTTL":    pick(w, 300, 300, 300, 30),
		"policy":        pick(w, "Sync", "Sync", "Sync", "UpsertOnly"),
		"merge":         pick(w, "OptIn", "OptIn", "OptIn", "Always"),
		"reserveFor":    pick(w, "10m", "10m", "0s"),
		"deletionBrake": pick(w, fields{"names": 0, "percent": 0}, fields{"names": 1, "percent": 30}, fields{"names": 10, "percent": 30}),
	}
	if w.bind != "" {
		spec["backend"] = fields{"rfc2136": fields{"servers": []string{w.bind}, "tsig": fields{"keyName": "zonesmith", "secretRef": fields{"name": "tsig"}}}}
		spec["markers"] = fields{"previousOwnerIDs": []string{"previous"}}
	}
	w.zone = manifest{"apiVersion": "zonesmith.dev/v1alpha1", "kind": "DNSZone", "metadata": fields{"name": w.name}, "spec": spec}
	return w.zone
}

func (w *world) newRule(namespace string) fields {
	rule := fields{"namespaces": []string{namespace}, "wildcards": w.chance(70)}
	if w.chance(25) {
		delete(rule, "namespaces")
		rule["namespaceSelector"] = fields{"matchLabels": fields{"tier": w.name + "-public"}}
	}
	if w.chance(75) {
		rule["recordTypes"] = []string{"A", "AAAA", "CNAME", "MX", "SRV", "TXT"}
	}
	if w.chance(10) {
		rule["subdomains"] = []string{"shop." + w.domain}
	}
	if w.chance(15) {
		rule["targetCIDRs"] = []string{"192.0.2.0/24"}
	}
	if w.chance(15) {
		rule["maxNames"] = 2
	}
	return rule
}

// newObject adds an object to the world, or replaces one. It has an address if it must.
func (w *world) newObject(key objectKey, mustHaveAddress bool) manifest {
	// Only a DNSName asks for underscore names.
	choices := hosts
	if key.kind != "DNSName" {
		choices = slices.DeleteFunc(slices.Clone(hosts), isUnderscoreName)
	}
	names := []string{pick(w, choices...) + "." + w.domain}
	if w.chance(30) {
		names = append(names, pick(w, choices...)+"."+w.domain)
	}
	annotations := fields{}
	if w.chance(35) {
		annotations["zonesmith.dev/shared"] = "true"
	}
	if w.chance(15) {
		annotations["zonesmith.dev/shared-with"] = w.anyNamespace()
	}
	if w.chance(15) {
		annotations["zonesmith.dev/ttl"] = "60"
	}
	m := manifest{"kind": key.kind, "metadata": fields{"namespace": key.namespace, "name": key.name, "annotations": annotations}}
	w.objects[key] = m

	switch key.kind {
	case "DNSName":
		m["apiVersion"], m["spec"] = "zonesmith.dev/v1alpha1", fields{"hostnames": names, "records": w.newRecords(names)}
		return m
	case "Service":
		m["apiVersion"], m["spec"] = "v1", fields{"type": "LoadBalancer", "allocateLoadBalancerNodePorts": false, "ports": []fields{{"port": 80}}}
	case "Ingress":
		m["apiVersion"], m["spec"] = "networking.k8s.io/v1", fields{"defaultBackend": fields{"service": fields{"name": "web", "port": fields{"number": 80}}}}
	}
	// Names under our key are admitted all or nothing, and those under ExternalDNS's one by one.
	annotations[pick(w, "zonesmith.dev/hostname", "external-dns.alpha.kubernetes.io/hostname")] = strings.Join(names, ",")
	address := fields{"ip": pick(w, addresses...)}
	balancer := pick(w, []fields{address}, []fields{address}, []fields{address}, []fields{address, {"ip": "2001:db8::1"}}, []fields{{"hostname": "lb.example.net"}}, nil)
	if mustHaveAddress {
		annotations["zonesmith.dev/target"] = pick(w, pick(w, addresses...), pick(w, addresses...), "lb.example.net")
	} else {
		m["status"] = fields{"loadBalancer": fields{"ingress": balancer}}
	}
	return m
}

func isUnderscoreName(name string) bool { return strings.HasPrefix(name, "_") }

func (w *world) newRecords(names []string) []fields {
	records := func(recordType, value string) fields { return fields{"type": recordType, "values": []string{value}} }
	a, text, mx := records("A", pick(w, addresses...)), records("TXT", pick(w, "red", "blue")), records("MX", "10 mx.example.net")
	choices := [][]fields{{text}, {records("CNAME", "lb.example.net")}, {records("SRV", "0 5 5060 sip.example.net")}}
	// BIND refuses A and MX at an underscore name. That is the server's own setting, which plan cannot know.
	if !slices.ContainsFunc(names, isUnderscoreName) {
		choices = append(choices, []fields{a}, []fields{a, text}, []fields{mx, text})
	}
	return pick(w, choices...)
}

// inheritedRecords returns updates that add what the zone holds before our first leader: records
// that were made by hand, by other clusters, and by an earlier cluster for holders that may be absent.
func (w *world) inheritedRecords() (updates []string) {
	for _, host := range []string{"www", "api", "db", "mail", "shop", "x.shop", "old1", "old2", "old3"} {
		holder := w.existing()
		if w.chance(50) {
			holder = w.anyKey()
		}
		kind := pick(w, strings.ToLower(holder.kind), strings.ToLower(holder.kind), strings.ToLower(holder.kind), "pod") // Pods are not watched.
		switch owner := pick(w, ownerID, ownerID, ownerID, "previous", "other", "no marker"); {
		case w.chance(55):
		case owner == "no marker":
			updates = append(updates, fmt.Sprintf("add %s 300 %s", host, pick(w, "A 198.51.100.1", `TXT "by hand"`, "CNAME hand.example.net.", "NS ns.example.net.")))
		default:
			updates = append(updates,
				fmt.Sprintf("add %s 300 A %s", host, pick(w, addresses...)),
				fmt.Sprintf(`add _zs-a.%s 300 TXT "heritage=external-dns,external-dns/owner=%s,external-dns/resource=%s/%s/%s"`, host, owner, kind, holder.namespace, holder.name))
		}
	}
	return updates
}
