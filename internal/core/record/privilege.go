package record

import "slices"

// Privilege is a setting that spends money or reaches beyond its name, and so
// needs the zone's consent. It is spelled as the annotation that asks for it.
type Privilege string

// The privileges.
const (
	PrivilegeHealthCheck     Privilege = "aws-health-check-id"
	PrivilegeCustomHostnames Privilege = "cloudflare-custom-hostname"
	PrivilegeRegionKey       Privilege = "cloudflare-region-key"
	// PrivilegeProperties covers a webhook's properties, since nothing is known of what they do.
	PrivilegeProperties Privilege = "webhook-*"
)

// Limit returns the settings without those that need a privilege other than
// these. If it drops any, it also returns one of the missing privileges.
func (s Settings) Limit(privileges []Privilege) (_ Settings, missing Privilege) {
	limit := func(p Privilege, setting *string) {
		if *setting != "" && !slices.Contains(privileges, p) {
			*setting, missing = "", p
		}
	}
	limit(PrivilegeHealthCheck, &s.Routing.HealthCheckID)
	limit(PrivilegeCustomHostnames, (*string)(&s.CustomHostnames))
	limit(PrivilegeRegionKey, &s.RegionKey)
	limit(PrivilegeProperties, (*string)(&s.Properties))
	return s, missing
}
