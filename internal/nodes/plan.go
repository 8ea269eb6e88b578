package nodes

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zonesmith/zonesmith/internal/nodes/cloud"
	"github.com/zonesmith/zonesmith/internal/nodes/config"
)

const (
	taintUninitialized = "node.cloudprovider.kubernetes.io/uninitialized"
	taintShutdown      = "node.cloudprovider.kubernetes.io/shutdown"
)

// plan returns a Node as it should be, given its instance, and any warning about it.
func plan(file config.File, in config.Cloud, node *corev1.Node, instance cloud.Instance) (*corev1.Node, notice) {
	node = node.DeepCopy()
	if !instance.State.Exists() {
		if file.Mode == config.Full && isReady(node) {
			// A ready kubelet shows that the instance runs, though the cloud does not show it.
			removeTaint(node, taintShutdown)
		}
		return node, notFoundWarning(node, in, instance)
	}
	if node.Spec.ProviderID == "" && instance.State == cloud.Stopped {
		// The Node's own instance may have the same name and not be listed yet, and a
		// providerID can never be changed.
		if file.Mode == config.Full {
			markShutdown(node, !isReady(node))
		}
		return node, notice{reasonStopped, "The only instance with the Node's name is stopped, and is not taken for the Node's until it runs"}
	}
	if file.Mode == config.LabelsOnly {
		return node, planLabels(node, instance, file.Relabel)
	}

	var warning notice
	isNew := hasTaint(node, taintUninitialized)
	switch addresses, err := addressesOf(node, instance, in); {
	case err == nil:
		node.Status.Addresses = addresses
		removeTaint(node, taintUninitialized)
	case isNew:
		return node, notice{reasonNoAddress, "The Node stays uninitialized: " + err.Error()}
	default:
		warning = notice{reasonNoAddress, "The Node keeps its addresses: " + err.Error()}
	}
	node.Spec.ProviderID = cmp.Or(node.Spec.ProviderID, instance.ProviderID)
	metav1.SetMetaDataAnnotation(&node.ObjectMeta, annotationCloud, in.Name)
	warning = cmp.Or(planLabels(node, instance, isNew || file.Relabel), warning)

	// A cloud may call an instance stopped for a while after it has started, so a ready
	// kubelet is believed over the cloud.
	markShutdown(node, instance.State == cloud.Stopped && !isReady(node))
	switch {
	case instance.State == cloud.Running:
		return node, warning
	case isReady(node):
		return node, notice{reasonStopped, "The instance is reported as stopped; the Node is kept, and tainted once it is not ready"}
	}
	return node, notice{reasonStopped, "The instance is stopped; the Node is kept, and tainted until it runs again"}
}

// notFoundWarning explains why an instance was not found.
func notFoundWarning(node *corev1.Node, in config.Cloud, instance cloud.Instance) notice {
	switch {
	case instance.State == cloud.Gone && node.Annotations[annotationCloud] == in.Name:
		return notice{reasonGone, fmt.Sprintf("The cloud %s no longer has the instance %s", in.Name, node.Spec.ProviderID)}
	case instance.State == cloud.Gone:
		return notice{reasonNotFound, fmt.Sprintf("The cloud %s shows no instance %s; unless it is very new or deleted, check the account", in.Name, node.Spec.ProviderID)}
	case errors.Is(instance.Why, cloud.ErrNotFound):
		return notice{reasonNotFound, fmt.Sprintf("In the cloud %s, %v", in.Name, instance.Why)}
	}
	return notice{reasonLookupFailed, fmt.Sprintf("Cannot look the Node up in the cloud %s: %v", in.Name, instance.Why)}
}

func planLabels(node *corev1.Node, instance cloud.Instance, replace bool) (moved notice) {
	if instance.ZoneID != "" && (replace || node.Labels[labelAWSZoneID] == "") {
		metav1.SetMetaDataLabel(&node.ObjectMeta, labelAWSZoneID, labelValue(instance.ZoneID))
	}
	for _, l := range []struct {
		label
		value string
	}{{zoneLabel, instance.Zone}, {regionLabel, instance.Region}, {typeLabel, instance.Type}} {
		value := labelValue(l.value)
		if replace {
			l.set(&node.ObjectMeta, value)
		}
		l.fill(&node.ObjectMeta, value)
		if has := l.of(&node.ObjectMeta); l.label != typeLabel && value != "" && has != value {
			moved = cmp.Or(moved, notice{reasonMoved, fmt.Sprintf(
				"The instance is in %s, but the label %s says %s; move it back, or set `relabel: true`", value, l.stable, has)})
		}
	}
	return moved
}

func markShutdown(node *corev1.Node, down bool) {
	if !down {
		removeTaint(node, taintShutdown)
	} else if !hasTaint(node, taintShutdown) {
		node.Spec.Taints = append(node.Spec.Taints, corev1.Taint{Key: taintShutdown, Effect: corev1.TaintEffectNoSchedule})
	}
}

func hasTaint(node *corev1.Node, key string) bool {
	return slices.ContainsFunc(node.Spec.Taints, func(t corev1.Taint) bool { return t.Key == key })
}

func removeTaint(node *corev1.Node, key string) {
	node.Spec.Taints = slices.DeleteFunc(node.Spec.Taints, func(t corev1.Taint) bool { return t.Key == key })
}

func isReady(node *corev1.Node) bool {
	return slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
		return c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue
	})
}
