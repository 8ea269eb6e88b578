package open

import (
	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/builtin/config"
	"github.com/zonesmith/zonesmith/internal/builtin/store"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

type builtinKind struct{}

// secretNames leaves out the keys. They are the name server's, and names are
// published whatever becomes of them.
func (builtinKind) secretNames() []string { return nil }
func (builtinKind) places() []string      { return nil }

// traits opens the store, which takes neither credentials nor a client.
func (builtinKind) traits(in Inputs) backend.Traits {
	apex, _ := store.ParseApex(in.Builtin().ZoneKey, in.Backend.Builtin) // open reports the error.
	return store.New(store.Config{Apex: apex, MaxTargets: builtinMaxTargets(in.Backend.Builtin)}).Traits()
}

func (builtinKind) open(in Inputs, cluster Cluster) (backend.Backend, error) {
	apex, err := in.Builtin().Parse()
	if err != nil {
		return nil, err
	}
	return store.New(store.Config{
		Client:     cluster.Client,
		Namespace:  cluster.Namespace,
		Apex:       apex,
		OwnerID:    in.OwnerID,
		Cache:      cluster.Cache,
		WriteLimit: cluster.WriteLimit,
		MaxTargets: builtinMaxTargets(in.Backend.Builtin),
	}), nil
}

// builtinMaxTargets keeps a zone with secondaries within BIND's default limit, because a secondary
// that meets a larger set gives up the whole transfer. BIND's 100 types at a name are out of reach.
func builtinMaxTargets(spec *v1alpha1.BuiltinBackend) int {
	switch {
	case spec.MaxRecordsPerType != nil:
		return int(*spec.MaxRecordsPerType)
	case len(spec.Secondaries) > 0:
		return bindMaxRecordsPerType
	}
	return 0
}

// Builtin returns the zone's settings for the built-in name server.
func (in Inputs) Builtin() config.Zone {
	return config.Zone{ZoneKey: record.ZoneKey{Domain: in.Domain, View: in.View}, Spec: in.Backend.Builtin}
}
