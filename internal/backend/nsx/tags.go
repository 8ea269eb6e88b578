package nsx

import (
	"slices"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

type tag struct {
	Scope string `json:"scope"`
	Value string `json:"tag"`
}

// Our tags are a stored format. The holder takes three, since a name alone can
// fill 253 of a tag's 255 characters.
const (
	scopeOwner     = "zonesmith/owner"
	scopeKind      = "zonesmith/holder_kind"
	scopeNamespace = "zonesmith/holder_namespace"
	scopeName      = "zonesmith/holder_name"
)

// nsx-operator's tags.
const (
	operatorCluster   = "nsx-op/cluster"
	operatorKind      = "nsx-op/dns_for"
	operatorNamespace = "nsx-op/dns_owner_namespace"
	operatorName      = "nsx-op/dns_owner_name"
)

var operatorKinds = map[string]record.Kind{
	"service": "Service", "gateway": "Gateway", "httproute": "HTTPRoute", "grpcroute": "GRPCRoute", "tlsroute": "TLSRoute",
}

// OperatorOwnerID is the owner ID that nsx-operator's records for a cluster have
// where they are not adopted.
func OperatorOwnerID(cluster string) string { return "nsx-operator/" + cluster }

func hasOurTags(tags []tag) bool {
	return slices.ContainsFunc(tags, func(t tag) bool { return t.Scope == scopeOwner })
}

// ownerOf reads a record's tags.
func (c Config) ownerOf(tags []tag) record.Owner {
	o := c.taggedOwner(tags)
	if o.ID == c.OwnerID && c.operatorWrites(tags) {
		return awaitingHolder(o, c.AdoptCluster)
	}
	return o
}

// taggedOwner prefers our tags: those of nsx-operator stay on a record after we have changed it.
func (c Config) taggedOwner(tags []tag) record.Owner {
	if hasOurTags(tags) {
		return owner(tagValue(tags, scopeOwner), record.Kind(tagValue(tags, scopeKind)), tagValue(tags, scopeNamespace), tagValue(tags, scopeName))
	}
	cluster := tagValue(tags, operatorCluster)
	if cluster == "" {
		return record.Owner{}
	}
	id := OperatorOwnerID(cluster)
	if cluster == c.AdoptCluster {
		id = c.OwnerID
	}
	return owner(id, operatorKinds[tagValue(tags, operatorKind)], tagValue(tags, operatorNamespace), tagValue(tags, operatorName))
}

// owner leaves out a holder that is stated only in part.
func owner(id string, kind record.Kind, namespace, name string) record.Owner {
	if id == "" || kind == "" || name == "" || namespace == "" && !kind.MayLackNamespace() {
		return record.Owner{ID: id}
	}
	return record.Owner{ID: id, Holder: record.Object{Kind: kind, Namespace: namespace, Name: name}}
}

// tagValue returns the value under a scope, or "" if several tags disagree about it.
func tagValue(tags []tag, scope string) (value string) {
	for _, t := range tags {
		if t.Scope != scope {
			continue
		}
		if value != "" && t.Value != value {
			return ""
		}
		value = t.Value
	}
	return value
}

// retag returns tags that state an owner, and keep all that are not ours.
func retag(tags []tag, o record.Owner) []tag {
	tags = slices.Clone(tags)
	for _, ours := range []tag{
		{scopeOwner, o.ID}, {scopeKind, string(o.Holder.Kind)}, {scopeNamespace, o.Holder.Namespace}, {scopeName, o.Holder.Name},
	} {
		tags = slices.DeleteFunc(tags, func(t tag) bool { return t.Scope == ours.Scope })
		if ours.Value != "" {
			tags = append(tags, ours)
		}
	}
	return tags
}
