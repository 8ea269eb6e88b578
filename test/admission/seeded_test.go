package admission

import (
	"flag"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	networkingv1 "k8s.io/api/networking/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/cli/plan"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
)

var seeds = flag.Uint64("seeds", 600, "how many ways to type a name are tried")

func pick[T any](r *rand.Rand, among ...T) T { return among[r.IntN(len(among))] }

// typed returns a name that is in or near a grant, as someone might type it.
func typed(r *rand.Rand) string {
	name := pick(r, "", "web.", "web.", "a.b.", "*.", "_sip._tcp.", "s1._domainkey.", "my", "straße.", "xn--strae-oqa.", "-x.", ".") + pick(r,
		"shop.example.com", "shop.example.com", "shop.example.com", "blog.example.com", "l.example.com", "example.com", "shop.example.com.example.org",
		"bücher.example", "xn--bcher-kva.example", "bu\u0308cher.example", "0/25.2.0.192.in-addr.arpa")
	for range r.IntN(3) {
		switch r.IntN(6) {
		case 0:
			name += "."
		case 1, 2:
			name = strings.Map(func(c rune) rune { return pick(r, c, []rune(strings.ToUpper(string(c)))[0]) }, name)
		case 3:
			name = strings.Replace(name, ".", pick(r, "。", "．", "｡", "..", ".\u00ad"), 1)
		case 4:
			// IDNA maps each of these to plain letters, or once did.
			name = strings.Replace(name, "shop", pick(r, "ｓｈｏｐ", "ſhop", "sh\u00adop", "sh\u200bop", "xn--shop-", "XN--SHOP-"), 1)
		default:
			name = pick(r, "https://"+name, name+":443", name+"/", `"`+name+`"`)
		}
	}
	return name
}

func asking(r *rand.Rand, namespace, text string) (record.Kind, client.Object) {
	s := service(namespace, text)
	switch r.IntN(4) {
	case 0:
		return source.KindDNSName, &v1alpha1.DNSName{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: s.Name},
			Spec: v1alpha1.DNSNameSpec{Hostnames: []string{text}, Records: []v1alpha1.Records{{Type: "A", Values: []string{"192.0.2.1"}}}}}
	case 1:
		backend := networkingv1.IngressBackend{Service: &networkingv1.IngressServiceBackend{Name: "web", Port: networkingv1.ServiceBackendPort{Number: 80}}}
		return source.KindIngress, &networkingv1.Ingress{ObjectMeta: s.ObjectMeta, Spec: networkingv1.IngressSpec{DefaultBackend: &backend}}
	case 2:
		s.Annotations = map[string]string{v1alpha1.AnnotationInternalHostname: text}
	}
	return source.KindService, s
}

// besideTheLedger shows that the policy refuses an object only if the ledger refuses one of its
// names, and that it does refuse a plain name that is outside the grant.
func besideTheLedger(t *testing.T, c *cluster) {
	var admitted, denied int
	for seed := range *seeds {
		r := rand.New(rand.NewPCG(seed, 0))
		separator := func() string {
			return pick(r, ",", ", ", ";", " ", "\n", "\t", "\r\n", "\v", "\u00a0", "\u2003", "\u0085", ",,")
		}
		text := pick(r, "", "", separator()) + typed(r) + pick(r, "", "", separator(), separator()+typed(r))
		namespace := pick(r, "shop", "shop", "shop", pick(r, namespaces...))
		kind, obj := asking(r, namespace, text)
		answer := c.try(t, obj)
		if answer != nil && !apierrors.IsForbidden(answer) {
			t.Fatalf("seed %d: %v", seed, answer)
		}

		world := c.world()
		world.Objects[record.Object{Kind: kind, Namespace: namespace, Name: obj.GetName()}] = obj
		result, err := plan.Simulation{Settings: plan.Settings{Sources: []record.Kind{kind}, OwnerID: "test"}, World: world}.Judge(t.Context())
		must(t, err)
		refused := slices.DeleteFunc(slices.Clone(result.Names), func(n plan.Name) bool {
			return n.Cause != v1alpha1.CauseNotAllowed && n.Cause != v1alpha1.CauseInvalidName
		})
		// The rules also refuse wildcards and the apex, and then the message goes on after the domains.
		plain := !strings.ContainsFunc(text, func(c rune) bool { return c > '~' || c == '\v' }) && !strings.Contains(strings.ToLower(text), "shop-")
		outside := slices.ContainsFunc(refused, func(n plan.Name) bool {
			return n.Cause == v1alpha1.CauseNotAllowed && strings.HasSuffix(n.Message, ")")
		})
		switch {
		case answer != nil && len(refused) == 0:
			t.Errorf("seed %d: the ledger admits %q on a %s in %s, but: %v", seed, text, kind, namespace, answer)
		case answer == nil && plain && outside:
			t.Errorf("seed %d: the policy admits %q on a %s in %s, but: %s", seed, text, kind, namespace, refused[0].Message)
		case answer != nil:
			denied++
		case len(refused) == 0:
			admitted++
		}
	}
	if t.Logf("of %d, both admitted %d and both refused %d", *seeds, admitted, denied); min(admitted, denied) < int(*seeds)/10 {
		t.Error("one of the two is too rare to show anything")
	}
}
