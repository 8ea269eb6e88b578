package sandbox_test

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/internal/testkit/needs"
	"github.com/zonesmith/zonesmith/internal/testkit/sandbox"
)

func TestClusterBehavesLikeARealOne(t *testing.T) {
	ctx := t.Context()
	cluster, err := sandbox.Start(ctx, sandbox.Options{PretendLoadBalancer: true})
	must(t, err)
	t.Cleanup(func() { must(t, cluster.Stop()) })
	manifests, err := os.ReadFile("testdata/objects.yaml")
	must(t, err)
	must(t, cluster.Apply(ctx, manifests))
	admin := kubernetes.NewForConfigOrDie(cluster.Config)

	doomed := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "doomed"}}
	must(t, cluster.Client.Delete(ctx, doomed)) // now, since it takes five seconds

	t.Run("it knows its version", func(t *testing.T) {
		version, err := admin.Discovery().ServerVersion()
		must(t, err)
		if !strings.HasPrefix(version.GitVersion, "v1.") {
			t.Errorf("version is %s", version.GitVersion)
		}
	})

	t.Run("load balancers get the address they ask for, or a free one", func(t *testing.T) {
		for name, want := range map[string]string{"web": "192.0.2.14", "any": "192.0.2.254"} {
			eventually(t, func() bool {
				var service corev1.Service
				must(t, cluster.Client.Get(ctx, client.ObjectKey{Namespace: "default", Name: name}, &service))
				ingress := service.Status.LoadBalancer.Ingress
				return len(ingress) == 1 && ingress[0].IP == want
			})
		}
	})

	t.Run("a dual-stack Service has a slice per family, until it is deleted", func(t *testing.T) {
		slices := func() int {
			var list discoveryv1.EndpointSliceList
			must(t, cluster.Client.List(ctx, &list, client.MatchingLabels{discoveryv1.LabelServiceName: "web"}))
			return len(list.Items)
		}
		eventually(t, func() bool { return slices() == 2 })
		must(t, admin.CoreV1().Services("default").Delete(ctx, "web", metav1.DeleteOptions{}))
		eventually(t, func() bool { return slices() == 0 })
	})

	t.Run("a service account can do what its aggregated role allows, and no more", func(t *testing.T) {
		token, err := admin.CoreV1().ServiceAccounts("default").CreateToken(ctx, "viewer",
			&authenticationv1.TokenRequest{}, metav1.CreateOptions{})
		must(t, err)
		config := rest.AnonymousClientConfig(cluster.Config)
		config.BearerToken = token.Status.Token
		viewer, err := client.New(config, client.Options{})
		must(t, err)
		eventually(t, func() bool { return viewer.List(ctx, &corev1.PodList{}, client.InNamespace("default")) == nil })
		if err := viewer.List(ctx, &rbacv1.ClusterRoleList{}); !apierrors.IsForbidden(err) {
			t.Errorf("listing cluster roles gave %v, want Forbidden", err)
		}
	})

	t.Run("a deleted namespace goes away", func(t *testing.T) {
		eventually(t, func() bool {
			return apierrors.IsNotFound(cluster.Client.Get(ctx, client.ObjectKeyFromObject(doomed), doomed))
		})
	})

	t.Run("it comes back from a crash with its objects, and without their history", func(t *testing.T) {
		maps := admin.CoreV1().ConfigMaps("default")
		first, err := maps.Create(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "first"}}, metav1.CreateOptions{})
		must(t, err)
		_, err = maps.Create(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "last"}}, metav1.CreateOptions{})
		must(t, err)

		must(t, cluster.Halt(ctx))
		if _, err := maps.Get(ctx, "last", metav1.GetOptions{}); err == nil {
			t.Fatal("a halted cluster answers")
		}
		must(t, cluster.Resume(ctx))
		_, err = maps.Get(ctx, "last", metav1.GetOptions{})
		must(t, err)
		changes, err := maps.Watch(ctx, metav1.ListOptions{ResourceVersion: first.ResourceVersion})
		must(t, err)
		defer changes.Stop()
		if event := <-changes.ResultChan(); !apierrors.IsResourceExpired(apierrors.FromObject(event.Object)) {
			t.Errorf("an old watch gave %v, want 410 Gone", event)
		}
	})

	t.Run("stopping leaves no files", func(t *testing.T) {
		must(t, cluster.Stop())
		if _, err := os.Stat(filepath.Dir(cluster.Kubeconfig)); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("looking for its directory gave %v", err)
		}
	})
}

func TestInstalledProgramsSaveTheBuild(t *testing.T) {
	assets := t.TempDir()
	must(t, os.Symlink(needs.Program(t, "etcd", "apt install etcd-server"), filepath.Join(assets, "etcd")))
	must(t, os.Symlink(needs.Program(t, "kube-apiserver-1.29", "kube-apiserver 1.29, under that name"), filepath.Join(assets, "kube-apiserver")))
	t.Setenv("KUBEBUILDER_ASSETS", assets)
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	var progress strings.Builder
	cluster, err := sandbox.Start(t.Context(), sandbox.Options{UseInstalled: true, Progress: &progress})
	must(t, err)
	must(t, errors.Join(cluster.Apply(t.Context(), []byte("apiVersion: v1\nkind: Namespace\nmetadata: {name: a}\n")), cluster.Stop()))
	if !strings.HasPrefix(progress.String(), "Using "+assets) {
		t.Errorf("it said %q", progress.String())
	}
}

func TestInterruptedStartLeavesNoFiles(t *testing.T) {
	_, err := sandbox.Build(t.Context(), os.Stderr)
	must(t, err)
	tmp := t.TempDir()
	t.Setenv("TMPDIR", tmp)
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	if _, err := sandbox.Start(ctx, sandbox.Options{}); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("Start gave %v, want the context's error", err)
	}
	left, err := os.ReadDir(tmp)
	must(t, err)
	if len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t *testing.T, holds func() bool) {
	t.Helper()
	must(t, wait.PollUntilContextTimeout(t.Context(), 20*time.Millisecond, time.Minute, true,
		func(context.Context) (bool, error) { return holds(), nil }))
}
