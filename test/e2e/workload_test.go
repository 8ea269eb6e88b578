package e2e

import (
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"
)

// These commands stand in for the controllers that the sandbox lacks.

func (s *script) pod(args []string) error {
	args = s.parse(nil, args, 2, 3)
	ready := metav1.ConditionTrue
	if len(args) == 3 {
		if args[2] != "unready" {
			s.Fatalf(`after the IP only "unready" may follow`)
		}
		ready = metav1.ConditionFalse
	}
	return s.patch([]string{"-status", "pod/" + args[0], fmt.Sprintf(
		`{status: {phase: Running, podIP: %[1]q, podIPs: [{ip: %[1]q}], conditions: [{type: Ready, status: %[2]q}]}}`, args[1], ready)})
}

func (s *script) accept(args []string) error {
	const (
		controller = "example.com/gateway"
		accepted   = `{type: Accepted, status: "True", reason: Accepted, message: "", lastTransitionTime: "2026-01-01T00:00:00Z"}`
	)
	args = s.parse(nil, args, 1, many)
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		route := s.reference(args[0])
		if err := s.cluster.Client.Get(s.ctx, client.ObjectKeyFromObject(route), route); err != nil {
			return err
		}
		parents := []any{}
		for _, ref := range args[1:] {
			var entry map[string]any
			s.Check(yaml.UnmarshalStrict(fmt.Appendf(nil, `{parentRef: %s, controllerName: %s, conditions: [%s]}`, ref, controller, accepted), &entry))
			parents = append(parents, entry)
		}
		existing, _, _ := unstructured.NestedSlice(route.Object, "status", "parents")
		for _, entry := range existing {
			if entry.(map[string]any)["controllerName"] != controller {
				parents = append(parents, entry)
			}
		}
		s.Check(unstructured.SetNestedSlice(route.Object, parents, "status", "parents"))
		return s.cluster.Client.Status().Update(s.ctx, route)
	})
}
