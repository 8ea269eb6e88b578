package source

import (
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

func TestNoTwoRowsShareAWord(t *testing.T) {
	taken := map[[2]string]record.Kind{}
	for _, k := range Kinds() {
		for use, word := range map[string]string{
			"name": string(k.Name), "group and kind": k.GroupKind().String(), "marker word": k.Name.MarkerWord(),
			"flag": k.Flag, "ExternalDNS flag": k.ExternalDNSFlag,
		} {
			if other, ok := taken[[2]string{use, word}]; ok && word != "" && !strings.HasPrefix(word, "traefik-") {
				t.Errorf("%s and %s have the same %s, %q", other, k.Name, use, word)
			}
			taken[[2]string{use, word}] = k.Name
		}
		if got := record.KindOfMarkerWord(k.Name.MarkerWord()); got != k.Name {
			t.Errorf("the marker of a %s reads as that of a %q", k.Name, got)
		}
		if _, group, qualified := strings.Cut(string(k.Name), "."); qualified && group != k.Group {
			t.Errorf("%s is of the group %q", k.Name, k.Group)
		}
		if (k.Flag == "") != (k.claim == nil) {
			t.Errorf("%s needs both a flag and a claim function, or neither", k.Name)
		}
	}
}

func TestKindsOfOneNameStayApart(t *testing.T) {
	if got, want := kindsByName[KindIstioGateway].GroupKind(), (schema.GroupKind{Group: "networking.istio.io", Kind: "Gateway"}); got != want {
		t.Errorf("the API server is asked for %v, want %v", got, want)
	}
	inventory := NewInventory([]record.Kind{KindGateway, KindIstioGateway}, Options{})
	meta := metav1.ObjectMeta{Namespace: "shop", Name: "edge", Annotations: map[string]string{"zonesmith.dev/hostname": "api.test"}}
	inventory.List(KindGateway, []Object{&gatewayObject{ObjectMeta: meta}})
	inventory.List(KindService, nil)
	inventory.List(KindIstioGateway, []Object{&istioGateway{ObjectMeta: meta}})

	var got []string
	for _, u := range inventory.Restate() {
		got = append(got, u.Object.String()+" "+string(u.Requests[0].Name))
	}
	if want := "Gateway shop/edge api.test; Gateway.networking.istio.io shop/edge api.test"; strings.Join(got, "; ") != want {
		t.Errorf("the claims are %q, want %q", got, want)
	}
}

func TestOnlyTheGatewayAPIsGatewayOwnsAService(t *testing.T) {
	for apiVersion, want := range map[string]bool{"gateway.networking.k8s.io/v1": true, "gateway.networking.k8s.io/v1beta1": true, "networking.istio.io/v1": false} {
		obj := &metav1.ObjectMeta{OwnerReferences: []metav1.OwnerReference{{APIVersion: apiVersion, Kind: "Gateway"}}}
		if got := ownedByGateway(obj); got != want {
			t.Errorf("owned by a Gateway of %s: %t, want %t", apiVersion, got, want)
		}
	}
}

// A streamed list is stripped and packed as it arrives, and stripped again when it is complete.
func TestPackedObjectsCanBeStrippedAgain(t *testing.T) {
	all, _ := Select(Names())
	for _, k := range KindsFor(all, Options{}, nil) {
		obj := k.New()
		obj.SetName("web")
		Strip(k.Name, obj)
		obj = k.Pack(obj)
		if Strip(k.Name, obj); obj.GetName() != "web" {
			t.Errorf("a %s has lost its name", k.Name)
		}
	}
}

func TestAPanicAffectsOnlyItsObject(t *testing.T) {
	brittle := row[metav1.PartialObjectMetadata, metav1.PartialObjectMetadataList](func(b *builder, obj *metav1.PartialObjectMetadata) {
		b.requestAll(rawNames(claim.Asked, obj.Name+".test"), parseTargets(nil))
		b.requestAll(rawNames(claim.Asked, obj.Finalizers[0]), parseTargets(nil))
	}, nil, Kind{Name: "Brittle"})
	updates := newInventory([]Kind{brittle}, []record.Kind{brittle.Name}, Options{}).List(brittle.Name, []Object{
		&metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Name: "bad"}},
		&metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Name: "good", Finalizers: []string{"other.test"}}},
	})
	if bad := updates[0]; !bad.KeepsRecords || len(bad.Requests) > 0 || !strings.Contains(bad.Refusal.Message, "index out of range") {
		t.Errorf("the object that panics claims %+v", bad.Claim)
	}
	if good := updates[1]; good.KeepsRecords || len(good.Requests) != 2 {
		t.Errorf("the other object claims %+v", good.Claim)
	}
}
