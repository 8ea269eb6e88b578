package migrate

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
)

const rfc2136 = "--source=service --provider=rfc2136 --rfc2136-host=ns --rfc2136-zone=example.com "

// installation takes arguments, variables as NAME=value, and an image as image=NAME.
func installation(name, words string) Installation {
	in := FromFlags()
	in.Name = name
	c := &in.Pod.Spec.Containers[0]
	for word := range strings.FieldsSeq(words) {
		switch name, value, _ := strings.Cut(word, "="); {
		case name == "image":
			c.Image = value
		case name == strings.ToUpper(name) && strings.Contains(name, "_"):
			c.Env = append(c.Env, corev1.EnvVar{Name: name, Value: strings.ReplaceAll(value, `\n`, "\n")})
		default:
			c.Args = append(c.Args, word)
		}
	}
	return in
}

// translateAll also returns the result as JSON.
func translateAll(config Config, installations ...Installation) (*Result, string, error) {
	config.SystemNamespace = "zonesmith-system"
	config.SameRecords = func(a, b v1alpha1.DNSZoneSpec) bool {
		return a.Domain == b.Domain && reflect.DeepEqual(a.Backend, b.Backend)
	}
	result, err := Translate(installations, config)
	if err != nil {
		return nil, "", err
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err = encoder.Encode(result)
	return result, text.String(), err
}

func translateOne(words string, zones ...string) (*Result, string, error) {
	return translateAll(Config{Zones: zones}, installation("", words))
}

func TestTranslations(t *testing.T) {
	for _, c := range []struct{ name, flags, want string }{
		{"ExternalDNS's default markers", rfc2136, `"markers":{"ownerID":"default","prefix":""},"policy":"UpsertOnly","merge":"Always"`},
		{"a TTL of 0 on DNS servers", rfc2136, `"defaultTTL":0`},
		{"the larger of two least TTLs", rfc2136 + "--min-ttl=1m --rfc2136-min-ttl=2m", `"defaultTTL":120`},
		{"a value in the next argument", rfc2136 + "--txt-owner-id prod", `"ownerID":"prod"`},
		{"an argument overrides a variable", rfc2136 + "EXTERNAL_DNS_TXT_OWNER_ID=a --txt-owner-id=b", `"ownerID":"b"`},
		{"a reference to a variable", rfc2136 + "MY_ID=eu --txt-owner-id=prod-$(MY_ID)", `"ownerID":"prod-eu"`},
		{"a list in a variable", rfc2136 + `EXTERNAL_DNS_INGRESS_CLASS=a\nb`, `"--ingress-class=a","--ingress-class=b"`},
		{"a negated flag", rfc2136 + "--publish-host-ip --no-publish-host-ip", `"args":["--sources=service,dnsname","--read-pods"]`},
		{"a filter within the zone", rfc2136 + "--domain-filter=Apps.example.com.", `"subdomains":["apps.example.com"],"wildcards":true,"recordTypes"`},
		{"Sync reaches past a filter", rfc2136 + "--domain-filter=apps.example.com", `records outside --domain-filter`},
		{"another prefix", rfc2136 + "--annotation-prefix=a/", `"select":{"annotationPrefix":"a/"}`},
		{"ExternalDNS's own prefix", rfc2136 + "--annotation-prefix=external-dns.alpha.kubernetes.io/", `"--annotation-prefix","fate":"Unneeded"`},
		{"the usual DNSEndpoints", rfc2136 + "--source=crd --crd-source-kind=DNSEndpoint", `"--crd-source-kind","fate":"Unneeded"`},
		{"another kind in their place", rfc2136 + "--source=crd --crd-source-kind=Other", `"args":["--sources=service,dnsname"`},
		{"Istio and Traefik", rfc2136 + "--source=istio-gateway --source=traefik-proxy", `"--sources=service,istio-gateway,traefik-proxy,dnsname"`},
		{"Traefik's old group, while that was the default", rfc2136 + "--source=traefik-proxy image=external-dns:v0.15.1", `traefik-proxy,traefik-legacy,`},
		{"Istio in one namespace", rfc2136 + "--source=istio-gateway --namespace=mesh", `"--istio-gateway-namespace=mesh"`},
		{"parts of an Ingress", rfc2136 + "--ignore-ingress-tls-spec", `"select":{"ingressHosts":["Rules","Annotation"]}`},
		{"excluded domains", rfc2136 + "--exclude-domains=a.example.com", `"select":{"excludeDomains":["a.example.com"]}`},
		{"a regular expression overrides the lists", rfc2136 + "--domain-filter=a.example.com --regex-domain-filter=b", `"--domain-filter","fate":"Unneeded"`},
		{"target ranges", rfc2136 + "--exclude-target-net=10.0.0.0/8", `"targets":{"excludeCIDRs":["10.0.0.0/8"]}`},
		{"default targets", rfc2136 + "--default-targets=192.0.2.1", `"--default-targets","fate":"Differs"`},
		{"which once replaced all", rfc2136 + "--default-targets=192.0.2.1 image=external-dns:v0.17.0", `"default":["192.0.2.1"],"replace":true`},
		{"another provider's flag", rfc2136 + "--aws-zone-type=public --cloudflare-proxied", `"--cloudflare-proxied","fate":"Unneeded"`},
		{"a default that is spelled out", "--provider=aws --domain-filter=example.com --aws-evaluate-target-health", `"--aws-evaluate-target-health","fate":"Unneeded"`},
		{
			"Kerberos", rfc2136 + "--rfc2136-gss-tsig --rfc2136-kerberos-realm=EXAMPLE.COM --rfc2136-kerberos-username=dns --rfc2136-kerberos-password=a",
			`"gssTSIG":{"realm":"EXAMPLE.COM","username":"dns","passwordRef":{"name":"kerberos","key":"secret"}},"activeDirectory":{"ldapURL":"ldaps://`,
		},
		{"a registry in a table", rfc2136 + "--registry=dynamodb", `"adopt":true`},
		{"sources that a template passes over", rfc2136 + "--source=traefik-proxy --fqdn-template={{.Name}}.example.com", `{{if not (or (isSource \"traefik-proxy\"))}}{{.Name}}.example.com{{end}}`},
		{"a template in capitals", rfc2136 + "--fqdn-template={{.Name}}.Example.com --combine-fqdn-annotation", `"nameTemplate":"{{.Name}}.Example.com","combineNameTemplate":true`},
		{"no source", "--provider=aws --domain-filter=example.com", `only DNSNames would be read`},
		{"a leading dot leaves the apex out", rfc2136 + "--domain-filter=.example.com", `"namespaceSelector":{},"wildcards":true,"recordTypes"`},
		{"one namespace", rfc2136 + "--namespace=shop", `"allow":[{"namespaces":["shop"],"wildcards"`},
		{"types", rfc2136 + "--managed-record-types=A --managed-record-types=MX --exclude-record-types=A", `"recordTypes":["MX"]`},
		{"a template's part for the zone", rfc2136 + "--fqdn-template={{.Name}}.example.com,{{.Name}}.example.org", `"nameTemplate":"{{.Name}}.example.com"`},
		{"a template that we cannot run", rfc2136 + "--fqdn-template={{.Spec.Replicas}}.example.com", `"--fqdn-template","fate":"Unsupported"`},
		{"another registry", rfc2136 + "--registry=noop", `"markers":{"store":"Cluster"`},
		{"off is not the default", "--provider=aws --domain-filter=example.com --no-aws-evaluate-target-health", `"--aws-evaluate-target-health","fate":"Unsupported"`},
		{"Route 53", "--provider=aws --domain-filter=example.com --zone-id-filter=/hostedzone/Z1 --aws-prefer-cname", `"route53":{"hostedZoneID":"Z1","preferCNAME":true}`},
		{"an ID that is not known", "--provider=aws --domain-filter=example.com", `"hostedZoneID":"<fill in>"`},
		{"Cloudflare", "--provider=cloudflare --domain-filter=example.com --cloudflare-proxied", `"proxied":true`},
		{"Google", "--provider=google --domain-filter=example.com --google-project=p --zone-id-filter=z", `"google":{"project":"p","managedZone":"z"}`},
		{"Azure", "--provider=azure-private-dns --domain-filter=example.com --azure-resource-group=g", `"resourceGroup":"g","private":true`},
		{"PowerDNS", "--provider=pdns --domain-filter=example.com --pdns-server=https://p:8081", `"url":"https://p:8081"`},
		{"a webhook", "--provider=webhook --domain-filter=example.com --managed-record-types=MX", `"url":"http://localhost:8888","extraRecordTypes":["MX"]`},
	} {
		if _, got, err := translateOne(c.flags); err != nil || !strings.Contains(got, c.want) {
			t.Errorf("%s: want %s in %s (error: %v)", c.name, c.want, got, err)
		}
	}
}

func TestOneDomainInTwoZones(t *testing.T) {
	result, text, err := translateOne("--provider=aws", "example.com=Z1", "example.com=Z2")
	if err != nil || result.Zones[1].Name != "example-com-z2" || result.Zones[1].Spec.View != "z2" {
		t.Errorf("got %s (error: %v)", text, err)
	}
}

func TestNoFlagIsDropped(t *testing.T) {
	flags := strings.Fields(`
		policy=sync registry=txt txt-owner-id=a txt-prefix=a txt-suffix=a txt-wildcard-replacement=a txt-encrypt-enabled txt-encrypt-aes-key=a
		txt-cache-interval=1s provider-cache-time=1s exclude-domains=a zone-id-filter=a regex-domain-filter=a regex-domain-exclusion=a
		managed-record-types=A exclude-record-types=A interval=1m events min-event-sync-interval=1s listen-endpoint-events once dry-run
		webhook-provider-url=http://a namespace=a label-filter=a annotation-filter=a ingress-class=a service-type-filter=NodePort gateway-name=a
		gateway-namespace=a gateway-label-filter=a fqdn-template=a combine-fqdn-annotation ignore-hostname-annotation ignore-ingress-tls-spec
		ignore-ingress-rules-spec publish-internal-services publish-host-ip expose-internal-ipv6 default-targets=a target-net-filter=10.0.0.0/8
		exclude-target-net=10.0.0.0/8 min-ttl=1s events-emit=a log-level=info log-format=text metrics-address=:1 migrate-from-txt-owner=a
		aws-api-retries=1 aws-batch-change-size=1 aws-zone-type=public aws-zone-tags=a aws-zone-match-parent aws-zones-cache-duration=1s
		aws-assume-role=a aws-assume-role-external-id=a aws-profile=a aws-prefer-cname aws-evaluate-target-health
		cloudflare-dns-records-per-page=1 batch-change-size=1 cloudflare-proxied google-project=a google-zone-visibility=public
		azure-config-file=a pdns-server=http://a pdns-server-id=a pdns-api-key=a tls-ca=a rfc2136-port=53 rfc2136-zone=example.com
		rfc2136-tsig-keyname=a rfc2136-tsig-secret=a rfc2136-tsig-secret-alg=a rfc2136-insecure rfc2136-gss-tsig rfc2136-use-tls
		rfc2136-axfr rfc2136-min-ttl=1s of-a-later-version=a`)
	for provider := range providers {
		for _, flag := range flags {
			result, _, err := translateOne("--domain-filter=example.com --rfc2136-host=ns --provider=" + provider + " --" + flag)
			name, _, _ := strings.Cut("--"+flag, "=")
			if err != nil || !slices.ContainsFunc(result.Findings, func(f Finding) bool { return f.Flag == name }) {
				t.Errorf("%s: %s is not accounted for (error: %v)", provider, name, err)
			}
		}
	}
}

func TestNoSecretIsPrinted(t *testing.T) {
	const secrets = ` --domain-filter=example.com --rfc2136-host=ns --rfc2136-tsig-keyname=k --rfc2136-tsig-secret hush --pdns-api-key=hush
		--txt-encrypt-enabled EXTERNAL_DNS_TXT_ENCRYPT_AES_KEY=hush --aws-assume-role-external-id=hush --godaddy-api-key=hush
		--pdns-server=http://u:hush@p/?k=hush --webhook-provider-url=http://u:hush@p AWS_SECRET_ACCESS_KEY=hush CF_API_TOKEN=hush CF_API_KEY=hush`
	for provider := range providers {
		if _, got, err := translateOne("--provider=" + provider + secrets); err != nil || strings.Contains(got, "hush") {
			t.Errorf("%s: %s (error: %v)", provider, got, err)
		}
	}
	for _, bad := range []string{"--events=true hush", "-k=hush", "--provider=pdns --pdns-server=u:hush@p"} {
		if _, _, err := translateOne(rfc2136 + bad); err == nil || strings.Contains(err.Error(), "hush") {
			t.Errorf("%s: got the error %v", bad, err)
		}
	}
}
