package zonefile

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/policy"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// The DNSZone schema's limits.
const (
	maxNameServers   = 13
	maxGlueAddresses = 16
	maxNegativeTTL   = 86400
)

// impliedZone returns the DNSZone, as yet with no rule, and takes away the sets that become
// its settings.
func (im *importer) impliedZone() *v1alpha1.DNSZone {
	var servers []*fileRecord
	im.sets[im.Domain] = slices.DeleteFunc(im.sets[im.Domain], func(s *fileSet) bool {
		if s.Type == record.NS {
			servers = append(servers, s.records...)
		}
		return s.Type == record.NS
	})
	backend := im.providerBackend()
	if backend == nil {
		backend = &v1alpha1.Backend{Builtin: im.builtinBackend(servers)}
	} else {
		for _, r := range servers {
			im.noteNameServer(r)
		}
	}
	return &v1alpha1.DNSZone{
		TypeMeta:   metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: "DNSZone"},
		ObjectMeta: metav1.ObjectMeta{Name: objectName(im.Domain)},
		Spec:       v1alpha1.DNSZoneSpec{Domain: string(im.Domain), Backend: backend},
	}
}

func (im *importer) noteNameServer(r *fileRecord) {
	im.notes.addRoutine(r.at, "Left out %s: it belongs to the zone's servers", r)
}

// providerBackend returns nil unless some records need a provider. No export has the ID of the
// new zone or its credentials, so those are placeholders.
func (im *importer) providerBackend() *v1alpha1.Backend {
	var route53, cloudflare, aliases bool
	for _, ofName := range im.sets {
		for _, s := range ofName {
			for _, r := range s.records {
				apexCNAME := r.typ == record.CNAME && r.name == im.Domain
				route53 = route53 || r.annotations.hasPrefix(awsPrefix)
				cloudflare = cloudflare || r.annotations[v1alpha1.AnnotationCloudflareProxied] == "true" ||
					apexCNAME && (im.fromCloudflare || r.annotations.hasPrefix(cloudflarePrefix))
				aliases = aliases || r.annotations.alias() != ""
			}
		}
	}
	secret := func(name string) v1alpha1.SecretKeyRef {
		return v1alpha1.SecretKeyRef{SecretRef: v1alpha1.SecretRef{Name: name}}
	}
	switch {
	case route53:
		// Otherwise a CNAME to a load balancer would become an alias.
		return &v1alpha1.Backend{Route53: &v1alpha1.Route53Backend{HostedZoneID: "REPLACEME", PreferCNAME: true}}
	case cloudflare:
		return &v1alpha1.Backend{Cloudflare: &v1alpha1.CloudflareBackend{ZoneID: strings.Repeat("0", 32), CredentialsSecretRef: secret("cloudflare")}}
	case aliases:
		return &v1alpha1.Backend{PowerDNS: &v1alpha1.PowerDNSBackend{URL: "https://powerdns.invalid", APIKeyRef: secret("powerdns"), Aliases: true}}
	}
	return nil
}

// builtinBackend takes the apex's NS records.
func (im *importer) builtinBackend(servers []*fileRecord) *v1alpha1.BuiltinBackend {
	b := &v1alpha1.BuiltinBackend{}
	if im.soa != nil {
		b.SOA = im.soaSettings()
		// The first name server is the SOA's.
		if i := slices.IndexFunc(servers, func(r *fileRecord) bool { return strings.EqualFold(r.value, im.soa.Ns) }); i > 0 {
			servers = slices.Concat(servers[i:i+1], servers[:i], servers[i+1:])
		}
	}
	if len(servers) > 0 && servers[0].ttl != noTTL {
		b.NameServerTTL = new(int32(servers[0].ttl))
	}
	for _, r := range servers {
		host := record.StoredName(r.value)
		if r.value == placeholderServer || slices.Contains(b.NameServers, string(host)) {
			im.noteNameServer(r)
			continue
		}
		if why := im.whyNoNameServer(host, len(b.NameServers)); why != "" {
			im.notes.leaveOut(why, r)
			continue
		}
		im.noteNameServer(r)
		b.NameServers = append(b.NameServers, string(host))
		if host.Within(im.Domain) {
			b.Glue = append(b.Glue, im.takeGlue(host, r.ttl))
		}
	}
	return b
}

