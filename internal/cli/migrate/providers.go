package migrate

import (
	"cmp"
	"fmt"
	"net"
	"slices"
	"strings"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
)

// provider is what ExternalDNS's provider flags say.
type provider struct {
	// backend is that of every zone, but for the zone's ID.
	backend v1alpha1.Backend
	// zones are those that the flags list.
	zones []string
	// id points at the field of backend that takes a zone's ID, and idField is its path.
	// Both are unset for a backend that finds a zone by its domain.
	id      *string
	idField string
	// ttl is that of a record that asks for none.
	ttl, minTTL int32
	// allowAnnotations are those that ExternalDNS always acts on, and that a DNSZone must
	// allow.
	allowAnnotations []v1alpha1.PrivilegedAnnotation
}

// providers has those of ExternalDNS that Zonesmith has a backend for.
var providers = map[string]func(*translation) provider{
	"aws":               (*translation).route53,
	"azure":             (*translation).azure,
	"azure-dns":         (*translation).azure,
	"azure-private-dns": (*translation).azure,
	"cloudflare":        (*translation).cloudflare,
	"google":            (*translation).google,
	"inmemory":          (*translation).builtin,
	"pdns":              (*translation).powerDNS,
	"rfc2136":           (*translation).rfc2136,
	"webhook":           (*translation).webhook,
}

// webhooks has, on GitHub, the ones for providers that ExternalDNS has had built in.
var webhooks = map[string]string{
	"designate":    "inovex/external-dns-designate-webhook",
	"digitalocean": "amoniacou/external-dns-digitalocean-webhook",
	"hetzner":      "mconfalonieri/external-dns-hetzner-webhook",
	"infoblox":     "AbsaOSS/external-dns-infoblox-webhook",
	"tencentcloud": "tkestack/external-dns-tencentcloud-webhook",
	"vultr":        "vultr/external-dns-vultr-webhook",
}

// providerError names a provider that Zonesmith lacks.
type providerError string

func (e providerError) Error() string {
	text := fmt.Sprintf("Zonesmith has no backend for --provider=%.64q; ", string(e))
	if repository, known := webhooks[string(e)]; known {
		text += "its webhook is at https://github.com/" + repository + ". Or "
	}
	return text + "add -- --provider=webhook, which runs ExternalDNS itself as the webhook"
}

func (t *translation) provider() provider {
	name := t.text("provider", "spec.backend")
	if translate := providers[name]; translate != nil {
		return translate(t)
	} else if name == "" {
		t.fail("ExternalDNS's --provider is not among the flags or variables; give it after --")
	} else {
		t.errs = slices.Insert(t.errs, 0, error(providerError(name)))
	}
	return provider{}
}

// backendOf returns the backend of one zone.
func (p provider) backendOf(zone ProviderZone) *v1alpha1.Backend {
	if p.id != nil {
		*p.id = zone.ID
	}
	return p.backend.DeepCopy()
}

// needsOwnView reports whether a zone has names that another of the zones has too. A public and a
// private zone can have one domain, and in Route 53 ExternalDNS writes a name to every private zone around it.
func (p provider) needsOwnView(i int, zones []ProviderZone) bool {
	z := zones[i]
	for j, other := range zones {
		yields := z.Private && !other.Private || z.Private == other.Private && j < i
		nested := z.Private && p.backend.Route53 != nil && (z.Domain.Within(other.Domain) || other.Domain.Within(z.Domain))
		if z.ID != "" && yields && (z.Domain == other.Domain || nested) {
			return true
		}
	}
	return false
}

func (t *translation) builtin() provider {
	return provider{zones: t.list("inmemory-zone", "spec.domain"), ttl: hostedTTL, backend: v1alpha1.Backend{Builtin: &v1alpha1.BuiltinBackend{}}}
}

