package sourcewatch

import (
	"context"
	"strconv"
	"testing"
	"testing/synctest"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
)

// twoEtcds is an API server whose CRDs have far higher resource versions than its DNSNames.
type twoEtcds struct {
	version, requests int
	crdDeleted        bool
}

type listed struct {
	metadata.Getter
	server   *twoEtcds
	resource schema.GroupVersionResource
}

func (s *twoEtcds) Resource(r schema.GroupVersionResource) metadata.Getter {
	return listed{server: s, resource: r}
}

func (l listed) Namespace(string) metadata.ResourceInterface { return l }

func (l listed) List(context.Context, metav1.ListOptions) (*metav1.PartialObjectMetadataList, error) {
	l.server.requests++
	list := &metav1.PartialObjectMetadataList{ListMeta: metav1.ListMeta{ResourceVersion: strconv.Itoa(l.server.version)}}
	if l.resource == crdResource {
		list.ResourceVersion = "1000000"
		if !l.server.crdDeleted {
			list.Items = make([]metav1.PartialObjectMetadata, 1)
		}
	}
	return list, nil
}

func TestOneLookAtTheCRDCoversOnlyEarlierDeletions(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, err := New(Config{REST: &rest.Config{Host: "127.0.0.1"}, Sources: []record.Kind{source.KindDNSName}})
		if err != nil {
			t.Fatal(err)
		}
		server := &twoEtcds{version: 1000}
		w.metadata, w.subscriber = server, &subscriber{}
		obj := &v1alpha1.DNSName{ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "web"}}
		w.inventory.List(source.KindDNSName, []source.Object{obj})
		s := &store{watcher: w, kind: w.kinds[source.KindDNSName], row: w.kinds[source.KindDNSName].Kind}

		for version := 1; version <= server.version; version++ {
			if s.crdStateAt(obj, strconv.Itoa(version)) != crdPresent {
				t.Fatalf("deletion %d is blamed on the CRD", version)
			}
			if want := min(2*version-1, 3); server.requests != want {
				t.Fatalf("%d deletions took %d requests, want %d", version, server.requests, want)
			}
		}
		server.version, server.crdDeleted = 1001, true
		if s.crdStateAt(obj, "1001") != crdDeleted {
			t.Error("a deletion that came with the CRD's counts as deliberate")
		}
	})
}
