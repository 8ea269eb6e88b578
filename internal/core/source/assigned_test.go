package source_test

import (
	"testing"

	"github.com/zonesmith/zonesmith/internal/core/source"
)

func TestTargetsWrittenOnAnotherObjectCanDangle(t *testing.T) {
	const target = "zs/target: 192.0.2.9"
	web := route("HTTPRoute r", "", "a.test", "{name: gw1}")
	mesh := virtualService("hosts: [a.test], gateways: [gw]", "")
	named := `DNSName n {spec: {hostnames: [a.test], serviceRef: {name: s}}}`
	pooled := slice("s", "", `{addresses: [10.0.0.1], targetRef: {kind: Pod, name: p}}`)
	for rule, test := range map[string]struct {
		objects []string
		literal bool
	}{
		"a Gateway's address":          {[]string{web, gateway(1, "", http(""))}, false},
		"a Gateway's target":           {[]string{web, gateway(1, target, http(""))}, true},
		"an Istio proxy's address":     {[]string{mesh, istioGateway("gw", "a.test", ""), istioProxy}, false},
		"an Istio Gateway's target":    {[]string{mesh, istioGateway("gw", "a.test", "annotations: {"+target+"}")}, true},
		"an Istio proxy's externalIPs": {[]string{mesh, istioGateway("gw", "a.test", ""), `Service istio-system/p {spec: {selector: {istio: ingress}, externalIPs: [192.0.2.9]}}`}, true},
		"a serviceRef's address":       {[]string{named, `Service s {` + balanced + `}`}, false},
		"a serviceRef's externalName":  {[]string{named, `Service s {spec: {type: ExternalName, externalName: b.test}}`}, true},
		"a Pod's address":              {[]string{db("", "clusterIP: None"), pooled, `Pod p {}`}, false},
		"a Pod's target":               {[]string{db("", "clusterIP: None"), pooled, `Pod p {annotations: {` + target + `}}`}, true},
	} {
		c := claimOf(t, inventoryOf(t, source.Options{ReadPods: true}, test.objects...), test.objects[0])
		if len(c.Requests) == 0 || len(c.Requests[0].Sets) == 0 || c.LiteralTargets != test.literal {
			t.Errorf("%s: the claim is %+v, want records, and LiteralTargets %t", rule, c, test.literal)
		}
	}
}

func TestAClaimCarriesTheAddressesThatItsNamesFollow(t *testing.T) {
	const asks = "external-dns.alpha.kubernetes.io/record-type: ptr"
	named := func(annotations string) string {
		return `DNSName n {annotations: {` + annotations + `}, spec: {hostnames: [a.test], serviceRef: {name: s}}}`
	}
	balancer := `Service s {` + balanced + `}`
	for rule, test := range map[string]struct {
		objects []string
		follows bool
	}{
		"a serviceRef":                {[]string{named(asks), balancer}, true},
		"nothing needs them":          {[]string{named(""), balancer}, false},
		"a target annotation":         {[]string{named(asks + ", zs/target: 192.0.2.9"), balancer}, false},
		"another namespace's Service": {[]string{istioGateway("gw", "a.test", "annotations: {"+asks+"}"), istioProxy}, false},
	} {
		c := claimOf(t, inventoryOf(t, source.Options{}, test.objects...), test.objects[0])
		if len(c.Requests) == 0 || len(c.Requests[0].Sets) == 0 || len(c.Followed) > 0 != test.follows {
			t.Errorf("%s: the claim is %+v, want records, and followed addresses %t", rule, c, test.follows)
		}
	}
}
