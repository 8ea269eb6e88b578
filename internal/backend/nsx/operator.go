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

// awaitingHolder marks a record of the operator's as given to its holder. It is then never swept,
// and no other object can take it.
func awaitingHolder(o record.Owner, cluster string) record.Owner {
	if o.Holder == (record.Object{}) {
		return record.Owner{ID: OperatorOwnerID(cluster)}
	}
	return record.Owner{ID: o.ID, Holder: o.Holder.AsAdopter()}
}

// withoutOperatorsTwins leaves out each record that the operator has made beside one of ours, of
// the same name and type. The operator looks after that one, and ours must not freeze because of it.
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

// replacementOf returns a new record with the contents of one of the operator's, and without its tags.
func replacementOf(old, fresh dnsRecord) dnsRecord {
	fresh.Values, fresh.TTL = old.Values, old.TTL
	fresh.Tags = slices.DeleteFunc(slices.Clone(old.Tags), func(t tag) bool { return strings.HasPrefix(t.Scope, "nsx-op/") })
	return fresh
}
