package source

import (
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// The parts of an Istio Gateway are its hosts. A VirtualService reads those that could serve its names.

// hostOfNamespace is the key of a part. The namespace is "*" for all.
func hostOfNamespace(namespace, host string) string { return namespace + "/" + host }

func istioHosts(gateway Object) sets.Set[string] {
	keys := sets.New[string]()
	for _, server := range gateway.(*istioGateway).Spec.Servers {
		for _, text := range server.Hosts {
			namespace, host := istioHost(text)
			if namespace == "." {
				namespace = gateway.GetNamespace()
			}
			keys.Insert(hostOfNamespace(namespace, strings.TrimSuffix(strings.ToLower(host), ".")))
		}
	}
	return keys
}

func changedIstioHosts(before, after Object) []string {
	return istioHosts(before).SymmetricDifference(istioHosts(after)).UnsortedList()
}

// hasIstioHost takes a Gateway that exists.
func (b *builder) hasIstioHost(gateway record.Object, key string) bool {
	b.readsPart(gateway, key)
	v := b.inventory
	it := v.stores[KindIstioGateway].items[gateway]
	if v.istioHosts[it] == nil {
		v.istioHosts[it] = istioHosts(it.object)
	}
	return v.istioHosts[it].Has(key)
}
