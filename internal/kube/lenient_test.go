package kube

import (
	"testing"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/decode"
)

// An API server that cannot stream lists sends them whole.
func TestOneBadItemFailsNoList(t *testing.T) {
	scheme := runtime.NewScheme()
	if err := v1alpha1.AddToScheme(scheme); err != nil {
		t.Fatal(err)
	}
	decoder, err := runtime.NewClientNegotiator(LenientCodecs(scheme), v1alpha1.GroupVersion).Decoder(runtime.ContentTypeJSON, nil)
	if err != nil {
		t.Fatal(err)
	}
	obj, err := runtime.Decode(decoder, []byte(`{"apiVersion": "zonesmith.dev/v1alpha1", "kind": "DNSNameList",
		"metadata": {"resourceVersion": "7", "continue": "more"}, "items": [
		{"metadata": {"name": "bad"}, "spec": {"hostnames": ["a.test"], "ttl": 31536000000}},
		{"metadata": {"name": "good"}, "spec": {"hostnames": ["b.test"]}}]}`))
	if err != nil {
		t.Fatal(err)
	}
	list := obj.(*v1alpha1.DNSNameList)
	if list.ResourceVersion != "7" || list.Continue != "more" || len(list.Items) != 2 {
		t.Fatalf("the list is %+v", list)
	}
	if bad := &list.Items[0]; bad.Name != "bad" || len(bad.Spec.Hostnames) > 0 || decode.Fault(bad) == "" {
		t.Errorf("the bad item is %+v", bad)
	}
	if good := &list.Items[1]; len(good.Spec.Hostnames) != 1 || decode.Fault(good) != "" {
		t.Errorf("the good item is %+v", good)
	}
}
