package migrate

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
)

// hostedTTL is what ExternalDNS gives a record that asks for none, at most providers.
const hostedTTL = 300

func (t *translation) route53() provider {
	b := v1alpha1.Route53Backend{
		RoleARN:     t.text("aws-assume-role", "route53.roleARN"),
		PreferCNAME: t.on("aws-prefer-cname", "route53.preferCNAME"),
		Region:      t.variable("AWS_REGION", "AWS_DEFAULT_REGION"),
		Endpoint:    t.endpoint("AWS_ENDPOINT_URL_ROUTE_53", "AWS_ENDPOINT_URL"),
	}
	if profiles := t.list("aws-profile", "the variable AWS_PROFILE"); len(profiles) == 1 {
		t.flags.variables["AWS_PROFILE"] = Value{Text: profiles[0]}
	} else if profiles != nil {
		t.revise("aws-profile", Unsupported, "Zonesmith has one profile; give each zone a roleARN or a credentialsSecretRef")
	}
	if t.take("aws-assume-role-external-id", "route53.externalID") != nil {
		t.placeholders++
		t.step("Add route53.externalID, with the value of --aws-assume-role-external-id. ExternalDNS treats it as a secret, so it is not printed")
	}
	for _, key := range []string{"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"} {
		if value, set := t.flags.variables[key]; set {
			b.CredentialsSecretRef = new(t.needSecret("aws", key, "the value of "+key, value).SecretRef)
		}
	}
	if b.CredentialsSecretRef == nil {
		t.useAmbientIdentity("AWS", "route53.credentialsSecretRef")
	}
	return provider{
		backend: v1alpha1.Backend{Route53: &b}, id: &b.HostedZoneID, idField: "route53.hostedZoneID",
		ttl: hostedTTL, allowAnnotations: []v1alpha1.PrivilegedAnnotation{"aws-health-check-id"},
	}
}

func (t *translation) cloudflare() provider {
	const automatic = 1
	token, hasToken := t.flags.variables["CF_API_TOKEN"]
	if file, inFile := strings.CutPrefix(token.Text, "file:"); inFile {
		token = t.in.file(file, t.config.Lookup)
	}
	b := v1alpha1.CloudflareBackend{
		Proxied:              t.on("cloudflare-proxied", "cloudflare.proxied"),
		CredentialsSecretRef: t.needSecret("cloudflare", "secret", "the value of CF_API_TOKEN", token),
		Endpoint:             t.endpoint("CLOUDFLARE_BASE_URL"),
	}
	if _, global := t.flags.variables["CF_API_KEY"]; global && !hasToken {
		t.Findings = append(t.Findings, Finding{Flag: "CF_API_KEY", Fate: Unsupported, Detail: "make an API token that may edit the zone's DNS"})
	}
	p := provider{backend: v1alpha1.Backend{Cloudflare: &b}, id: &b.ZoneID, idField: "cloudflare.zoneID", ttl: automatic}
	if t.on("cloudflare-custom-hostnames", "spec.allowAnnotations") {
		p.allowAnnotations = append(p.allowAnnotations, "cloudflare-custom-hostname")
	}
	if t.on("cloudflare-regional-services", "spec.allowAnnotations") {
		p.allowAnnotations = append(p.allowAnnotations, "cloudflare-region-key")
	}
	return p
}

func (t *translation) google() provider {
	b := v1alpha1.GoogleBackend{Project: t.required("google-project", "google.project", "")}
	if file, set := t.flags.variables["GOOGLE_APPLICATION_CREDENTIALS"]; set {
		b.CredentialsSecretRef = new(t.needSecret("google", "secret", "the file of GOOGLE_APPLICATION_CREDENTIALS", t.in.file(file.Text, t.config.Lookup)))
	} else {
		t.useAmbientIdentity("Google", "google.credentialsSecretRef")
	}
	return provider{backend: v1alpha1.Backend{Google: &b}, id: &b.ManagedZone, idField: "google.managedZone", ttl: hostedTTL}
}

const azureConfigFile = "/etc/kubernetes/azure.json"