func (t *translation) rfc2136() provider {
	b := &v1alpha1.RFC2136Backend{}
	port := t.text("rfc2136-port", "rfc2136.servers")
	for _, host := range t.list("rfc2136-host", "rfc2136.servers") {
		if port != "" {
			host = net.JoinHostPort(host, port)
		}
		b.Servers = append(b.Servers, host)
	}
	if b.Servers == nil {
		t.fail("--rfc2136-host is not among the flags or variables; give it after --")
	}
	insecure := t.on("rfc2136-insecure", "rfc2136.tsig, which is left out if it is on")
	if !insecure && !t.flags.off("rfc2136-gss-tsig") {
		t.kerberos(b)
	} else if !insecure && t.flags.values["rfc2136-tsig-keyname"] != nil {
		b.TSIG = &v1alpha1.TSIG{
			KeyName:   t.text("rfc2136-tsig-keyname", "rfc2136.tsig.keyName"),
			Algorithm: strings.TrimSuffix(cmp.Or(t.text("rfc2136-tsig-secret-alg", "rfc2136.tsig.algorithm"), "hmac-sha256"), "."),
			SecretRef: t.secret("rfc2136-tsig-secret", "tsig"),
		}
	}
	if t.on("rfc2136-use-tls", "rfc2136.tls") {
		b.TLS = cmp.Or(t.tls(), &v1alpha1.TLS{})
	}
	switch transfers := t.flags.values["rfc2136-axfr"] != nil || t.flags.values["rfc2136-tsig-axfr"] != nil; {
	case transfers:
	case b.ActiveDirectory != nil && b.Servers != nil:
		b.ActiveDirectory.LDAPURL = "ldaps://" + t.list("rfc2136-host", "")[0]
		t.step("ExternalDNS ran without zone transfers, so Zonesmith lists the zone over LDAP: put the domain's CA in the Secret of activeDirectory.tls")
	default:
		t.step("ExternalDNS ran without zone transfers, and Zonesmith needs them: allow them on the server")
	}
	minTTL := t.seconds("rfc2136-min-ttl", "spec.defaultTTL")
	if minTTL > 0 {
		t.revise("rfc2136-min-ttl", Differs, "spec.defaultTTL; it does not raise a ttl annotation")
	}
	return provider{
		backend: v1alpha1.Backend{RFC2136: b},
		zones:   t.list("rfc2136-zone", "spec.domain"),
		minTTL:  minTTL,
	}
}

// kerberos takes the servers for domain controllers, as nearly all are that need it.
func (t *translation) kerberos(b *v1alpha1.RFC2136Backend) {
	t.take("rfc2136-gss-tsig", "rfc2136.gssTSIG and rfc2136.activeDirectory; remove the second if the server is BIND")
	setting := func(flag, field string) string {
		if values := t.flags.values[flag]; len(values) > 0 && values[len(values)-1].From != nil {
			t.take(flag, field)
			return t.placeholder(field, "give --"+flag+" after --")
		}
		return t.required(flag, field, "")
	}
	b.ActiveDirectory = &v1alpha1.ActiveDirectory{}
	b.GSSTSIG = &v1alpha1.GSSTSIG{
		Realm:       setting("rfc2136-kerberos-realm", "rfc2136.gssTSIG.realm"),
		Username:    setting("rfc2136-kerberos-username", "rfc2136.gssTSIG.username"),
		PasswordRef: new(t.secret("rfc2136-kerberos-password", "kerberos")),
	}
	t.step("Zonesmith reads no krb5.conf. If the KDCs are not the DNS servers, list them in rfc2136.gssTSIG.kdcs")
}

// tls is nil if no flag names a certificate.
func (t *translation) tls() (tls *v1alpha1.TLS) {
	const name = "dns-tls"
	for _, file := range [][2]string{{"tls-ca", "ca.crt"}, {"tls-client-cert", "tls.crt"}, {"tls-client-cert-key", "tls.key"}} {
		if path := t.text(file[0], "the Secret "+t.named(name)); path != "" {
			tls = &v1alpha1.TLS{SecretRef: new(t.needSecret(name, file[1], "the file of --"+file[0], t.in.file(path, t.config.Lookup)).SecretRef)}
		}
	}
	return tls
}
