package config

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"regexp"
	"strings"
	"unicode"
)

// AWS is one region of one account. Credentials come from the SDK's default chain.
type AWS struct {
	Region   string `yaml:"region,omitempty"`
	Endpoint string `yaml:"endpoint,omitempty"`
	RoleARN  string `yaml:"roleARN,omitempty"`
	// ClusterID limits searches by name to instances tagged kubernetes.io/cluster/ID.
	ClusterID string `yaml:"clusterID,omitempty"`
	// ZoneIDLabel gives Nodes the label topology.k8s.aws/zone-id.
	ZoneIDLabel bool `yaml:"zoneIDLabel,omitempty"`
	// LoadBalancers gives a Network Load Balancer to each Service that asks for one by its class.
	LoadBalancers bool `yaml:"loadBalancers,omitempty"`
	// BackendSecurityGroup is attached to every load balancer, so that one rule of the Nodes'
	// security group can admit them all.
	BackendSecurityGroup string `yaml:"backendSecurityGroup,omitempty"`
	// ELBEndpoint is that of Elastic Load Balancing. Empty means Endpoint.
	ELBEndpoint string `yaml:"elbEndpoint,omitempty"`
}

var (
	awsRegion = regexp.MustCompile(`^[a-z]+(-[a-z]+)+-\d+$`)
	clusterID = regexp.MustCompile(`^([\w.-]*[\w-])?$`)
	groupID   = regexp.MustCompile(`^(sg-[0-9a-f]+)?$`)
)

func (c AWS) check() error {
	if !awsRegion.MatchString(c.Region) {
		return fmt.Errorf("region is %q; give one such as us-west-2", c.Region)
	}
	if !clusterID.MatchString(c.ClusterID) {
		return fmt.Errorf("clusterID is %+q; give what follows kubernetes.io/cluster/ in the instances' tag", c.ClusterID)
	}
	if c.LoadBalancers && c.ClusterID == "" {
		return errors.New("loadBalancers needs clusterID; give what follows kubernetes.io/cluster/ in the subnets' tag")
	}
	if !groupID.MatchString(c.BackendSecurityGroup) {
		return fmt.Errorf("backendSecurityGroup is %+q; give an ID such as sg-0123456789abcdef0", c.BackendSecurityGroup)
	}
	if err := endpoint(c.ELBEndpoint); err != nil {
		return fmt.Errorf("elbEndpoint: %w", err)
	}
	return endpoint(c.Endpoint)
}

// Azure is one subscription.
type Azure struct {
	SubscriptionID string `yaml:"subscriptionID,omitempty"`
	// ResourceGroup is where Nodes are sought by name, unless their label says otherwise.
	ResourceGroup string `yaml:"resourceGroup,omitempty"`
	// UserAssignedIdentityID is a client ID or a resource ID. Empty means the SDK's default chain.
	UserAssignedIdentityID string `yaml:"userAssignedIdentityID,omitempty"`
	Endpoint               string `yaml:"endpoint,omitempty"`
}

func (c Azure) check() error {
	return cmp.Or(plainID("subscriptionID", c.SubscriptionID), plainID("resourceGroup", c.ResourceGroup), endpoint(c.Endpoint))
}

// GCE is one project. Credentials are the application default ones.
type GCE struct {
	Project  string `yaml:"project,omitempty"`
	Endpoint string `yaml:"endpoint,omitempty"`
}

func (c GCE) check() error { return cmp.Or(plainID("project", c.Project), endpoint(c.Endpoint)) }

// VSphere is one vCenter.
type VSphere struct {
	Endpoint     string `yaml:"endpoint,omitempty"`
	Username     string `yaml:"username,omitempty"`
	PasswordFile string `yaml:"passwordFile,omitempty"`
	CAFile       string `yaml:"caFile,omitempty"`
	// A category that is named must exist. The defaults, k8s-zone and k8s-region, need not.
	ZoneCategory   string `yaml:"zoneCategory,omitempty"`
	RegionCategory string `yaml:"regionCategory,omitempty"`
	// InternalCIDRs is empty for every address that is not external.
	InternalCIDRs []netip.Prefix `yaml:"internalCIDRs,omitempty"`
	ExternalCIDRs []netip.Prefix `yaml:"externalCIDRs,omitempty"`
	// ExcludeCIDRs have addresses that are no Node's, such as a virtual IP that moves between VMs.
	ExcludeCIDRs []netip.Prefix `yaml:"excludeCIDRs,omitempty"`
	// FirstAddressOnly gives a Node one internal and one external address of each family, and
	// ShortOSNames spells its instance type, as vSphere's cloud controller manager does.
	FirstAddressOnly bool `yaml:"firstAddressOnly,omitempty"`
	ShortOSNames     bool `yaml:"shortOSNames,omitempty"`
}

func (c VSphere) check() error {
	return cmp.Or(required("endpoint", c.Endpoint), endpoint(c.Endpoint), required("username", c.Username), required("passwordFile", c.PasswordFile))
}

// OpenStack is one region of one project, described in a clouds.yaml.
type OpenStack struct {
	// Cloud is the entry's name.
	Cloud string `yaml:"cloud,omitempty"`
	// CloudsFile is empty for the usual places.
	CloudsFile string `yaml:"cloudsFile,omitempty"`
	// Region and Endpoint, which is Keystone's, override the entry's.
	Region   string `yaml:"region,omitempty"`
	Endpoint string `yaml:"endpoint,omitempty"`
	// PublicNetworks have fixed addresses that are external.
	PublicNetworks []string `yaml:"publicNetworks,omitempty"`
	// InternalNetworks give the internal addresses, in this order. Empty means all other
	// networks, by name.
	InternalNetworks []string `yaml:"internalNetworks,omitempty"`
}

func (c OpenStack) check() error { return cmp.Or(required("cloud", c.Cloud), endpoint(c.Endpoint)) }

// CloudStack is one account or project.
type CloudStack struct {
	Endpoint      string `yaml:"endpoint,omitempty"`
	APIKeyFile    string `yaml:"apiKeyFile,omitempty"`
	SecretKeyFile string `yaml:"secretKeyFile,omitempty"`
	CAFile        string `yaml:"caFile,omitempty"`
	ProjectID     string `yaml:"projectID,omitempty"`
	// Region is empty for the name of each instance's zone.
	Region string `yaml:"region,omitempty"`
	// AlphanumericLabels keeps only the letters and digits of zones and instance types, as
	// CloudStack's cloud controller manager does.
	AlphanumericLabels bool `yaml:"alphanumericLabels,omitempty"`
}

func (c CloudStack) check() error {
	return cmp.Or(required("endpoint", c.Endpoint), endpoint(c.Endpoint), required("apiKeyFile", c.APIKeyFile), required("secretKeyFile", c.SecretKeyFile))
}

func required(key, value string) error {
	if value == "" {
		return fmt.Errorf("%s is missing; add it", key)
	}
	return nil
}

// plainID checks a setting that is compared with providerIDs, where a stray character would
// silently match no Node.
func plainID(key, value string) error {
	if strings.ContainsFunc(value, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_.:()", r)
	}) {
		return fmt.Errorf("%s is %+q; give the bare ID, without spaces, slashes or the like", key, value)
	}
	return required(key, value)
}

// endpoint does not quote its argument, which might hold a password.
func endpoint(text string) error {
	u, err := url.Parse(text)
	if text != "" && (err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Host == "" || u.User != nil) {
		return errors.New("endpoint must be a URL such as https://cloud.example.com, with no user or password")
	}
	return nil
}
