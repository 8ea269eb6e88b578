package nsxgrant

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/policy"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

func TestTable(t *testing.T) {
	table := NewTable()
	bind := func(name string, annotations map[string]string) []policy.Namespace {
		return []policy.Namespace{table.SetNamespace(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name, Annotations: annotations}})}
	}
	// A grant reads "name[paths]" or "name?", and then "!" if it has a fault.
	expect := func(want string, changed []policy.Namespace) {
		t.Helper()
		var got []string
		for _, ns := range changed {
			text := ns.Name + "?"
			if ns.External.Known {
				text = fmt.Sprint(ns.Name, ns.External.Zones)
			}
			got = append(got, text+strings.Repeat("!", min(1, len(ns.External.Fault))))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("got %v, want %s", got, want)
		}
	}

	expect("", table.SetConfig(Config{Name: "one", ZonePaths: []string{"x"}}))
	expect("a?!", bind("a", map[string]string{annotationBinding: "one"}))
	expect("a[x]", table.SetListed())
	expect("b?!", bind("b", nil))
	expect("c?!", bind("c", map[string]string{annotationBinding: ""}))

	expect("b[y]", table.SetConfig(Config{Name: "two", Default: true, ZonePaths: []string{"y"}}))
	expect("b[]", table.SetConfig(Config{Name: "first", Default: true}))
	expect("b[y]", table.SetConfig(Config{Name: "first"}))

	changed, _ := table.SetFault("x", "ZoneNotFound")
	expect("a[x]!", changed)
	if _, news := table.SetFault("x", "ZoneNotFound"); news {
		t.Error("the same fault is news twice")
	}
	config := func(zones any) Config {
		return ParseConfig(&unstructured.Unstructured{Object: map[string]any{"metadata": map[string]any{"name": "one"}, "spec": map[string]any{"dnsZones": zones}}})
	}
	expect("a?!", table.SetConfig(config("x")))
	if listers, _ := table.Listers("x"); len(listers) != 1 {
		t.Error("a configuration that cannot be read has given up its zone")
	}
	expect("a[]", table.SetConfig(config(nil)))
	expect("a?!", table.RemoveConfig("one"))
	expect("a[y]", bind("a", nil))
	table.RemoveNamespace("b")
	expect("a?!", table.RemoveConfig("two"))
	if paths := table.ZonePaths(); len(paths) > 0 {
		t.Errorf("%v are still listed", paths)
	}
}

func TestZoneHasAValidName(t *testing.T) {
	for _, domain := range []string{"_tcp.example.com", strings.Repeat("a", 47) + ".example.com"} {
		zone := Zone(v1alpha1.NSXBackend{ZonePath: "/orgs/o/projects/p/dns-services/s/zones/z"}, record.Name(domain))
		if faults := content.IsDNS1123Label(zone.Name); len(faults) > 0 {
			t.Errorf("%s: %v", zone.Name, faults)
		}
	}
}

func TestEditedZoneIsNotDisposable(t *testing.T) {
	for name, edit := range map[string]func(*v1alpha1.DNSZoneSpec){
		"": func(s *v1alpha1.DNSZoneSpec) { // As the API server does.
			s.DefaultTTL, s.Policy, s.Merge = new(int32(300)), "Sync", "OptIn"
			s.ReserveFor = &metav1.Duration{Duration: 10 * time.Minute}
			s.DeletionBrake = &v1alpha1.DeletionBrake{Names: new(int32(10)), Percent: new(int32(30))}
		},
		"rules":          func(s *v1alpha1.DNSZoneSpec) { s.Allow[0].Subdomains = []string{"a.example.com"} },
		"policy":         func(s *v1alpha1.DNSZoneSpec) { s.Policy = "UpsertOnly" },
		"TTL":            func(s *v1alpha1.DNSZoneSpec) { s.DefaultTTL = new(int32(60)) },
		"names":          func(s *v1alpha1.DNSZoneSpec) { s.NameTemplate = "{{.Name}}.example.com" },
		"markers":        func(s *v1alpha1.DNSZoneSpec) { s.Markers = &v1alpha1.Markers{OwnerID: "other"} },
		"marker store":   func(s *v1alpha1.DNSZoneSpec) { s.Markers = &v1alpha1.Markers{Store: v1alpha1.MarkersInCluster} },
		"combined names": func(s *v1alpha1.DNSZoneSpec) { s.CombineNameTemplate = true },
	} {
		zone := Zone(v1alpha1.NSXBackend{ZonePath: "/orgs/o/projects/p/dns-services/s/zones/z"}, "example.com")
		if edit(&zone.Spec); Disposable(zone) != (name == "") {
			t.Errorf("with the edit %q, Disposable is %t", name, Disposable(zone))
		}
	}
}
