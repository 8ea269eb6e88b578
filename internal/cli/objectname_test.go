package cli

import (
	"strings"
	"testing"

	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
)

func TestAnObjectIsNamedAsForKubectl(t *testing.T) {
	for want, words := range map[record.Kind]string{
		source.KindService:        "service Service services svc SVC",
		source.KindIngress:        "ing ingresses ingress.networking.k8s.io ingresses.networking.k8s.io",
		source.KindGateway:        "gateway gateways gtw gateways.gateway.networking.k8s.io",
		source.KindIstioGateway:   "istio-gateway gw Gateway.networking.istio.io gateways.networking.istio.io",
		source.KindVirtualService: "virtualservice vs",
		"Widget.example.org":      "Widget.example.org widget.example.org",
	} {
		for word := range strings.FieldsSeq(words) {
			got, err := parseObject(word + "/shop/web")
			if got.Kind = respell(got.Kind, []record.Kind{"Widget.example.org"}); err != nil || got != (record.Object{Kind: want, Namespace: "shop", Name: "web"}) {
				t.Errorf("%s gives %s (error: %v), want the kind %s", word, got, err, want)
			}
		}
	}
	if got, err := parseObject("no/worker"); err != nil || got != (record.Object{Kind: source.KindNode, Name: "worker"}) {
		t.Errorf("got %s (error: %v)", got, err)
	}
	for _, text := range []string{"/shop/web", "svc/web", "no/shop/web", "deploy/shop/web", "endpointslices/shop/web"} {
		if got, err := parseObject(text); err == nil {
			t.Errorf("%s gives %s", text, got)
		}
	}
}

func TestEveryKindIsFoundByItsOwnName(t *testing.T) {
	for _, k := range source.Kinds() {
		if got, _ := findKind(string(k.Name)); k.Flag != "" && got.Name != k.Name {
			t.Errorf("%s gives %q", k.Name, got.Name)
		}
	}
}
