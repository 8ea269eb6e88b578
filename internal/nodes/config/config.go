// Package config reads the configuration file of zonesmith-nodes. It imports no
// cloud's SDK.
package config

import (
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
)

// File is the whole configuration.
type File struct {
	Clouds []Cloud `yaml:"clouds,omitempty"`
	Mode   Mode    `yaml:"mode,omitempty"`
	// Refresh is how often the instance of a healthy Node is looked up again.
	Refresh time.Duration `yaml:"refresh,omitempty"`
	// Relabel lets labels follow an instance that has moved or been resized.
	Relabel bool `yaml:"relabel"`
	// Volumes turns on labels and node affinity for PersistentVolumes.
	Volumes     bool     `yaml:"volumes"`
	DeleteNodes Deletion `yaml:"deleteNodes,omitempty"`
}

// Mode is how much of a Node is ours to write.
type Mode string

const (
	// Full does the Node work of a cloud controller manager.
	Full Mode = "Full"
	// LabelsOnly fills in missing labels beside one.
	LabelsOnly Mode = "LabelsOnly"
)

// Deletion guards the deletion of Nodes whose instances are gone.
type Deletion struct {
	Enabled bool `yaml:"enabled"`
	// After is how long every look-up must have said that the instance is gone.
	After      time.Duration `yaml:"after"`
	MinNodeAge time.Duration `yaml:"minNodeAge"`
	MaxPerHour int           `yaml:"maxPerHour"`
}

// Cloud is one account. Exactly one provider is set.
type Cloud struct {
	Name string `yaml:"name,omitempty"`
	// NodeSelector claims Nodes whose providerID does not decide.
	NodeSelector *Selector `yaml:"nodeSelector,omitempty"`
	// IPFamilies filters and orders a Node's IP addresses. Empty keeps them all.
	IPFamilies []corev1.IPFamily `yaml:"ipFamilies,omitempty"`
	// KeepAddresses leaves the addresses that another controller gave a Node, while they are right.
	KeepAddresses bool `yaml:"keepAddresses,omitempty"`

	AWS        *AWS        `yaml:"aws,omitempty"`
	Azure      *Azure      `yaml:"azure,omitempty"`
	GCE        *GCE        `yaml:"gce,omitempty"`
	VSphere    *VSphere    `yaml:"vsphere,omitempty"`
	OpenStack  *OpenStack  `yaml:"openstack,omitempty"`
	CloudStack *CloudStack `yaml:"cloudstack,omitempty"`
}

// HasLoadBalancers reports whether Services may get load balancers in this cloud.
func (c Cloud) HasLoadBalancers() bool { return c.AWS != nil && c.AWS.LoadBalancers }

// Defaults returns what holds where a file is silent.
func Defaults() File {
	return File{
		Mode:        Full,
		Refresh:     5 * time.Minute,
		DeleteNodes: Deletion{After: 5 * time.Minute, MinNodeAge: 10 * time.Minute, MaxPerHour: 10},
	}
}

func (f File) check() error {
	switch {
	case len(f.Clouds) == 0:
		return errors.New("no cloud is configured; list one under clouds, as in `clouds: [{name: aws, aws: {region: us-west-2}}]`")
	case f.Mode != Full && f.Mode != LabelsOnly:
		return fmt.Errorf("mode is %q; give Full or LabelsOnly", f.Mode)
	case f.Refresh < time.Second:
		return errors.New("refresh must be at least 1s")
	case f.Mode == LabelsOnly && f.DeleteNodes.Enabled:
		return errors.New("mode LabelsOnly deletes no Nodes; remove deleteNodes, or give mode Full")
	}
	for i, c := range f.Clouds {
		if slices.ContainsFunc(f.Clouds[:i], func(earlier Cloud) bool { return earlier.Name == c.Name }) {
			return fmt.Errorf("two clouds are named %q; rename one", c.Name)
		}
		if c.HasLoadBalancers() && slices.ContainsFunc(f.Clouds[:i], Cloud.HasLoadBalancers) {
			return fmt.Errorf("cloud %q is the second with loadBalancers, and a Service cannot choose between them; keep it on one", c.Name)
		}
	}
	return nil
}

func (d Deletion) check() error {
	if d.After < 0 || d.MinNodeAge < 0 || d.MaxPerHour < 0 {
		return errors.New("after, minNodeAge and maxPerHour cannot be negative")
	}
	return nil
}

func (c Cloud) check() error {
	providers := 0
	for _, set := range []bool{c.AWS != nil, c.Azure != nil, c.GCE != nil, c.VSphere != nil, c.OpenStack != nil, c.CloudStack != nil} {
		if set {
			providers++
		}
	}
	switch {
	case c.Name == "" || len(content.IsLabelValue(c.Name)) > 0:
		return fmt.Errorf("the cloud's name is %q; give up to 63 letters, digits, dots, dashes and underscores", c.Name)
	case providers != 1:
		return fmt.Errorf("cloud %q needs the settings of exactly one of aws, azure, gce, vsphere, openstack and cloudstack", c.Name)
	}
	for i, family := range c.IPFamilies {
		if family != corev1.IPv4Protocol && family != corev1.IPv6Protocol || slices.Contains(c.IPFamilies[:i], family) {
			return fmt.Errorf("ipFamilies has %q; give IPv4, IPv6 or both, once each", family)
		}
	}
	return nil
}
