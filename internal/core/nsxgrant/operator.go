package nsxgrant

import "github.com/zonesmith/zonesmith/internal/core/source"

// The API of nsx-operator, and the kind that has its grants.
const (
	Group      = "crd.nsx.vmware.com"
	Version    = "v1alpha1"
	ConfigKind = "VPCNetworkConfiguration"
)

// SourceOptions adds the options that --nsx-grants implies. With them an object asks for the
// same names as it does under nsx-operator.
func SourceOptions(o source.Options) source.Options {
	o.StrictNames, o.SkipGatewayServices = true, true
	return o
}
