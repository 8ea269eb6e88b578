package migrate

import (
	"cmp"
	"net"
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

func (t *translation) provider() provider {
	switch name := t.text("provider", "spec.backend"); name {
	case "rfc2136":
		return t.rfc2136()
	case "aws":
		return t.route53()
	case "cloudflare":
		return t.cloudflare()
	case "google":
		return t.google()
	case "azure", "azure-dns", "azure-private-dns":
		return t.azure(name == "azure-private-dns")
	case "pdns":
		return t.powerDNS()
	case "webhook":
		return t.webhook()
	case "inmemory":
		return provider{zones: t.list("inmemory-zone", "spec.domain"), ttl: hostedTTL, backend: v1alpha1.Backend{Builtin: &v1alpha1.BuiltinBackend{}}}
	case "":
		t.fail("ExternalDNS's --provider is not among the flags or variables; give it after --")
	default:
		t.fail("Zonesmith has no backend for --provider=%.64q; if there is a webhook for it, add -- --provider=webhook", name)
	}
	return provider{}
}

// backendOf returns the backend of one zone.
func (p provider) backendOf(zone providerZone) *v1alpha1.Backend {
	if p.id != nil {
		*p.id = zone.id
	}
	return p.backend.DeepCopy()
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
	if !insecure && t.flags.values["rfc2136-tsig-keyname"] != nil {
		b.TSIG = &v1alpha1.TSIG{
			KeyName:   t.text("rfc2136-tsig-keyname", "rfc2136.tsig.keyName"),
			Algorithm: strings.TrimSuffix(cmp.Or(t.text("rfc2136-tsig-secret-alg", "rfc2136.tsig.algorithm"), "hmac-sha256"), "."),
			SecretRef: t.secret("rfc2136-tsig-secret", "tsig"),
		}
	}
	if t.on("rfc2136-use-tls", "rfc2136.tls") {
		b.TLS = cmp.Or(t.tls(), &v1alpha1.TLS{})
	}
	if t.flags.values["rfc2136-axfr"] == nil && t.flags.values["rfc2136-tsig-axfr"] == nil {
		t.step("ExternalDNS ran without zone transfers, and Zonesmith needs them: allow them on the server")
	}
	return provider{
		backend: v1alpha1.Backend{RFC2136: b},
		zones:   t.list("rfc2136-zone", "spec.domain"),
		minTTL:  t.seconds("rfc2136-min-ttl", "spec.defaultTTL; it does not raise a ttl annotation"),
	}
}

// tls is nil if no flag names a certificate.
func (t *translation) tls() (tls *v1alpha1.TLS) {
	const name = "dns-tls"
	for _, file := range [][2]string{{"tls-ca", "ca.crt"}, {"tls-client-cert", "tls.crt"}, {"tls-client-cert-key", "tls.key"}} {
		if t.take(file[0], "the Secret "+name) != nil {
			tls = &v1alpha1.TLS{SecretRef: new(t.needSecret(name, file[1], "the file of --"+file[0], Value{}).SecretRef)}
		}
	}
	return tls
}
