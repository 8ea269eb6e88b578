package source_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
)

var shorthand = strings.NewReplacer(
	"zs/", v1alpha1.Prefix, "nsx/", v1alpha1.PrefixNSX, "nsxdns/", v1alpha1.PrefixNSXDNS,
	"ed/", v1alpha1.PrefixExternalDNS, "alpha/", v1alpha1.PrefixExternalDNSAlpha,
)

// balancer returns a LoadBalancer Service at 192.0.2.1, with annotations such as "zs/ttl=60".
func balancer(annotations ...string) *corev1.Service {
	svc := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "web", Annotations: map[string]string{}}}
	svc.Spec.Type = corev1.ServiceTypeLoadBalancer
	svc.Status.LoadBalancer.Ingress = []corev1.LoadBalancerIngress{{IP: "192.0.2.1"}}
	for _, annotation := range annotations {
		key, value, _ := strings.Cut(annotation, "=")
		svc.Annotations[shorthand.Replace(key)] = value
	}
	return svc
}

func claimOfBalancer(svc *corev1.Service, options source.Options) claim.Claim {
	inventory := source.NewInventory([]record.Kind{source.KindService}, options)
	return inventory.Set(source.KindService, svc)[0].Claim
}

// spell writes a claim as one line for each set, refusal and warning.
func spell(c claim.Claim) []string {
	var lines []string
	if c.KeepsRecords {
		lines = append(lines, "kept "+string(c.Refusal.Cause))
	}
	for _, r := range c.Requests {
		for _, s := range r.Sets {
			line := fmt.Sprint(s.Name, " ", s.Type, " ", strings.Join(s.Values(), " "))
			if s.TTL != 0 {
				line += fmt.Sprint(" ttl=", s.TTL)
			} else if r.TTL != nil {
				line += fmt.Sprint(" ttl=", *r.TTL)
			}
			if s.ID != "" {
				line += " id=" + s.ID
			}
			if s.Alias {
				line += " alias"
			}
			lines = append(lines, line)
		}
		for _, m := range r.Malformed {
			lines = append(lines, fmt.Sprint(r.Name, " ", m.Problem.Cause))
		}
		if len(r.Sets)+len(r.Malformed) == 0 {
			lines = append(lines, strings.TrimSpace(fmt.Sprint(r.Name, " ", r.Refusal.Cause, r.Unroutable.Cause)))
		}
	}
	for _, warning := range c.Warnings {
		lines = append(lines, "warning "+string(warning.Cause))
	}
	return lines
}

func TestInputIsReadAsPeopleTypeIt(t *testing.T) {
	const a, b, host = "a.example.com A 192.0.2.1", "b.example.com A 192.0.2.1", "zs/hostname=a.example.com"
	for _, test := range []struct{ annotations, want []string }{
		{[]string{"zs/hostname=a.example.com,b.example.com"}, []string{a, b}},
		{[]string{"zs/hostname=a.example.com; b.example.com"}, []string{a, b}},
		{[]string{"zs/hostname= a.example.com\tb.example.com "}, []string{a, b}},
		{[]string{"zs/hostname=a.example.com\r\nb.example.com\r\n"}, []string{a, b}},
		{[]string{"zs/hostname=a.example.com\u00a0b.example.com"}, []string{a, b}},
		{[]string{"zs/hostname=,a.example.com,, ;b.example.com,"}, []string{a, b}},
		{[]string{"zs/hostname=A.Example.COM.,a.example.com"}, []string{a}},
		{[]string{"zs/hostname=bücher.example xn--bcher-kva.example"}, []string{"xn--bcher-kva.example A 192.0.2.1"}},
		{[]string{"zs/hostname="}, nil},
		{[]string{"zs/hostname= , "}, nil},
		{[]string{"zs/hostname=https://b.example.com a.example.com"}, []string{"InvalidName", a}},
		{[]string{"zs/hostname=a.example.com:80 .a.example.com .A.example.com"}, []string{"InvalidName", "InvalidName"}},
		{[]string{"zs/hostname=" + strings.Repeat("a", 64) + ".example.com"}, []string{"InvalidName"}},

		{[]string{host, "zs/ttl=60"}, []string{a + " ttl=60"}},
		{[]string{host, "alpha/ttl= 1m\n"}, []string{a + " ttl=60"}},
		{[]string{host, "zs/ttl=1H30m"}, []string{a + " ttl=5400"}},
		{[]string{host, "zs/ttl=2147483647"}, []string{a + " ttl=2147483647"}},
		{[]string{host, "zs/ttl="}, []string{a}},
		{[]string{host, "zs/ttl=abc"}, []string{a, "warning InvalidTTL"}},
		{[]string{host, "zs/ttl=0"}, []string{a, "warning InvalidTTL"}},
		{[]string{host, "zs/ttl=-1"}, []string{a, "warning InvalidTTL"}},
		{[]string{host, "zs/ttl=4294967296"}, []string{a, "warning InvalidTTL"}},

		{[]string{host, "zs/target="}, []string{a}},
		{[]string{host, "ed/target=192.0.2.9; 2001:DB8:0::1,192.0.2.8 ::ffff:192.0.2.9"},
			[]string{"a.example.com A 192.0.2.8 192.0.2.9", "a.example.com AAAA 2001:db8::1"}},
		{[]string{host, "zs/target=LB.example.net."}, []string{"a.example.com CNAME lb.example.net."}},
		{[]string{host, "zs/target=lb.example.net,192.0.2.1"}, []string{a}},
		{[]string{host, "zs/target=y.example.net,x.example.net"}, []string{"a.example.com CNAME x.example.net.", "warning TargetsDropped"}},
		{[]string{host, "zs/target=192.0.2.1,192.0.2.300"}, []string{"a.example.com InvalidTarget"}},
		{[]string{host, "zs/target=192.0.2.1:80"}, []string{"a.example.com InvalidTarget"}},
		{[]string{host, "zs/target=fe80::1%eth0"}, []string{"a.example.com InvalidTarget"}},
		{[]string{host, "zs/target=*.example.net"}, []string{"a.example.com InvalidTarget"}},

		{[]string{host, "zs/skip="}, nil},
		{[]string{host, "nsx/skip=true"}, nil},
		{[]string{host, "nsxdns/skip=yes"}, nil},
		{[]string{host, "alpha/skip=true"}, nil},
		{[]string{host, "zs/skip=False", "nsx/skip=true"}, []string{a}},
		{[]string{host, "alpha/controller=other"}, nil},
		{[]string{host, "alpha/controller=dns-controller"}, []string{a}},
		{[]string{host, "zs/shared=yes"}, []string{a, "warning InvalidAnnotation"}},

		// For each key the first prefix present wins, even if it is empty.
		{[]string{host, "nsx/hostname=b.example.com"}, []string{a}},
		{[]string{"nsx/hostname=a.example.com", "ed/hostname=b.example.com"}, []string{a}},
		{[]string{"ed/hostname=a.example.com", "alpha/hostname=b.example.com"}, []string{a}},
		{[]string{"zs/hostname=", "alpha/hostname=b.example.com"}, nil},
		{[]string{"nsxdns/hostname=a.example.com"}, nil},
		{[]string{host, "nsx/ttl=5", "nsx/target=192.0.2.9"}, []string{a}},
	} {
		if diff := cmp.Diff(test.want, spell(claimOfBalancer(balancer(test.annotations...), source.Options{}))); diff != "" {
			t.Errorf("%q (-want +got):\n%s", test.annotations, diff)
		}
	}
}

