package e2e

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/internal/testkit/sandbox"
	"github.com/zonesmith/zonesmith/test/rig"
)

// What "make generate" renders from the chart, so that scripts need no Helm.
const (
	chartManifest     = "../../deploy/zonesmith.yaml"
	nsxGrantsManifest = "testdata/chart/nsx-grants.yaml"
	nodesManifest     = "testdata/chart/nodes.yaml"
)

func readManifest(path string, kinds ...string) ([]*unstructured.Unstructured, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	objects, err := sandbox.Decode(text)
	return slices.DeleteFunc(objects, func(o *unstructured.Unstructured) bool { return !slices.Contains(kinds, o.GetKind()) }), err
}

// installAccount applies a manifest's service account and its roles. It leaves out the
// tenants' roles, which change the built-in ones a moment later.
func installAccount(ctx context.Context, c *sandbox.Cluster, manifest string) error {
	objects, err := readManifest(manifest, "ServiceAccount", "ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding")
	if err != nil {
		return err
	}
	for _, object := range objects {
		if strings.Contains(object.GetName(), "aggregate-to") {
			continue
		}
		if err := c.Client.Apply(ctx, client.ApplyConfigurationFromUnstructured(object), client.FieldOwner("chart")); err != nil {
			return err
		}
	}
	return nil
}

// grant installs an optional part's account, and waits until its ClusterRole is in force.
func (s *script) grant(manifest string) {
	s.Check(installAccount(s.ctx, s.cluster.Cluster, manifest))
	var role rbacv1.ClusterRole
	var binding rbacv1.ClusterRoleBinding
	s.readFirst(manifest, "ClusterRole", &role)
	s.readFirst(manifest, "ClusterRoleBinding", &binding)
	account, rule := binding.Subjects[0], role.Rules[0]
	s.Check(s.awaitAccess(true, "system:serviceaccount:"+account.Namespace+":"+account.Name,
		authorizationv1.ResourceAttributes{Verb: rule.Verbs[0], Group: rule.APIGroups[0], Resource: rule.Resources[0]}))
}

func (s *script) readFirst(manifest, kind string, into client.Object) {
	objects, err := readManifest(manifest, kind)
	if err != nil || len(objects) == 0 {
		s.Fatalf("%s has no %s (error: %v)", manifest, kind, err)
	}
	s.Check(runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(objects[0].Object, into, true))
}

// asDeployed returns a kubeconfig with a token of a program's service account, and its
// flags: those of the Deployment that the script has installed, or else of the manifest's.
func (s *script) asDeployed(program, manifest string) (kubeconfig string, flags []string) {
	var deployment appsv1.Deployment
	key := client.ObjectKey{Namespace: rig.SystemNamespace, Name: program}
	if err := s.cluster.Client.Get(s.ctx, key, &deployment); apierrors.IsNotFound(err) {
		s.readFirst(manifest, "Deployment", &deployment)
	} else {
		s.Check(err)
	}
	pod := deployment.Spec.Template.Spec
	token, err := s.cluster.typed.CoreV1().ServiceAccounts(key.Namespace).
		CreateToken(s.ctx, pod.ServiceAccountName, &authenticationv1.TokenRequest{}, metav1.CreateOptions{})
	s.Check(err)

	config, err := clientcmd.LoadFromFile(s.cluster.Kubeconfig)
	s.Check(err)
	config.AuthInfos[config.Contexts[config.CurrentContext].AuthInfo] = &clientcmdapi.AuthInfo{Token: token.Status.Token}
	kubeconfig = filepath.Join(s.t.TempDir(), "kubeconfig")
	s.Check(clientcmd.WriteToFile(*config, kubeconfig))
	return kubeconfig, slices.DeleteFunc(pod.Containers[0].Args, func(arg string) bool { return arg == "run" })
}

// onLoopback overrides a Pod's addresses.
func onLoopback(listen rig.Addresses) []string {
	return []string{"--health-address=" + listen.Health.String(), "--metrics-address=" + listen.Metrics.String()}
}

func (s *script) can(negated bool, args []string) error {
	args = append(s.parse(nil, args, 3, 4), "")
	resource, subresource, _ := strings.Cut(args[2], "/")
	resource, group, _ := strings.Cut(resource, ".")
	for verb := range strings.SplitSeq(args[1], ",") {
		request := authorizationv1.ResourceAttributes{Verb: verb, Group: group, Resource: resource, Subresource: subresource, Namespace: args[3]}
		if err := s.awaitAccess(!negated, args[0], request); err != nil {
			return err
		}
	}
	return nil
}

func (s *script) awaitAccess(allowed bool, user string, request authorizationv1.ResourceAttributes) error {
	return rig.Eventually(s.ctx, func() error {
		review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{User: user, ResourceAttributes: &request}}
		if err := s.cluster.Client.Create(s.ctx, review); err != nil || review.Status.Allowed == allowed {
			return err
		}
		return fmt.Errorf("whether %s may %s %s: %t", user, request.Verb, request.Resource, review.Status.Allowed)
	})
}
