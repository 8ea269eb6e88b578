package store_test

import (
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/testkit/sandbox"
)

// golden returns the DNSRecords of testdata/stored.yaml, and the sets that they
// stand for in the default view and in "internal".
func golden(t *testing.T) (objects []*unstructured.Unstructured, public, internal []record.Set) {
	t.Helper()
	text, err := os.ReadFile("testdata/stored.yaml")
	must(t, err)
	objects, err = sandbox.Decode(text)
	must(t, err)

	a, txt := set(web, record.A, "192.0.2.1", "192.0.2.2"), set(web, record.TXT, `"say \"hello\"" "twice"`)
	a.Targets[0].AvailabilityZone, txt.TTL = "eu-west-1a", 0
	wildcard := set("*.example.com", record.CNAME, "lb.example.net.")
	wildcard.Owner.Holder = record.Object{Kind: "Node", Name: "worker-1"}
	return objects, []record.Set{a, txt}, []record.Set{wildcard}
}

func testFormatIsWritten(t *testing.T, s *cluster) {
	objects, public, internal := golden(t)
	const gone = "gone.example.com"
	l := s.lead(t, "")
	l.put(t, web, public...)
	l.put(t, gone, set(gone, record.A, "192.0.2.3"))
	l.put(t, gone)
	s.lead(t, "internal").put(t, "*.example.com", internal...)

	for _, want := range objects {
		var got unstructured.Unstructured
		got.SetGroupVersionKind(want.GroupVersionKind())
		must(t, s.client.Get(t.Context(), client.ObjectKey{Namespace: s.namespace, Name: want.GetName()}, &got))
		if diff := cmp.Diff(want.GetLabels(), got.GetLabels()) + cmp.Diff(want.Object["spec"], got.Object["spec"]); diff != "" {
			t.Errorf("DNSRecord %s (-want +got):\n%s", want.GetName(), diff)
		}
	}
}

func testFormatIsRead(t *testing.T, s *cluster) {
	objects, public, internal := golden(t)
	for _, object := range objects {
		object.SetNamespace(s.namespace)
		must(t, s.client.Create(t.Context(), object))
	}
	for view, want := range map[string][]record.Set{"": public, "internal": internal} {
		if diff := cmp.Diff(record.ByName(want), s.lead(t, view).known); diff != "" {
			t.Errorf("view %q (-want +got):\n%s", view, diff)
		}
	}
	s.follow(t).await(t, web, "192.0.2.1 192.0.2.2", 3)
}
