package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/api/validate/content"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/backend/nsx"
	"github.com/zonesmith/zonesmith/internal/controller"
	"github.com/zonesmith/zonesmith/internal/core/nsxgrant"
)

// nsxFlags turn on vSphere namespace grants, and give the backend of their zones.
type nsxFlags struct {
	grants  bool
	backend v1alpha1.NSXBackend
}

func (n *nsxFlags) register(f *pflag.FlagSet) {
	f.BoolVar(&n.grants, "nsx-grants", false, "take zones and grants from nsx-operator's VPCNetworkConfigurations; implies --strict-names")
	f.StringSliceVar(&n.backend.Managers, "nsx-managers", nil, "with --nsx-grants: addresses of the NSX Managers")
	f.StringVar(&n.backend.CredentialsSecretRef.Name, "nsx-secret", "", "with --nsx-grants: Secret in the system namespace that has the credentials for NSX")
	f.StringSliceVar(&n.backend.Thumbprints, "nsx-thumbprints", nil, "with --nsx-grants: digests of the managers' certificates, to trust in place of a CA")
	f.StringVar(&n.backend.AdoptCluster, "nsx-adopt-cluster", "", "with --nsx-grants: take over the records that nsx-operator wrote for this cluster")
	f.BoolVar(&n.backend.BesideOperator, "nsx-beside-operator", false,
		"with --nsx-adopt-cluster: leave to a running nsx-operator the objects that it publishes, until each is moved over; implies --condition-type="+v1alpha1.ConditionDNSRecordReady)
}

func (n *nsxFlags) apply(o *controller.Options, conditionTypeGiven bool) error {
	secret := n.backend.CredentialsSecretRef.Name
	switch {
	case n.backend.BesideOperator && n.backend.AdoptCluster == "":
		return errors.New("--nsx-beside-operator needs --nsx-adopt-cluster, which is the tag nsx-op/cluster on the operator's records")
	case !n.grants && len(n.backend.Managers)+len(n.backend.Thumbprints)+len(secret)+len(n.backend.AdoptCluster) > 0:
		return errors.New("the other --nsx- flags need --nsx-grants; a DNSZone has those settings under backend.nsx")
	case !n.grants:
		return nil
	case len(n.backend.Managers) == 0 || secret == "":
		return errors.New("--nsx-grants needs --nsx-managers and --nsx-secret")
	case len(content.IsDNS1123Subdomain(secret)) > 0:
		return fmt.Errorf("--nsx-secret %q is not the name of a Secret; give the name alone, and keep the Secret in %s", secret, o.SystemNamespace)
	}
	if _, err := nsx.ParseManagers(n.backend.Managers); err != nil {
		return fmt.Errorf("--nsx-managers: %w", err)
	}
	if _, err := nsx.ParseThumbprints(n.backend.Thumbprints); err != nil {
		return fmt.Errorf("--nsx-thumbprints: %w", err)
	}
	if n.backend.BesideOperator && !conditionTypeGiven {
		// The operator removes Ready from every LoadBalancer Service that it does not publish.
		o.ConditionType = v1alpha1.ConditionDNSRecordReady
	}
	o.NSXGrants = &n.backend
	o.Source = nsxgrant.SourceOptions(o.Source)
	return nil
}
