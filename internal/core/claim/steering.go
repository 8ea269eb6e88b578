package claim

import (
	"slices"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// Steering is an object's say in which targets of its names are answered.
type Steering struct {
	Check Check
	// Port and Path are a probe's.
	Port uint16
	Path string

	Priority uint16
	// Weight is 1 unless Weighted says that it was given.
	Weight   uint8
	Weighted bool
}

// DefaultSteering is that of an object which says nothing.
var DefaultSteering = Steering{Weight: 1}

// Check is how a target's health is judged. Empty means that it is always healthy.
type Check string

// The checks. All but the first are probes.
const (
	CheckEndpoints Check = "endpoints"
	CheckTCP       Check = "tcp"
	CheckHTTP      Check = "http"
	CheckHTTPS     Check = "https"
)

// Probed reports whether the check is a probe.
func (c Check) Probed() bool { return c != "" && c != CheckEndpoints }

// Unready is what CheckEndpoints has found wrong with a request's targets.
type Unready struct {
	// All, if set, says why none of them can serve the name.
	All string
	// Targets are the values of those that belong to Services with no ready endpoint.
	Targets record.List
}

// Why returns "" for a target that is ready. The receiver may be nil.
func (u *Unready) Why(target string) string {
	switch {
	case u == nil:
		return ""
	case u.All == "" && slices.Contains(u.Targets.Items(), target):
		return "the Service behind this address has no ready endpoint"
	}
	return u.All
}
