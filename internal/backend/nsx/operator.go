package nsx

import (
	"slices"
	"strings"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// This file is for Config.BesideOperator. A running nsx-operator remembers its records by their IDs.
// It rewrites or deletes them with no look at NSX, and cannot see any other. So the two never share a
// record: one that Zonesmith takes over is replaced, in one transaction, by a record with another ID.

// operatorWrites reports whether a record is one that the running operator counts as its own.
func (c Config) operatorWrites(tags []tag) bool {
	return c.BesideOperator && c.AdoptCluster != "" && tagValue(tags, operatorCluster) == c.AdoptCluster
}

// awaitingHolder returns the owner that one of the operator's records is read with. Only the object
// that the record's tags name can take the record over, and until then Zonesmith never deletes it.
func awaitingHolder(o record.Owner, cluster string) record.Owner {
	if o.Holder == (record.Object{}) {
		return record.Owner{ID: OperatorOwnerID(cluster)}
	}
	return record.Owner{ID: o.ID, Holder: o.Holder.AsAdopter()}
}

// withoutOperatorsTwins leaves out each record that the operator has made beside one of ours, of
// the same name and type. Otherwise setsOf would read the pair as having no owner, and ours could
// no longer be changed.
func (c Config) withoutOperatorsTwins(records []dnsRecord) []dnsRecord {
	if !c.BesideOperator || len(records) < 2 {
		return records
	}
	return slices.DeleteFunc(slices.Clone(records), func(r dnsRecord) bool {
		return c.operatorWrites(r.Tags) && slices.ContainsFunc(records, func(twin dnsRecord) bool {
			return typeOf(twin) == typeOf(r) && !c.operatorWrites(twin.Tags) && tagValue(twin.Tags, scopeOwner) == c.OwnerID
		})
	})
}

// replacementOf gives a new record the contents of an edited record of the operator's, without
// the operator's tags.
func replacementOf(edited, fresh dnsRecord) dnsRecord {
	fresh.Values, fresh.TTL = edited.Values, edited.TTL
	fresh.Tags = slices.DeleteFunc(slices.Clone(edited.Tags), func(t tag) bool { return strings.HasPrefix(t.Scope, "nsx-op/") })
	return fresh
}