// whyNoNameServer says why a DNSZone that has some name servers cannot list one more.
func (im *importer) whyNoNameServer(host record.Name, listed int) string {
	switch cut, _ := im.cutAbove(host); {
	case listed == maxNameServers:
		return fmt.Sprintf("a DNSZone has at most %d name servers", maxNameServers)
	case !host.Within(im.Domain):
		return ""
	case cut != "":
		return fmt.Sprintf("the zone does not answer for its server %s, which is hidden by the records of %s", host, cut)
	case im.find(host, record.A) == nil && im.find(host, record.AAAA) == nil:
		return fmt.Sprintf("its server %s has no address in the file", host)
	}
	return ""
}

// takeGlue moves a name server's addresses into the settings, since no object may claim its name.
func (im *importer) takeGlue(host record.Name, serverTTL ttl) v1alpha1.Glue {
	glue := v1alpha1.Glue{Name: string(host)}
	im.sets[host] = slices.DeleteFunc(im.sets[host], func(s *fileSet) bool {
		if !isAddress(s.Type) {
			return false
		}
		for _, r := range s.records {
			switch {
			case slices.Contains(glue.Addresses, r.value):
				continue
			case len(glue.Addresses) == maxGlueAddresses:
				im.notes.leaveOut(fmt.Sprintf("a name server has at most %d addresses", maxGlueAddresses), r)
				continue
			case r.ttl != serverTTL && serverTTL != noTTL:
				im.notes.add(r.at, "Changed %s: glue has the TTL of the NS records, %d", r, serverTTL)
			}
			glue.Addresses = append(glue.Addresses, r.value)
			im.notes.addRoutine(r.at, "Moved %s into the DNSZone's glue: it is the address of one of the zone's name servers", r)
		}
		return true
	})
	return glue
}

var mailboxUser = regexp.MustCompile(`^[-+._a-z0-9]{1,63}$`)

// soaSettings leaves to the defaults what the schema would refuse.
func (im *importer) soaSettings() *v1alpha1.SOA {
	timer := func(seconds uint32) *int32 {
		if seconds == 0 || seconds > record.MaxTTL {
			return nil
		}
		return new(int32(seconds))
	}
	settings := &v1alpha1.SOA{
		Refresh: timer(im.soa.Refresh), Retry: timer(im.soa.Retry), Expire: timer(im.soa.Expire),
		// Resolvers take the lower of the two (RFC 2308, section 5).
		NegativeTTL: new(int32(min(im.soa.Minttl, im.soa.Hdr.Ttl, maxNegativeTTL))),
	}
	user, host := record.StoredName(im.soa.Mbox).Cut()
	user = strings.ReplaceAll(user, `\.`, ".")
	if _, err := policy.ParseDomain(string(host)); err == nil && mailboxUser.MatchString(user) && !host.Within(unknownOrigin) {
		settings.Mailbox = user + "@" + string(host)
	}
	return settings
}

// allow gives a zone the narrowest rule and consent that admit the DNSNames.
func allow(zone *v1alpha1.DNSZone, planned []*plannedDNSName, namespace string) {
	domain := record.Name(zone.Spec.Domain)
	rule := v1alpha1.AllowRule{Namespaces: []string{cmp.Or(namespace, metav1.NamespaceDefault)}, RecordTypes: typesOf(planned)}
	var privileges []record.Privilege
	for _, p := range planned {
		for _, s := range p.sets {
			rule.Apex = rule.Apex || s.Name.Base(domain) == domain
			rule.Wildcards = rule.Wildcards || s.Name.IsWildcard()
			for _, missing := s.Settings.Get().Limit(privileges); missing != ""; _, missing = s.Settings.Get().Limit(privileges) {
				privileges = append(privileges, missing)
			}
		}
	}
	zone.Spec.Allow = []v1alpha1.AllowRule{rule}
	for _, privilege := range sets.List(sets.New(privileges...)) {
		zone.Spec.AllowAnnotations = append(zone.Spec.AllowAnnotations, v1alpha1.PrivilegedAnnotation(privilege))
	}
}
