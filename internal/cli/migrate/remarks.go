package migrate

import (
	"path"
	"slices"
	"strings"
)

// remarks are about the flags that no step has read. The first that has a matching pattern counts.
var remarks = []struct {
	patterns string
	fate     Fate
	detail   string
}{
	{"interval events min-event-sync-interval listen-endpoint-events", Unneeded, "changes are published as they happen; --resync says how often zones are read again"},
	{"txt-cache-interval provider-cache-time *-zones-cache-duration", Unneeded, "a zone is read once, and then at each --resync"},
	{"batch-change-* *-batch-change-* *-api-retries *-maxretries-count *-per-page", Unneeded, "batches, pages and retries follow the backend's limits"},
	{"webhook-provider-*-timeout webhook-provider-max-body-size", Unneeded, "a call may take a minute, and its reply 64 MiB"},
	{"events-emit", Unneeded, "each change of verdict gives an Event"},
	{"rfc2136-axfr rfc2136-tsig-axfr", Unneeded, "the zone is always read by transfer"},
	{"rfc2136-load-balancing-strategy", Unneeded, "servers are tried in order"},
	{"rfc2136-tsig-*", Unneeded, "updates are not signed with this key"},
	{"txt-new-format-only", Unneeded, "markers are written in the new form, and read in all"},
	{"gateway-listener-sets", Unneeded, "ListenerSets are always followed"},
	{"aws-zone-type aws-zone-tags aws-zone-match-parent google-zone-visibility zone-name-filter zone-id-filter", Unneeded, "a DNSZone names its one zone; check that each is there, and give others with --zone"},
	{"kube-api-* request-timeout", Unneeded, "the API server's own fairness is the limit"},
	{"once", Unneeded, "Zonesmith keeps running; for one look, use `zonesmith plan --live`"},
	{"force-default-targets combine-fqdn-annotation", Unneeded, "it has no effect by itself"},
	{"crd-source-* traefik-* gloo-* connector-* unstructured-* skipper-* gateway-* dynamodb-* crd-registry-* tls-*", Unneeded, "what it is for is not in use, or has a line of its own"},
	{"cloudflare-custom-hostnames-*", Unsupported, "custom hostnames get Cloudflare's defaults"},
	{"cloudflare-region-key cloudflare-record-comment", Unsupported, "there is no default; put the annotation of the same name on the objects"},
	{"kubeconfig server", Differs, "give `zonesmith run` a --kubeconfig of its own"},
	{"azure-user-assigned-identity-client-id", Differs, "put it in the azure.json, as userAssignedIdentityID"},
	{"rfc2136-gss-tsig rfc2136-kerberos-*", Unneeded, "updates are not signed with Kerberos"},
	{"*-skip-tls-verify", Unsupported, "certificates are always checked; put the CA in the Secret of tls.secretRef"},
	{"prefer-alias", Unsupported, "put the annotation alias on the objects"},
	{"target-template fqdn-target-template", Unsupported, "targets have no template; use the annotation target, or a DNSSource"},
	{"pod-source-domain", Unsupported, "give the zone a nameTemplate, and select only Pods"},
	{"compatibility", Unsupported, "those annotations are not read; use the annotation hostname"},
}

// onByDefault has the flags that ExternalDNS has on by default, and what is lost if one is off.
var onByDefault = map[string]string{
	"aws-evaluate-target-health": "it is on, unless an object's aws-evaluate-target-health annotation says otherwise",
	"exclude-unschedulable":      "a cordoned Node always loses its name",
}

// providerPrefixes start the flags of one provider each.
var providerPrefixes = strings.Fields(`akamai alibaba-cloud aws-sd aws azure cloudflare coredns digitalocean exoscale gandi godaddy google
	ibmcloud infoblox inmemory ns1 oci ovh pdns pihole plural rfc2136 tencent-cloud transip ultradns webhook`)

// providerOf returns the provider that a flag is for, or "" if it is for all.
func providerOf(flag string) string {
	if i := slices.IndexFunc(providerPrefixes, func(prefix string) bool { return strings.HasPrefix(flag, prefix+"-") }); i >= 0 {
		return strings.Replace(providerPrefixes[i], "-cloud", "cloud", 1)
	}
	return ""
}

// remark is about a flag that no step has read.
func (t *translation) remark(flag string) (Fate, string) {
	lost, standard := onByDefault[flag]
	provider := t.text("provider", "")
	switch own := providerOf(flag); {
	case own != "" && own != provider && (own != "azure" || !strings.HasPrefix(provider, own)):
		return Unneeded, "it is for another provider"
	case standard && t.flags.off(flag):
		return Unsupported, lost
	case standard:
		return Unneeded, "it is always on"
	}
	fate, detail := Unsupported, "Zonesmith has nothing like it"
	for _, r := range slices.Backward(remarks) {
		for pattern := range strings.FieldsSeq(r.patterns) {
			if matched, _ := path.Match(pattern, flag); matched {
				fate, detail = r.fate, r.detail
			}
		}
	}
	if fate != Unneeded && t.flags.off(flag) {
		return Unneeded, "it is off"
	}
	return fate, detail
}