var azureClouds = map[string]v1alpha1.AzureCloud{
	"azurechinacloud": v1alpha1.AzureChina, "azureusgovernment": v1alpha1.AzureUSGovernment, "azureusgovernmentcloud": v1alpha1.AzureUSGovernment,
}

func (t *translation) azure() provider {
	file := t.in.file(cmp.Or(t.text("azure-config-file", "the Secret "+t.named("azure")), azureConfigFile), t.config.Lookup)
	credentials := t.needSecret("azure", "secret", "ExternalDNS's azure.json", file)
	// These fields of the file are no secret.
	var config struct{ Cloud, SubscriptionID, ResourceGroup string }
	if text := t.Secrets[len(t.Secrets)-1].Content(t.config.Lookup); len(text) == 0 || yaml.Unmarshal(text, &config) != nil {
		t.step("If azure.json names a cloud other than the public one, set azure.cloud")
	}
	return provider{ttl: hostedTTL, backend: v1alpha1.Backend{Azure: &v1alpha1.AzureBackend{
		SubscriptionID:       t.required("azure-subscription-id", "azure.subscriptionID", config.SubscriptionID),
		ResourceGroup:        t.required("azure-resource-group", "azure.resourceGroup", config.ResourceGroup),
		Private:              t.text("provider", "") == "azure-private-dns",
		Cloud:                azureClouds[strings.ToLower(config.Cloud)],
		CredentialsSecretRef: &credentials,
	}}}
}

func (t *translation) powerDNS() provider {
	t.step("If the server expands ALIAS records, set powerdns.aliases")
	return provider{ttl: hostedTTL, backend: v1alpha1.Backend{PowerDNS: &v1alpha1.PowerDNSBackend{
		URL:       t.url("pdns-server", "powerdns.url", "http://localhost:8081"),
		ServerID:  t.text("pdns-server-id", "powerdns.serverID"),
		APIKeyRef: t.secret("pdns-api-key", "powerdns"),
		TLS:       t.tls(),
	}}}
}

func (t *translation) webhook() provider {
	b := &v1alpha1.WebhookBackend{URL: t.url("webhook-provider-url", "webhook.url", "http://localhost:8888")}
	for _, name := range t.types() {
		if name != "A" && name != "AAAA" && name != "CNAME" && name != "TXT" {
			b.ExtraRecordTypes = append(b.ExtraRecordTypes, name)
		}
	}
	if t.ownProvider == "pihole" {
		b.Text = v1alpha1.TextNone
	}
	if u, err := url.Parse(b.URL); err == nil && slices.Contains([]string{"localhost", "127.0.0.1", "::1"}, u.Hostname()) {
		t.localWebhook = "localhost:" + u.Port()
	} else {
		t.step("Set defaultTTL to the provider's own default")
	}
	return provider{ttl: hostedTTL, allowAnnotations: []v1alpha1.PrivilegedAnnotation{"webhook-*"}, backend: v1alpha1.Backend{Webhook: b}}
}

// required is for a flag whose value ExternalDNS can also find out by other means.
func (t *translation) required(flag, field, found string) string {
	if text := cmp.Or(t.text(flag, field), found); text != "" {
		return text
	}
	return t.placeholder(field, "give --"+flag+" after --")
}

// url leaves out the parts that may hold a secret.
func (t *translation) url(flag, field, fallback string) string {
	u, err := url.Parse(cmp.Or(t.text(flag, field), fallback))
	if err != nil || u.Host == "" {
		t.fail("--%s is not a URL such as %s", flag, fallback)
		return ""
	}
	if u.User != nil || u.RawQuery != "" {
		t.step("The credentials or query in --%s were left out of %s", flag, field)
	}
	return (&url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}).String()
}

// variable returns the first of some variables that has its value in the manifest.
func (t *translation) variable(names ...string) string {
	for _, name := range names {
		if text := t.flags.variables[name].Text; text != "" && !substitution.MatchString(text) {
			return text
		}
	}
	return ""
}

// endpoint is variable for the address of an API.
func (t *translation) endpoint(names ...string) string {
	if text := t.variable(names...); !hasPassword(text) {
		return text
	}
	return t.placeholder("the backend's endpoint", "remove the credentials and the query from "+names[0])
}
