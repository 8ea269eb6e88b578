package nodes

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/zonesmith/zonesmith/internal/nodes/cloud"
)

// route returns the cloud of a Node, or nil for a Node that is to be left alone.
// It never tries a name in several clouds.
func route(node *corev1.Node, finders []*finder) (*finder, notice) {
	if isUnmanaged(node) {
		return nil, notice{}
	}
	where := func(keep func(*finder) bool) []*finder {
		return slices.DeleteFunc(slices.Clone(finders), func(f *finder) bool { return !keep(f) })
	}
	// The rules are tried in order, and the first that matches any cloud decides.
	rules := []func(*finder) bool{func(f *finder) bool {
		s := f.config.NodeSelector
		return s != nil && !s.Empty() && s.Matches(labels.Set(node.Labels))
	}}
	catchAll := func(f *finder) bool { return f.config.NodeSelector != nil && f.config.NodeSelector.Empty() }
	switch {
	case node.Spec.ProviderID != "":
		finders = where(func(f *finder) bool { return f.cloud.Owns(node.Spec.ProviderID) })
		foundBefore := func(f *finder) bool { return node.Annotations[annotationCloud] == f.config.Name }
		rules = append(slices.Insert(rules, 0, foundBefore), catchAll, func(*finder) bool { return true })
	case hasTaint(node, taintUninitialized):
		rules = append(rules, catchAll, func(f *finder) bool { return len(finders) == 1 && f.config.NodeSelector == nil })
	}

	for _, rule := range rules {
		chosen := where(rule)
		if len(chosen) == 1 {
			return chosen[0], notice{}
		}
		if len(chosen) > 1 {
			return nil, notice{reasonNoCloud, "The clouds " + chosen[0].config.Name + " and " + chosen[1].config.Name +
				" both fit the Node; give each a nodeSelector that tells them apart"}
		}
	}
	switch {
	case !hasTaint(node, taintUninitialized):
		return nil, notice{}
	case node.Spec.ProviderID == "":
		return nil, notice{reasonNoCloud, "The Node has no providerID and matches no cloud's nodeSelector; give it either, or the label " + labelManaged + "=false"}
	}
	return nil, foreignIDWarning(node)
}

func foreignIDWarning(node *corev1.Node) notice {
	return notice{reasonNoCloud, "The providerID " + node.Spec.ProviderID + " lies in no configured cloud; check the region, project or subscription, " +
		"or give the Node the label " + labelManaged + "=false"}
}

func isUnmanaged(node *corev1.Node) bool {
	return strings.EqualFold(node.Labels[labelManaged], "false") || strings.EqualFold(node.Labels[labelAzureManaged], "false")
}

func queryOf(node *corev1.Node) cloud.Query {
	return cloud.Query{
		ProviderID:    node.Spec.ProviderID,
		Name:          node.Name,
		SystemUUID:    node.Status.NodeInfo.SystemUUID,
		ResourceGroup: node.Labels[labelAzureResourceGroup],
	}
}
