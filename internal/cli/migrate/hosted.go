package migrate

import (
	"cmp"
	"net/url"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
)

// hostedTTL is what ExternalDNS gives a record that asks for none, at most providers.
const hostedTTL = 300

func (t *translation) route53() provider {
	b := v1alpha1.Route53Backend{
		RoleARN:     t.text("aws-assume-role", "route53.roleARN"),
		PreferCNAME: t.on("aws-prefer-cname", "route53.preferCNAME"),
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
		t.step("Give Zonesmith the AWS identity that ExternalDNS has, or set route53.credentialsSecretRef")
	}
	return provider{
		backend: v1alpha1.Backend{Route53: &b}, id: &b.HostedZoneID, idField: "route53.hostedZoneID",
		ttl: hostedTTL, allowAnnotations: []v1alpha1.PrivilegedAnnotation{"aws-health-check-id"},
	}
}

func (t *translation) cloudflare() provider {
	const automatic = 1
	b := v1alpha1.CloudflareBackend{
		Proxied:              t.on("cloudflare-proxied", "cloudflare.proxied"),
		CredentialsSecretRef: t.needSecret("cloudflare", "secret", "the value of CF_API_TOKEN", t.flags.variables["CF_API_TOKEN"]),
	}
	if _, global := t.flags.variables["CF_API_KEY"]; global {
		t.Findings = append(t.Findings, Finding{"CF_API_KEY", Unsupported, "make an API token that may edit the zone's DNS"})
	}
	return provider{backend: v1alpha1.Backend{Cloudflare: &b}, id: &b.ZoneID, idField: "cloudflare.zoneID", ttl: automatic}
}

func (t *translation) google() provider {
	b := v1alpha1.GoogleBackend{Project: t.required("google-project", "google.project")}
	if _, set := t.flags.variables["GOOGLE_APPLICATION_CREDENTIALS"]; set {
		b.CredentialsSecretRef = new(t.needSecret("google", "secret", "the file of GOOGLE_APPLICATION_CREDENTIALS", Value{}))
	} else {
		t.step("Give Zonesmith the Google identity that ExternalDNS has, or set google.credentialsSecretRef")
	}
	return provider{backend: v1alpha1.Backend{Google: &b}, id: &b.ManagedZone, idField: "google.managedZone", ttl: hostedTTL}
}

func (t *translation) azure(private bool) provider {
	t.take("azure-config-file", "the Secret azure")
	t.step("If azure.json names a cloud other than the public one, set azure.cloud")
	return provider{ttl: hostedTTL, backend: v1alpha1.Backend{Azure: &v1alpha1.AzureBackend{
		SubscriptionID:       t.required("azure-subscription-id", "azure.subscriptionID"),
		ResourceGroup:        t.required("azure-resource-group", "azure.resourceGroup"),
		Private:              private,
		CredentialsSecretRef: new(t.needSecret("azure", "secret", "ExternalDNS's azure.json", Value{})),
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
	t.step("Run the provider's container beside Zonesmith, and set defaultTTL to the provider's own default")
	return provider{ttl: hostedTTL, allowAnnotations: []v1alpha1.PrivilegedAnnotation{"webhook-*"}, backend: v1alpha1.Backend{Webhook: b}}
}

// required is for a flag whose value ExternalDNS can also find out by other means.
func (t *translation) required(flag, field string) string {
	if text := t.text(flag, field); text != "" {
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
