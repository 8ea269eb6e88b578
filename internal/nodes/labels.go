package nodes

import (
	"cmp"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	// A Node is left alone if labelManaged or labelAzureManaged is false.
	labelManaged            = "zonesmith.dev/managed"
	labelAzureManaged       = "kubernetes.azure.com/managed"
	labelAzureResourceGroup = "kubernetes.azure.com/resource-group"
	labelAWSZoneID          = "topology.k8s.aws/zone-id"

	// annotationCloud names the cloud in which a Node's instance was found.
	annotationCloud = "zonesmith.dev/cloud"
	// annotationNodeIP is the kubelet's --node-ip.
	annotationNodeIP = "alpha.kubernetes.io/provided-node-ip"
)

// label is a stable key and its deprecated beta key. Both get the same value, because a cloud
// controller manager overwrites the first with the second.
type label struct{ stable, beta string }

var (
	zoneLabel   = label{corev1.LabelTopologyZone, corev1.LabelFailureDomainBetaZone}
	regionLabel = label{corev1.LabelTopologyRegion, corev1.LabelFailureDomainBetaRegion}
	typeLabel   = label{corev1.LabelInstanceTypeStable, corev1.LabelInstanceType}
)

func (l label) of(obj *metav1.ObjectMeta) string {
	return cmp.Or(obj.Labels[l.stable], obj.Labels[l.beta])
}

// fill sets the keys that are missing. If one key has a value, the other gets that value, so
// that fill never changes what the label says.
func (l label) fill(obj *metav1.ObjectMeta, value string) {
	value = cmp.Or(l.of(obj), value)
	for _, key := range []string{l.stable, l.beta} {
		if obj.Labels[key] == "" && value != "" {
			metav1.SetMetaDataLabel(obj, key, value)
		}
	}
}

// set replaces both keys, unless the cloud has no value.
func (l label) set(obj *metav1.ObjectMeta, value string) {
	if value != "" {
		metav1.SetMetaDataLabel(obj, l.stable, value)
		metav1.SetMetaDataLabel(obj, l.beta, value)
	}
}

var notInLabel = regexp.MustCompile(`[^A-Za-z0-9_.-]+`)

// labelValue makes a cloud's free text, such as "Rack 1 (east)", fit a label.
func labelValue(text string) string {
	text = strings.TrimLeft(notInLabel.ReplaceAllString(text, "-"), "-_.")
	return strings.TrimRight(text[:min(len(text), 63)], "-_.")
}
