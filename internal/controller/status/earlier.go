package status

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/controller/sourcewatch"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// earlierTerm is what the last leader left in the DNSAccesses, by namespace. For an
// object with no condition it is the only lasting trace of what was reported:
// Events expire.
type earlierTerm map[string]v1alpha1.DNSAccessStatus

// reported says whether an earlier leader has created the Events for an object's present verdicts.
func (e earlierTerm) reported(object record.Object, s sourcewatch.State) bool {
	// A Node has no DNSAccess, but any shows that there has been a leader.
	access, hadLeader := e[cmp.Or(object.Namespace, metav1.NamespaceDefault)]
	if !hadLeader || s.Changed || s.Report.Written {
		return false
	}
	if object.Namespace == "" || int(access.Refused+access.Pending+access.Skipped) > len(access.Unpublished) {
		return true
	}

	then := slices.DeleteFunc(slices.Clone(access.Unpublished), func(n v1alpha1.UnpublishedName) bool {
		return n.Object.Kind != string(object.Kind) || n.Object.Name != object.Name
	})
	now := slices.DeleteFunc(slices.Clone(s.Report.Verdicts), claim.Verdict.None)
	return len(then) == len(now) && !slices.ContainsFunc(now, func(v claim.Verdict) bool {
		return !slices.ContainsFunc(then, func(n v1alpha1.UnpublishedName) bool { return n.Message == v.Message })
	})
}
