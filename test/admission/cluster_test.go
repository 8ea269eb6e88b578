package admission

import (
	"context"
	"errors"
	"os/exec"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/cli/plan"
	"github.com/zonesmith/zonesmith/internal/core/ledger"
	"github.com/zonesmith/zonesmith/internal/engine"
	"github.com/zonesmith/zonesmith/internal/kube"
	"github.com/zonesmith/zonesmith/internal/kube/crds"
	"github.com/zonesmith/zonesmith/internal/testkit/needs"
	"github.com/zonesmith/zonesmith/internal/testkit/sandbox"
	"github.com/zonesmith/zonesmith/internal/testkit/sandbox/sandboxtest"
	"github.com/zonesmith/zonesmith/test/rig"
)

// cluster has the zones' grants in its DNSAccesses, and no controller.
type cluster struct {
	*sandbox.Cluster
	client   client.Client
	zones    map[string]v1alpha1.DNSZone
	warnings []string
}

func (c *cluster) HandleWarningHeaderWithContext(_ context.Context, _ int, _, text string) {
	c.warnings = append(c.warnings, text)
}

// namespaces each have other grants. The last has none.
var namespaces = []string{"shop", "blog", "many", "none"}

func start(t *testing.T) *cluster {
	all := v1alpha1.AllowRule{Namespaces: []string{"shop"}, Wildcards: true, Apex: true}
	c := &cluster{Cluster: sandboxtest.Start(t, crds.YAML()), zones: map[string]v1alpha1.DNSZone{}}
	for domain, rules := range map[string][]v1alpha1.AllowRule{
		"example.com": {
			{Namespaces: []string{"shop", "blog"}, Subdomains: []string{"{namespace}.example.com"}, Wildcards: true},
			{Namespaces: []string{"many"}, Subdomains: strings.Fields(strings.ReplaceAll("a. b. c. d. e. f. g. h. i. j. k. l.", ".", ".example.com"))},
		},
		"Bücher.example.":           {all},
		"0/25.2.0.192.in-addr.arpa": {all},
	} {
		name := "z" + domain[:1]
		c.zones[name] = v1alpha1.DNSZone{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: v1alpha1.DNSZoneSpec{Domain: domain, Allow: rules}}
	}
	config := rest.CopyConfig(c.Config)
	config.WarningHandlerWithContext = c
	var err error
	c.client, err = kube.NewClient(config, "test", false)
	must(t, err)

	e := engine.New(engine.Config{})
	defer e.Stop()
	for _, name := range namespaces {
		ns := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}
		e.Update(func(tx engine.Tx) { tx.SetZones(c.world().RankZones("test")); tx.SetNamespace(ns) })
		access := &v1alpha1.DNSAccess{ObjectMeta: metav1.ObjectMeta{Namespace: name, Name: v1alpha1.DNSAccessName}}
		e.View(func(book ledger.Reader) {
			granted, _ := book.Access(name)
			access.Status.AllowedDomains = granted.AllowedDomains
		})
		must(t, errors.Join(c.client.Create(t.Context(), ns), c.client.Create(t.Context(), access)))
	}
	return c
}

func (c *cluster) world() *plan.World {
	w := plan.NewWorld()
	w.Zones = c.zones
	return w
}

func render(t *testing.T, values string) (string, error) {
	helm := exec.CommandContext(t.Context(), needs.Program(t, "helm", "Helm 4, from https://helm.sh/docs/intro/install"),
		"template", "zonesmith", "../../charts/zonesmith", "--namespace=zonesmith-system", "--values=-", "--set=image=localhost/zonesmith",
		"--kube-version=1.30.0-eks-1", "--show-only=templates/admission.yaml")
	helm.Env, helm.Stdin = []string{"HOME=" + t.TempDir()}, strings.NewReader(values)
	output, err := helm.CombinedOutput()
	return string(output), err
}

// install applies the chart's policy, and waits until a name outside the grant has an effect in every namespace given.
func (c *cluster) install(t *testing.T, values string, inEffect func(err error) bool, namespaces ...string) {
	manifest, err := render(t, values)
	if err != nil {
		t.Fatal(err, manifest)
	}
	must(t, c.Apply(t.Context(), []byte(manifest)))
	for _, namespace := range namespaces {
		must(t, rig.Eventually(t.Context(), func() error {
			if err := c.try(t, service(namespace, "web.example.org")); !inEffect(err) {
				return errors.Join(errors.New("the policy is not in effect"), err)
			}
			return nil
		}))
	}
}

// try is a creation on the server's side that stores nothing.
func (c *cluster) try(t *testing.T, obj client.Object) error {
	c.warnings = nil
	return c.client.Create(t.Context(), obj.DeepCopyObject().(client.Object), client.DryRunAll)
}

func service(namespace, hostnames string) *corev1.Service {
	return &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "web", Annotations: map[string]string{v1alpha1.AnnotationHostname: hostnames}},
		Spec:       corev1.ServiceSpec{Type: corev1.ServiceTypeExternalName, ExternalName: "lb.example.net"},
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
