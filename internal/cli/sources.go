package cli

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/source"
)

// registerSourceFlags adds the flags that decide what objects ask for. Those that
// ExternalDNS has too are spelled as there.
func registerSourceFlags(f *pflag.FlagSet, sources *[]string, o *source.Options) {
	f.StringSliceVar(sources, "sources", nil,
		"kinds to give names to, of: "+strings.Join(source.Names(), ", ")+`; "default" is those up to dnsendpoint`)
	f.BoolVar(&o.StrictNames, "strict-names", false, "admit names under ExternalDNS's keys all or nothing, like those under our own")

	f.Var(listFlag[string]{&o.Filter.Namespaces, checkNamespace}, "namespace", "give names only to objects in these namespaces")
	f.Var(selectorFlag{&o.Filter.Labels}, "label-filter", "give names only to objects whose labels match")
	f.Var(selectorFlag{&o.Filter.Annotations}, "annotation-filter", "give names only to objects whose annotations match")
	f.Var(listFlag[corev1.ServiceType]{&o.ServiceTypes, checkServiceType}, "service-type-filter", "give names only to Services of these types")
	f.StringSliceVar(&o.IngressClasses, "ingress-class", nil, "give names only to Ingresses of these classes")
	f.StringSliceVar(&o.GatewayClasses, "gateway-class", nil, "heed only Gateways of these classes")
	f.StringSliceVar(&o.Gateways.Names, "gateway-name", nil, "heed only Gateways of these names")
	f.Var(listFlag[string]{&o.Gateways.Namespaces, checkNamespace}, "gateway-namespace", "heed only Gateways in these namespaces")
	f.Var(selectorFlag{&o.Gateways.Labels}, "gateway-label-filter", "heed only Gateways whose labels match")

	f.BoolVar(&o.PublishInternalServices, "publish-internal-services", false, "point the hostname of a ClusterIP Service at its cluster IPs")
	f.BoolVar(&o.PublishHostIP, "publish-host-ip", false, "point headless Services at their Pods' Nodes, unless endpoints-type says otherwise")
	f.BoolVar(&o.PublishNotReady, "always-publish-not-ready-addresses", false, "publish the unready endpoints of every headless Service")
	f.BoolVar(&o.ExposeInternalIPv6, "expose-internal-ipv6", false, "count the internal IPv6 addresses of Nodes as public")
	f.BoolVar(&o.ReadPods, "read-pods", false, "watch Pods, so that headless Services heed their spec.hostname and target annotation")
	f.Var(listFlag[string]{&o.IstioGatewayNamespaces, checkNamespace}, "istio-gateway-namespace", "namespaces whose Services can give Istio's Gateways their addresses (default: istio-system)")
	f.Var(serviceFlag{&o.TraefikService}, "traefik-service", "Service whose addresses Traefik's routes get, as NAMESPACE/NAME")
	f.StringVar(&o.OpenShiftRouter, "openshift-router-name", "", "router whose verdict on an OpenShift Route counts (default: the first that admits it)")
	f.Var(serverFlag{&o.Resolver}, "resolver", "DNS server to ask for a zone's targets.resolveHostnames and for probed host names, as IP or IP:port (default: the machine's)")
}

// serviceFlag takes NAMESPACE/NAME.
type serviceFlag struct{ into *v1alpha1.NamespacedName }

func (f serviceFlag) Type() string { return "string" }

func (f serviceFlag) String() string { return strings.Trim(f.into.Namespace+"/"+f.into.Name, "/") }

func (f serviceFlag) Set(text string) error {
	f.into.Namespace, f.into.Name, _ = strings.Cut(text, "/")
	if checkNamespace(f.into.Namespace) != nil || len(content.IsDNS1123Label(f.into.Name)) > 0 {
		return errors.New("give NAMESPACE/NAME, such as traefik/traefik")
	}
	return nil
}

// serverFlag takes the address of a DNS server.
type serverFlag struct{ into *string }

func (f serverFlag) Type() string { return "string" }

func (f serverFlag) String() string { return *f.into }

func (f serverFlag) Set(text string) error {
	address, ok := parseServer(text)
	if !ok {
		return errors.New("give an address such as 192.0.2.53 or 192.0.2.53:5353")
	}
	*f.into = address.String()
	return nil
}

// parseServer reads the address of a DNS server, as IP or IP:port.
func parseServer(text string) (_ netip.AddrPort, ok bool) {
	text = strings.TrimSpace(text)
	if ip, err := netip.ParseAddr(strings.Trim(text, "[]")); err == nil {
		return netip.AddrPortFrom(ip, 53), true
	}
	address, err := netip.ParseAddrPort(text)
	return address, err == nil && address.Port() != 0
}

// selectorFlag takes a label selector.
type selectorFlag struct{ into *labels.Selector }

func (f selectorFlag) Type() string { return "selector" }

func (f selectorFlag) String() string {
	if *f.into == nil {
		return ""
	}
	return (*f.into).String()
}

func (f selectorFlag) Set(text string) (err error) {
	if *f.into, err = labels.Parse(text); err != nil {
		return fmt.Errorf(`give a selector such as "tier=public,env in (a,b)": %w`, err)
	}
	return nil
}

// listFlag takes a list whose items are checked, since a filter that matches nothing
// asks for every name to be deleted.
type listFlag[T ~string] struct {
	into  *[]T
	check func(T) error
}

func (f listFlag[T]) Type() string { return "strings" }

func (f listFlag[T]) String() string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(*f.into), "[]"), " ", ",")
}

func (f listFlag[T]) Set(text string) error {
	for _, item := range strings.Fields(strings.ReplaceAll(text, ",", " ")) {
		if err := f.check(T(item)); err != nil {
			return err
		}
		*f.into = append(*f.into, T(item))
	}
	return nil
}

func checkNamespace(name string) error {
	if len(content.IsDNS1123Label(name)) > 0 {
		return fmt.Errorf("%q is not the name of a namespace", name)
	}
	return nil
}

func checkServiceType(t corev1.ServiceType) error {
	types := []corev1.ServiceType{corev1.ServiceTypeClusterIP, corev1.ServiceTypeNodePort, corev1.ServiceTypeLoadBalancer, corev1.ServiceTypeExternalName}
	if !slices.Contains(types, t) {
		return fmt.Errorf("choose from %v", types)
	}
	return nil
}
