package source_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"k8s.io/utils/ptr"

	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/source"
)

func TestSteeringAnnotations(t *testing.T) {
	for annotations, want := range map[string]string{
		``:                             "<nil>",
		`priority: "0"`:                "&{ 0  0 1 false}",
		`priority: " 7 ", weight: "0"`: "&{ 0  7 0 true}",
		`health: HTTP`:                 "&{http 80 / 0 1 false}",
		`health: https, health-port: "8443", health-path: "/a?b=c"`: "&{https 8443 /a?b=c 0 1 false}",
		`priority: "-1"`:                          "<nil> from 0 to 65535",
		`weight: "256"`:                           "<nil> from 0 to 255",
		`health: "true"`:                          "<nil> write endpoints, tcp, http or https",
		`health: tcp`:                             "<nil> give its port",
		`health: http, health-port: web`:          "<nil> from 1 to 65535",
		`health-path: /up`:                        "<nil> it is for a probe",
		`health: http, health-path: "http://a/b"`: "<nil> a path such as",
		`health: http, health-path: "/a\r\nB: c"`: "<nil> a path such as",
		`health: http, health-path: "/?a=\xe9"`:   "<nil> a path such as",
		`health: http, health-path: "/?a#b"`:      "<nil> a path such as",
		`health: http, health-path: "/?a b"`:      "<nil> a path such as",
	} {
		keys := regexp.MustCompile(`(^|, )(\w)`).ReplaceAllString(annotations, "${1}zonesmith.dev/$2")
		c := soleClaim(t, `Service web {annotations: {zonesmith.dev/hostname: a.test, `+keys+`}, spec: {type: LoadBalancer}}`)
		steering, warning, _ := strings.Cut(want, "<nil> ")
		if warning != "" {
			steering = "<nil>"
		}
		if fmt.Sprint(c.Steering) != steering || (len(c.Warnings) > 0) != (warning != "") || !strings.Contains(fmt.Sprint(c.Warnings), warning) {
			t.Errorf("%s: got %v with %v, want %s", annotations, c.Steering, c.Warnings, want)
		}
	}
}

func TestARouteNeedsItsBackendsAndItsGateway(t *testing.T) {
	running := func(id, address string, ready bool) []string {
		_, name, _ := strings.Cut(id, "/")
		return []string{
			fmt.Sprintf(`Service %s {status: {loadBalancer: {ingress: [{ip: %q}]}}}`, id, address),
			fmt.Sprintf(`EndpointSlice %s {labels: {kubernetes.io/service-name: %s}, endpoints: [{addresses: [10.0.0.1], conditions: {ready: %t}}]}`, id, name, ready),
		}
	}
	objects := slices.Concat(
		[]string{gateway(1, "", http("")), gateway(2, "", http(""))}, running("edge/one", "192.0.2.1", true), running("edge/two", "192.0.2.2", true),
		running("shop/up", "", true), running("shop/down", "", false), running("other/down", "", false))
	route := func(backends, resolved string) string {
		status := `conditions: [{type: Accepted, status: "True"}, {type: ResolvedRefs, status: "` + resolved + `"}]`
		return fmt.Sprintf(`HTTPRoute r {annotations: {zonesmith.dev/health: endpoints}, spec: {hostnames: [a.test], parentRefs: [{name: gw1}, {name: gw2}], `+
			`rules: [{backendRefs: [%s]}]}, status: {parents: [{parentRef: {name: gw1}, %s}, {parentRef: {name: gw2}, %[2]s}]}}`, backends, status)
	}
	for text, ready := range map[string]bool{
		route(`{name: up}, {name: down}`, "True"):              true,
		route(`{name: down}, {name: missing}`, "True"):         false,
		route(`{name: up, weight: 0}, {name: down}`, "True"):   false,
		route(`{name: down}, {kind: Bucket, name: b}`, "True"): true,
		route(``, "True"): true,
		route(`{namespace: other, name: down}`, "True"):  false,
		route(`{namespace: other, name: down}`, "False"): true,
	} {
		if got := claimOf(t, inventoryOf(t, source.Options{}, append(objects, text)...), text).Requests[0].Unready; (got == nil) != ready {
			t.Errorf("%s: got %+v", text, got)
		}
	}

	inventory := inventoryOf(t, source.Options{}, append(objects, route(`{name: up}`, "True"))...)
	for _, step := range []struct{ edit, want string }{
		{running("edge/two", "", false)[1], "[192.0.2.2]"},
		{running("edge/two", "192.0.2.9", false)[0], "[]"},
		{running("edge/three", "192.0.2.2", false)[0], "[192.0.2.2]"},
	} {
		updates := inventory.Set(decode(t, step.edit))
		if got := fmt.Sprint(ptr.Deref(updates[len(updates)-1].Requests[0].Unready, claim.Unready{}).Targets.Items()); got != step.want {
			t.Errorf("after %s the unready targets are %s, want %s", step.edit, got, step.want)
		}
	}
}

func TestAnIngressRuleWithNoPathsIsJudgedByTheDefaultBackend(t *testing.T) {
	const ingress = `Ingress web {annotations: {zs/health: endpoints}, status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}, spec: {` +
		`defaultBackend: {service: {name: missing}}, rules: [{host: a.test}, {host: b.test, http: {paths: [{backend: {service: {name: db}}}]}}]}}`
	c := claimOf(t, inventoryOf(t, source.Options{}, ingress, `Service db {}`, slice("s", "", `{addresses: [10.0.0.1]}`)), ingress)
	if a, b := c.Requests[0].Unready, c.Requests[1].Unready; a == nil || b != nil {
		t.Errorf("a.test is unready for %v and b.test for %v, want only the first", a, b)
	}
}
