package source_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/zonesmith/zonesmith/internal/core/source"
)

const unnamed = `Service web {labels: {app: My_Shop}, spec: {type: LoadBalancer}, status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}}`

func TestTemplates(t *testing.T) {
	const failed = "warning InvalidTemplate"
	run(t, []example{
		{rule: "several names", object: unnamed, template: "{{.Name}}.{{.Namespace}}.test, {{.Kind}}.test.", want: "web.shop.test A 192.0.2.1; service.test A 192.0.2.1"},
		{rule: "functions", object: unnamed, template: `{{.Labels.app | replace "_" "-" | toLower}}.test`, want: "my-shop.test A 192.0.2.1"},
		{rule: "or none", object: unnamed, template: `{{if hasKey .Labels "dns"}}{{.Name}}.test{{end}}`},
		{rule: "only for those that ask for nothing", object: db("", "type: LoadBalancer"), template: "x.test", want: "db.test A 192.0.2.1"},
		{rule: "and do not opt out", object: `Service web {annotations: {zs/skip: ""}, spec: {type: LoadBalancer}}`, template: "x.test"},
		{rule: "never a cluster IP", object: `Service web {spec: {clusterIP: 10.96.0.1}}`, template: "x.test"},
		{rule: "a missing label", object: unnamed, template: "{{.Labels.team}}.test", want: failed},
		{rule: "outside its zone", object: unnamed, template: "{{.Name}}.example.com", want: failed},
		{rule: "an error", object: unnamed, template: "{{slice .Name 0 9}}.test", want: failed},
		{rule: "of which it takes its own", object: unnamed, template: `{{.Name}}.example.com,{{if eq .Labels.app "My_Shop"}}{{.Name}}.Test{{end}}`, want: "web.test A 192.0.2.1"},
		{rule: "the whole metadata", object: unnamed, template: `{{.ObjectMeta.Name}}.{{.Spec.Type | toLower}}.test`, want: "web.loadbalancer.test A 192.0.2.1"},
		{rule: "a loop", object: unnamed, template: `{{range .Status.LoadBalancer.Ingress}}{{if isIPv4 .IP}}{{printf "%s-%s" $.Name (replace "." "-" .IP)}}.test,{{end}}{{end}}`,
			want: "web-192-0-2-1.test A 192.0.2.1"},
		{rule: "by source", object: unnamed, template: `{{if isSource "ingress"}}ing{{else if isSource "service"}}svc{{end}}.test`, want: "svc.test A 192.0.2.1"},
		{rule: "a loop that does not end", object: unnamed, template: `{{if .Name}}{{range 1000000000}}{{end}}{{end}}`, want: failed},
		{rule: "a format that explodes", object: unnamed, template: `{{len (printf "%0999999d" 1)}}.test`, want: failed},
		{rule: "a text that explodes", object: unnamed, template: `{{.Name` + strings.Repeat(` | replace "" "0123456789"`, 30) + `}}`, want: failed},
	})
}

func TestTemplatesOfUnboundedCostAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		`{{define "a"}}{{template "a"}}{{end}}{{template "a"}}`:  "template",
		`{{with $x := (len (print .Name .Name))}}{{$x}}{{end}}`:  "print",
		`{{range 1000000000}}{{range 1000000000}}{{end}}{{end}}`: "range takes more than 1000 turns",
		`{{.Spec.Replicas}}`: "no field .Spec.Replicas",
		`{{.Name`:            "unclosed",
	} {
		if _, err := parseTemplate("zone", "", text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: the error is %v, want one about %s", text, err, want)
		}
	}
}

func TestATemplateNamesOnlyInItsView(t *testing.T) {
	inner, _ := parseTemplate("inner", "inner", "both.test, inner.test")
	outer, _ := parseTemplate("outer", "", "both.test")
	inventory := inventoryOf(t, source.Options{}, unnamed)
	inventory.SetReadings([]*source.Reading{inner, outer})
	var got []string
	for _, r := range claimOf(t, inventory, unnamed).Requests {
		got = append(got, fmt.Sprint(r.Name, r.Views))
	}
	if want := "both.test[inner default] inner.test[inner]"; strings.Join(got, " ") != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
