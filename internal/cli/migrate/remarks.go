package migrate

import (
	"path"
	"strings"
)

// onByDefault are the unsupported flags that ExternalDNS has on by default, so that turning
// one off is what cannot be translated.
var onByDefault = []string{"aws-evaluate-target-health", "exclude-unschedulable"}

// remarks are about the flags that have no counterpart. The first that has a
// matching pattern counts.
var remarks = []struct {
	patterns string
	fate     Fate
	detail   string
}{
	{"interval events min-event-sync-interval listen-endpoint-events", Unneeded, "changes are published as they happen; --resync says how often zones are read again"},
	{"txt-cache-interval provider-cache-time *-zones-cache-duration", Unneeded, "a zone is read once, and then at each --resync"},
	{"batch-change-* *-batch-change-* *-api-retries *-maxretries-count *-per-page", Unneeded, "batches, pages and retries follow the backend's limits"},
	{"events-emit", Unneeded, "each change of verdict gives an Event"},
	{"rfc2136-axfr rfc2136-tsig-axfr", Unneeded, "the zone is always read by transfer"},
	{"txt-new-format-only", Unneeded, "markers are written in the new form, and read in all"},
	{"gateway-listener-sets", Unneeded, "ListenerSets are always followed"},
	{"aws-zone-type aws-zone-tags aws-zone-match-parent google-zone-visibility zone-name-filter zone-id-filter", Unneeded, "a DNSZone names its one zone; check that each is there, and give others with --zone"},
	{"kube-api-* request-timeout", Unneeded, "the API server's own fairness is the limit"},

	{"exclude-domains regex-domain-*", Unsupported, "names that it kept out would be published; list the others in allow[].subdomains"},
	{"target-net-filter exclude-target-net", Unsupported, "all targets are published; allow[].targetCIDRs refuses a name that has one outside, and does not drop it"},
	{"annotation-prefix", Unsupported, "only zonesmith.dev/ and ExternalDNS's own prefixes are read; under Sync, names asked for under another are deleted"},
	{"default-targets force-default-targets", Unsupported, "put the target annotation on the objects"},
	{"combine-fqdn-annotation", Unsupported, "nameTemplate names only the objects that ask for no name"},
	{"ignore-hostname-annotation", Unsupported, "the annotation is always read; remove it, or narrow --annotation-filter"},
	{"ignore-ingress-*-spec", Unsupported, "an Ingress's rules and TLS hosts both count, unless its ingress-hostname-source annotation says otherwise"},
	{"once", Unsupported, "Zonesmith keeps running; for one look, use `zonesmith plan --live`"},
	{"kubeconfig server", Unsupported, "give `zonesmith run` a --kubeconfig of its own"},
	{"aws-profile", Unsupported, "give the zone a roleARN or a credentialsSecretRef"},
	{"aws-evaluate-target-health", Unsupported, "it is on, unless an object's aws-evaluate-target-health annotation says otherwise"},
	{"azure-user-assigned-identity-client-id", Unsupported, "put it in the azure.json, as userAssignedIdentityID"},
	{"rfc2136-gss-tsig rfc2136-kerberos-*", Unsupported, "Zonesmith does not support GSS-TSIG (Kerberos); use a TSIG key"},
	{"rfc2136-load-balancing-strategy", Unsupported, "servers are tried in order"},
	{"*-skip-tls-verify", Unsupported, "certificates are always checked; put the CA in the Secret of tls.secretRef"},
}

func remark(flag string) (Fate, string) {
	for _, r := range remarks {
		for pattern := range strings.FieldsSeq(r.patterns) {
			if matched, _ := path.Match(pattern, flag); matched {
				return r.fate, r.detail
			}
		}
	}
	return Unsupported, "Zonesmith has nothing like it for this provider"
}
