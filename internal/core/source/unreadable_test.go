package source_test

import (
	"strings"
	"testing"

	"github.com/zonesmith/zonesmith/internal/core/source"
)

func TestValuesThatGoCannotDecode(t *testing.T) {
	const published, kept = "a.test A 192.0.2.1", "kept Unreadable"
	web, gw := route("HTTPRoute r", "", "a.test", "{name: gw1}"), gateway(1, "", http(""))
	with := func(object, old, more string) string { return strings.Replace(object, old, more+", "+old, 1) }
	run(t, []example{
		{rule: "a route's rules are not read", object: with(web, "hostnames:", "rules: [{filters: [{cors: {maxAge: 31536000000}}]}]"), among: []string{gw}, want: published},
		{rule: "nor is the time of a condition", object: with(web, "type: Accepted", `lastTransitionTime: "2026-01-01t00:00:00z"`), among: []string{gw}, want: published},
		{rule: "nor are a listener's certificates", object: web, among: []string{gateway(1, "", http("tls: 5"))}, want: published},
		{rule: "a route's host names", object: strings.Replace(web, "[a.test]", "a.test", 1), among: []string{gw}, want: kept},
		{rule: "a route's Gateway", object: web, among: []string{gateway(1, "", http("hostname: [5]"))}, want: kept},
		{rule: "a DNSName's TTL", object: `DNSName n {spec: {hostnames: [a.test], ttl: 31536000000}}`, want: kept},
		{rule: "a DNSEndpoint's list", object: `DNSEndpoint e {spec: {endpoints: {dnsName: a.test}}}`, want: kept},
		{rule: "a DNSEndpoint's item", object: `DNSEndpoint e {spec: {endpoints: [a.test]}}`, want: kept},
		{rule: "the name of a DNSEndpoint's item", object: `DNSEndpoint e {spec: {endpoints: [{dnsName: [a.test]}]}}`, want: kept},
		{rule: "an object that opts out", object: `DNSName n {metadata: {annotations: {zs/skip: ""}}, spec: {ttl: 31536000000}}`},
	})
}

func TestAStatusThatCannotBeDecodedIsNotWrittenTo(t *testing.T) {
	for text, want := range map[string]bool{
		`HTTPRoute r {spec: {hostnames: 5}, status: {parents: [{controllerName: other}]}}`: true,
		`HTTPRoute r {status: {parents: [{controllerName: other, parentRef: 5}]}}`:         false,
	} {
		if _, got := source.ConditionSlotOf(decode(t, text)); got != want {
			t.Errorf("%s has a place for a condition: %t", text, got)
		}
	}
}
