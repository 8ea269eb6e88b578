package admission

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/test/rig"
)

func TestOffRendersNothing(t *testing.T) {
	for _, values := range []string{"", "admission: {mode: Off}"} {
		if output, _ := render(t, values); !strings.Contains(output, "could not find template templates/admission.yaml") {
			t.Errorf("%q gives: %s", values, output)
		}
	}
}

// TestPolicy has steps on one cluster, since that takes long to start.
func TestPolicy(t *testing.T) {
	c := start(t)
	// This one is older than the policy, and has a name that it may not.
	old := service("shop", "Old.example.org.")
	old.Name, old.Finalizers = "old", []string{"example.com/cleanup"}
	must(t, c.client.Create(t.Context(), old))

	c.install(t, "admission: {mode: Warn, namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: blog}}}",
		func(err error) bool { return err == nil && len(c.warnings) > 0 }, "blog")
	if want := `hostname "web.example.org" does not match any allowed DNS domain in the namespace (allowed: blog.example.com)`; !strings.HasSuffix(c.warnings[0], want) {
		t.Errorf("the warning is %q, want %q", c.warnings, want)
	}
	if err := c.try(t, service("shop", "web.example.org")); err != nil || len(c.warnings) > 0 {
		t.Errorf("a namespace that is not selected gets %q (error: %v)", c.warnings, err)
	}

	c.install(t, "admission: {mode: Deny}", apierrors.IsForbidden, namespaces...)
	t.Run("messages", func(t *testing.T) { messages(t, c) })
	t.Run("what is not judged", func(t *testing.T) { notJudged(t, c) })
	t.Run("edits", func(t *testing.T) { edits(t, c, old) })
	t.Run("beside the ledger", func(t *testing.T) { besideTheLedger(t, c) })
}

func messages(t *testing.T, c *cluster) {
	for _, want := range [][3]string{
		{"none", "web.example.com", "(none is allowed; an admin can grant one in a DNSZone)"},
		{"many", "web.example.com", "i.example.com, j.example.com and 2 more in DNSAccess default)"},
		{"blog", "blog.example.com, myblog.example.com, example.com", `hostname "myblog.example.com" and 1 more do not match`},
	} {
		if err := c.try(t, service(want[0], want[1])); !strings.Contains(fmt.Sprint(err), want[2]) {
			t.Errorf("%q gives: %v", want, err)
		}
	}
}

func notJudged(t *testing.T, c *cluster) {
	for why, change := range map[string]func(*corev1.Service){
		"a namespace with no DNSAccess": func(s *corev1.Service) { s.Namespace = "default" },
		"no annotations":                func(s *corev1.Service) { s.Annotations = nil },
		"an object that opts out":       func(s *corev1.Service) { s.Annotations[v1alpha1.AnnotationSkip] = "true" },
		"ExternalDNS's key": func(s *corev1.Service) {
			s.Annotations = map[string]string{v1alpha1.PrefixExternalDNSAlpha + "hostname": "web.example.org"}
		},
		"a controller's object": func(s *corev1.Service) {
			s.OwnerReferences = []metav1.OwnerReference{{APIVersion: "example.com/v1", Kind: "Widget", Name: "w", UID: "1", Controller: new(true)}}
		},
	} {
		s := service("shop", "web.example.org")
		if change(s); c.try(t, s) != nil {
			t.Errorf("%s is refused: %v", why, c.try(t, s))
		}
	}
}

func edits(t *testing.T, c *cluster, old *corev1.Service) {
	annotate := func(hostnames string) error {
		return rig.SetMetadata(t.Context(), c.client, old, "annotations", map[string]*string{v1alpha1.AnnotationHostname: &hostnames})
	}
	must(t, annotate("web.shop.example.com old.EXAMPLE.org"))
	if err := annotate("old.example.org, new.example.org"); !strings.Contains(fmt.Sprint(err), `hostname "new.example.org" does not`) {
		t.Errorf("an edit that adds a name outside the grant gives: %v", err)
	}
	must(t, c.client.Delete(t.Context(), old))
	must(t, annotate("new.example.org"))
	old.Finalizers = nil
	must(t, c.client.Update(t.Context(), old))
	if err := c.client.Get(t.Context(), client.ObjectKeyFromObject(old), old); !apierrors.IsNotFound(err) {
		t.Error(errors.Join(errors.New("the Service is not gone"), err))
	}
}
