package source_test

import (
	"fmt"
	"testing"

	"github.com/zonesmith/zonesmith/internal/core/source"
)

func TestAliasChoices(t *testing.T) {
	item := func(typ, alias string) string {
		return fmt.Sprintf(`{dnsName: a.test, recordType: %s, targets: [lb.net], providerSpecific: [{name: alias, value: %q}]}`, typ, alias)
	}
	endpoint := func(annotations, items string) string {
		return `DNSEndpoint e {annotations: {` + annotations + `}, spec: {endpoints: [` + items + `]}}`
	}
	service := func(alias string) string {
		return fmt.Sprintf(`Service s {annotations: {ed/hostname: a.test, ed/target: lb.net, ed/alias: %q, ed/aws-evaluate-target-health: "false"}}`, alias)
	}
	for object, want := range map[string]string{
		endpoint("", item("CNAME", "true")):                     "alias=true mode=",
		endpoint("", item("CNAME", "A")):                        "alias=true mode=A",
		endpoint("", item("A", "A")):                            "alias=true mode=A",
		endpoint("", item("AAAA", "aaaa")):                      "alias=true mode=AAAA",
		endpoint("", item("A", "A")+", "+item("AAAA", "AAAA")):  "alias=true mode=",
		endpoint("", item("CNAME", "false")):                    "alias=false mode=false",
		endpoint(`ed/alias: "true"`, item("CNAME", "false")):    "alias=false mode=false",
		endpoint(`ed/alias: "AAAA"`, item("CNAME", "nonsense")): "alias=true mode=AAAA",
		service("A"):     "alias=true mode=A",
		service("false"): "alias=false mode=",
	} {
		c := claimOf(t, inventoryOf(t, source.Options{}, object), object)
		if len(c.Requests) != 1 || len(c.Requests[0].Sets) != 1 || len(c.Warnings) > 0 {
			t.Fatalf("%s gives %+v, want one set", object, c)
		}
		set := c.Requests[0].Sets[0]
		if got := fmt.Sprintf("alias=%t mode=%s", set.Alias, set.Settings.Get().AliasMode); got != want {
			t.Errorf("%s gives %s, want %s", object, got, want)
		}
	}
}
