package migrate

import (
	"slices"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// derivePTR translates --create-ptr, and the flag that the rfc2136 provider had for it before.
func (t *translation) derivePTR() {
	flags := slices.DeleteFunc([]string{"create-ptr", "rfc2136-create-ptr"}, func(flag string) bool { return !t.on(flag, "") })
	if len(flags) == 0 {
		return
	}
	fate, detail := Unsupported, "none of the zones is a reverse zone; give one with --zone, as in 2.0.192.in-addr.arpa"
	for i := range t.Zones {
		spec := &t.Zones[i].Spec
		if !record.Name(spec.Domain).IsReverse() {
			continue
		}
		fate, detail = Differs, "spec.derivePTR, which gives an address one PTR record, and not one for each of its names"
		spec.DerivePTR = true
		for j, rule := range spec.Allow {
			if ptr := v1alpha1.RecordType(record.PTR); !slices.Contains(rule.RecordTypes, ptr) {
				spec.Allow[j].RecordTypes = append(slices.Clip(rule.RecordTypes), ptr)
			}
		}
	}
	for _, flag := range flags {
		t.report(flag, fate, detail)
	}
	if fate == Differs {
		t.step("PTR records are derived only for addresses in an object's status. Before you set policy: Sync, " +
			"ask in DNSNames for those of DNSEndpoints and of target annotations")
	}
}
