package migrate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/source"
)

// template gives each zone the parts of --fqdn-template that can make a name in it.
func (t *translation) template() {
	texts := t.list("fqdn-template", "")
	if texts == nil {
		return
	}
	whole := strings.Join(texts, ",")
	if _, err := source.ParseReading(&v1alpha1.DNSZone{Spec: v1alpha1.DNSZoneSpec{NameTemplate: whole}}, ""); err != nil {
		t.report("fqdn-template", Unsupported, err.Error())
		return
	}
	t.report("fqdn-template", Translated, "spec.nameTemplate")
	combine := t.on("combine-fqdn-annotation", "spec.combineNameTemplate")
	for i := range t.Zones {
		spec := &t.Zones[i].Spec
		parts := []string{whole}
		if strings.Count(whole, "{{") == strings.Count(whole, "{{.")+strings.Count(whole, "{{ .") {
			// If the template has only fields, every comma separates two names.
			parts = slices.DeleteFunc(strings.Split(whole, ","), func(part string) bool {
				part = strings.ToLower(strings.TrimSuffix(strings.TrimSpace(part), "."))
				return !strings.HasSuffix(part, "}}") && !strings.HasSuffix(part, "."+spec.Domain)
			})
		}
		if len(parts) > 0 {
			spec.NameTemplate, spec.CombineNameTemplate = t.exceptUntemplated(strings.Join(parts, ",")), combine
		}
	}
}

// untemplated are the sources to which --fqdn-template alone gives no records in ExternalDNS.
var untemplated = []string{"traefik-proxy", "traefik-legacy", "kong-tcpingress", "f5-virtualserver", "f5-transportserver", "ambassador-host"}

func (t *translation) exceptUntemplated(template string) string {
	var tests string
	for _, word := range t.kinds {
		if slices.Contains(untemplated, word) {
			tests += fmt.Sprintf(" (isSource %q)", word)
		}
	}
	if tests == "" {
		return template
	}
	return "{{if not (or" + tests + ")}}" + template + "{{end}}"
}
