package rig

import (
	"context"
	"encoding/json"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/internal/testkit/sandbox"
)

// ApplyWithStatus applies manifests, and then gives each object the status that its
// manifest states. That stands in for the controllers which the sandbox lacks.
func ApplyWithStatus(ctx context.Context, cluster *sandbox.Cluster, manifests []byte) error {
	objects, err := sandbox.Decode(manifests)
	if err != nil {
		return err
	}
	if err := cluster.Apply(ctx, manifests); err != nil {
		return err
	}
	for _, object := range objects {
		if status, stated := object.Object["status"]; stated {
			if err := PatchStatus(ctx, cluster.Client, object, status); err != nil {
				return err
			}
		}
	}
	return nil
}

// PatchStatus merges fields into an object's status. With nil it removes the status.
func PatchStatus(ctx context.Context, c client.Client, object *unstructured.Unstructured, status any) error {
	patch, err := json.Marshal(map[string]any{"status": status})
	if err != nil {
		return err
	}
	if err := c.Status().Patch(ctx, object, client.RawPatch(types.MergePatchType, patch)); err != nil {
		return fmt.Errorf("patch the status of %s %s: %w", object.GetKind(), object.GetName(), err)
	}
	return nil
}
