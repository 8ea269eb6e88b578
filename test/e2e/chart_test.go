package e2e

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/internal/testkit/needs"
)

// helm runs the real Helm, with nothing of the user's own settings.
func (s *script) helm(negated bool, args []string) error {
	name, install := "helm", "Helm 4, from https://helm.sh/docs/intro/install"
	if s.Getenv("HELM") == "3" {
		name, install = "helm3", "Helm 3, under that name"
	}
	s.Setenv("HELM_CACHE_HOME", filepath.Join(s.Getenv("WORK"), "helm-cache"))
	s.Setenv("HELM_NAMESPACE", cmp.Or(s.Getenv("HELM_NAMESPACE"), "zonesmith-system"))
	switch err := s.Exec(needs.Program(s.t, name, install), args...); {
	case !negated && err != nil:
		return fmt.Errorf("helm %s: %w", strings.Join(args, " "), err)
	case negated && err == nil:
		return errors.New("helm succeeded")
	}
	return nil
}

// admitted has the API server judge a Deployment's Pod, as no controller here makes one.
func (s *script) admitted(args []string) error {
	var deployment appsv1.Deployment
	s.Check(s.cluster.Client.Get(s.ctx, client.ObjectKeyFromObject(s.reference(s.parse(nil, args, 1, 1)[0])), &deployment))
	pod := &corev1.Pod{ObjectMeta: deployment.Spec.Template.ObjectMeta, Spec: deployment.Spec.Template.Spec}
	pod.Namespace, pod.Name = deployment.Namespace, deployment.Name
	return s.cluster.Client.Create(s.ctx, pod, client.DryRunAll)
}
