// Package v1alpha1 is Zonesmith's API: its kinds, the annotations that it
// reads, and the reasons that it reports.
//
// +kubebuilder:object:generate=true
// +groupName=zonesmith.dev
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is the group and version of every kind in this package.
var GroupVersion = schema.GroupVersion{Group: "zonesmith.dev", Version: "v1alpha1"}

// AddToScheme registers the kinds of this package.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion,
		&DNSZone{}, &DNSZoneList{},
		&DNSAccess{}, &DNSAccessList{},
		&DNSMarker{}, &DNSMarkerList{},
		&DNSName{}, &DNSNameList{},
		&DNSRecord{}, &DNSRecordList{},
		&DNSSource{}, &DNSSourceList{},
		&ServiceExposure{}, &ServiceExposureList{},
	)
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