func TestABalancersAddressesWinOverItsHostName(t *testing.T) {
	for want, ingress := range map[string][]corev1.LoadBalancerIngress{
		"a.example.com":                       nil,
		"a.example.com CNAME lb.example.net.": {{Hostname: "lb.example.net"}},
		"a.example.com A 192.0.2.1":           {{IP: "192.0.2.1"}, {Hostname: "lb.example.net"}},
		"a.example.com AAAA 2001:db8::1":      {{IP: "2001:db8::1", Hostname: "lb.example.net"}},
	} {
		svc := balancer("zs/hostname=a.example.com")
		svc.Status.LoadBalancer.Ingress = ingress
		if got := spell(claimOfBalancer(svc, source.Options{})); len(got) != 1 || got[0] != want {
			t.Errorf("%v gives %q, want %q", ingress, got, want)
		}
	}
}

func TestWhichKeysAreAllOrNothing(t *testing.T) {
	for prefix, want := range map[string]bool{"zs/": true, "nsx/": true, "ed/": false, "alpha/": false} {
		svc := balancer(prefix + "hostname=a.example.com")
		if claimOfBalancer(svc, source.Options{}).AllOrNothing != want || !claimOfBalancer(svc, source.Options{StrictNames: true}).AllOrNothing {
			t.Errorf("names under %s should be all or nothing: %t, and always with StrictNames", prefix, want)
		}
	}
}

func TestSharingKeysAreOursAlone(t *testing.T) {
	c := claimOfBalancer(balancer("zs/hostname=a.example.com", "zs/shared=True", "zs/shared-with=One, two", "zs/view=Internal\npublic"), source.Options{})
	if got := fmt.Sprint(c.Shared, c.SharedWith, c.Views); got != "true [one two] [internal public]" {
		t.Errorf("under our prefix: %s", got)
	}
	c = claimOfBalancer(balancer("ed/hostname=a.example.com", "ed/shared=true", "ed/shared-with=one", "ed/view=internal"), source.Options{})
	if got := fmt.Sprint(c.Shared, c.SharedWith, c.Views); got != "false [] []" {
		t.Errorf("under ExternalDNS's prefix: %s", got)
	}
}

func TestMoreThanAThousandNamesAreRefused(t *testing.T) {
	list := "zs/hostname=n0.example.com"
	for i := range claim.MaxNames {
		list += fmt.Sprintf(",n%d.example.com", i)
	}
	if c := claimOfBalancer(balancer(list), source.Options{}); !c.Refusal.None() || len(c.Requests) != claim.MaxNames {
		t.Errorf("1,000 names and a repeat give %d requests and the refusal %v", len(c.Requests), c.Refusal)
	}
	if c := claimOfBalancer(balancer(list+",more.example.com"), source.Options{}); c.Refusal.Cause != v1alpha1.CauseTooManyNames {
		t.Errorf("1,001 names give the refusal %v", c.Refusal)
	}
}

func TestARefusalQuotesItsTextSafely(t *testing.T) {
	c := claimOfBalancer(balancer("zs/hostname=\x1b[2J"+strings.Repeat("x", 100_000)), source.Options{})
	if message := c.Requests[0].Refusal.Message; strings.Contains(message, "\x1b") || len(message) > 500 || !strings.Contains(message, `"\x1b[2Jxxx`) {
		t.Errorf("the message is %.600q", message)
	}
}

func TestAServiceThatIsBeingDeletedAsksForNothing(t *testing.T) {
	svc := balancer("zs/hostname=a.example.com")
	svc.DeletionTimestamp = new(metav1.Now())
	if got := spell(claimOfBalancer(svc, source.Options{})); got != nil {
		t.Errorf("it asks for %q", got)
	}
}
