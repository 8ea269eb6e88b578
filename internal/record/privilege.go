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
	// PrivilegeProperties is one because nothing is known of what they do.
	PrivilegeProperties Privilege = "webhook-*"
)

// Limit returns the settings without those that need a privilege other than
// these, and one of the privileges that were wanting, if any was.
func (s Settings) Limit(privileges []Privilege) (_ Settings, wanting Privilege) {
	limit := func(p Privilege, setting *string) {
		if *setting != "" && !slices.Contains(privileges, p) {
			*setting, wanting = "", p
		}
	}
	limit(PrivilegeHealthCheck, &s.Routing.HealthCheckID)
	limit(PrivilegeCustomHostnames, (*string)(&s.CustomHostnames))
	limit(PrivilegeRegionKey, &s.RegionKey)
	limit(PrivilegeProperties, (*string)(&s.Properties))
	return s, wanting
}
