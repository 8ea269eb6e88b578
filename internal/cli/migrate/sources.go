package migrate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/zonesmith/zonesmith/internal/core/source"
)

const (
	// ownKind is read beside those of ExternalDNS.
	ownKind            = "dnsname"
	istioNamespaceFlag = "istio-gateway-namespace"
)

// sources finds the words of --sources.
func (t *translation) sources() {
	known := source.Kinds()
	for _, word := range t.list("source", "") {
		flag := fmt.Sprintf("source=%.64s", word)
		i := slices.IndexFunc(known, func(k source.Kind) bool { return k.ExternalDNSFlag == word })
		switch {
		case word == "empty":
			t.report(flag, Unneeded, "it has no names")
		case word == "unstructured":
			t.report(flag, Unsupported, "write a DNSSource for each kind; until then its records stay as they are")
		case i < 0 || word == "crd" && !t.readsDNSEndpoints():
			t.report(flag, Unsupported, "its records stay as they are, and are never swept or updated")
		case word == "traefik-proxy":
			t.kinds = union(t.kinds, t.traefikKinds())
		default:
			t.kinds = union(t.kinds, []string{known[i].Flag})
		}
	}
	switch {
	case t.flags.values["source"] == nil:
		t.missing("ExternalDNS's --source is not among the flags or variables, so only DNSNames would be read; give it after --")
	case len(t.kinds) == 0:
		t.step("Zonesmith reads none of ExternalDNS's sources, so it would keep no record up to date. Write a DNSSource for their kinds")
	default:
		t.report("source", Translated, "--sources")
	}
	if slices.Contains(t.kinds, "service") {
		// ExternalDNS names a headless Service's endpoints after their Pods.
		t.Args = append(t.Args, "--read-pods")
	}
	if slices.ContainsFunc(t.kinds, isIstio) {
		t.istio()
	}
}

func isIstio(word string) bool { return strings.HasPrefix(word, "istio-") }

// isRoute is true of the Gateway API's kinds.
func isRoute(word string) bool {
	return strings.HasSuffix(word, "route") && !strings.Contains(word, "-")
}

func usesGateways(word string) bool { return isIstio(word) || isRoute(word) }

func (t *translation) readsDNSEndpoints() bool {
	reads := true
	for flag, standard := range map[string]string{"crd-source-apiversion": "externaldns.k8s.io/v1alpha1", "crd-source-kind": "DNSEndpoint"} {
		if text := t.text(flag, ""); text == standard {
			t.report(flag, Unneeded, "it is the default")
		} else if text != "" {
			t.report(flag, Unsupported, "only ExternalDNS's own DNSEndpoints are read; write a DNSSource for another kind")
			reads = false
		}
	}
	return reads
}

func (t *translation) traefikKinds() (kinds []string) {
	if !t.on("traefik-disable-new", "--sources") {
		kinds = append(kinds, "traefik-proxy")
	}
	if disabled := t.on("traefik-disable-legacy", "--sources"); t.on("traefik-enable-legacy", "--sources") || t.in.olderThan(19) && !disabled {
		kinds = append(kinds, "traefik-legacy")
	}
	return kinds
}

// istio differs from ExternalDNS, which lets any Service that it watches give a Gateway its addresses.
func (t *translation) istio() {
	if namespace := t.text("namespace", ""); namespace != "" {
		t.Args = append(t.Args, "--"+istioNamespaceFlag+"="+namespace)
	} else if t.config.ListZones == nil {
		t.step("Istio's Gateways get their addresses only from Services in istio-system. If yours are elsewhere, add --%s; --live finds them", istioNamespaceFlag)
	}
}

// objectFlags change what objects ask for, and no zone has a field for them.
var objectFlags = []string{"publish-host-ip", "always-publish-not-ready-addresses", "expose-internal-ipv6", "openshift-router-name"}

// options passes on the flags that `zonesmith run` has too.
func (t *translation) options() {
	texts := []string{"log-format", "metrics-address", "openshift-router-name"}
	switches := []string{"publish-host-ip", "always-publish-not-ready-addresses", "expose-internal-ipv6"}
	if !t.several {
		texts = slices.Insert(texts, 0,
			"namespace", "label-filter", "annotation-filter", "ingress-class", "service-type-filter", "gateway-name", "gateway-namespace", "gateway-label-filter")
		switches = slices.Concat([]string{"publish-internal-services"}, switches, []string{"dry-run"})
	}
	for _, flag := range texts {
		for _, value := range t.list(flag, "the same flag") {
			t.Args = append(t.Args, "--"+flag+"="+value)
		}
	}
	for _, flag := range switches {
		if t.on(flag, "the same flag") {
			t.Args = append(t.Args, "--"+flag)
		}
	}
	if level := t.text("log-level", "the same flag"); level != "" {
		nearest := map[string]string{"trace": "debug", "warning": "warn", "fatal": "error", "panic": "error"}
		t.Args = append(t.Args, "--log-level="+cmp.Or(nearest[level], level))
	}
}
