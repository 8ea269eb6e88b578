package plan

import (
	"context"
	"maps"
	"net/netip"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/ledger"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
	"github.com/zonesmith/zonesmith/internal/engine"
	"github.com/zonesmith/zonesmith/internal/engine/lookup"
)

// Incremental is a simulation that follows edits to its world's objects, at the cost of the names
// that each edit affects. An edit to what grants names needs a new one: a zone's spec, a
// DNSSource, or the labels of a namespace. It is not safe for concurrent use, but its Results are.
type Incremental struct {
	run *run

	// mu guards affected, since a question to a Result is a step of the same engine.
	mu       sync.Mutex
	affected sets.Set[record.Object]
}

// Follow starts an incremental simulation of a world, with empty backends.
func Follow(ctx context.Context, w *World, settings Settings) (_ *Incremental, err error) {
	// This ledger sees neither `zonesmith release` nor a name that the controller never gave, so
	// it keeps no reservations. The zones' status has the true ones.
	unreserved := *w
	unreserved.Zones = maps.Clone(w.Zones)
	for name, zone := range unreserved.Zones {
		zone.Spec.ReserveFor = &metav1.Duration{}
		unreserved.Zones[name] = zone
	}
	inc := &Incremental{affected: sets.New[record.Object]()}
	inc.run, err = Simulation{Settings: settings, World: &unreserved}.settle(ctx, func(effects ledger.Effects) {
		inc.mu.Lock()
		defer inc.mu.Unlock()
		maps.Copy(inc.affected, effects.Objects)
	})
	if err != nil {
		return nil, err
	}
	inc.run.Changes, inc.run.Warnings, inc.affected = nil, nil, sets.New[record.Object]()
	return inc, nil
}

// Objects returns those that ask for names.
func (inc *Incremental) Objects() sets.Set[record.Object] { return sets.KeySet(inc.run.claims) }

// Update takes in the world's present state of some objects. It returns the objects whose names
// may have changed. With lookUpAll it also resolves the balancers' host names again.
func (inc *Incremental) Update(ctx context.Context, edited sets.Set[record.Object], lookUpAll bool) (sets.Set[record.Object], error) {
	r := inc.run
	var updates []source.Update
	for id := range edited {
		if obj := r.World.Objects[id]; obj != nil {
			updates = append(updates, r.inventory.Set(id.Kind, obj)...)
		} else {
			gone := &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Namespace: id.Namespace, Name: id.Name}}
			updates = append(updates, r.inventory.Remove(id.Kind, gone, true)...)
		}
	}
	if lookUpAll || r.inventory.HasNewHostnames() {
		known, hosts := r.inventory.Hostnames()
		if lookUpAll {
			hosts = append(hosts, known...)
		}
		lookup.Addresses(ctx, r.Options.Resolver, hosts, func(host record.Name, addresses []netip.Addr) {
			updates = append(updates, r.inventory.SetAddresses(host, addresses)...)
		})
	}

	changed, names := sets.New[record.Object](), sets.New[record.Name]()
	r.engine.Update(func(tx engine.Tx) {
		inc.setNamespaces(tx, edited, updates)
		for _, u := range updates {
			for _, request := range slices.Concat(r.claims[u.Object].Requests, u.Requests) {
				names.Insert(request.Name)
			}
			if r.claims[u.Object] = u.Claim; r.World.Objects[u.Object] == nil {
				delete(r.claims, u.Object)
			}
			changed.Insert(u.Object)
			// Nobody could release this ledger's brake.
			u.Explained = true
			tx.SetClaims(u)
		}
	})
	if _, err := r.rehearse(ctx); err != nil {
		return nil, err
	}
	// The members of a pool show each other's targets, though their verdicts stay the same.
	r.engine.View(func(book ledger.Reader) {
		for name := range names {
			for _, h := range holdingsOf(book, name) {
				changed.Insert(slices.Collect(maps.Keys(h.sets))...)
			}
		}
	})
	inc.mu.Lock()
	defer inc.mu.Unlock()
	maps.Copy(changed, inc.affected)
	clear(inc.affected)
	return changed, nil
}

// setNamespaces tells the ledger of the namespaces that were edited, or that a claim is the first to mention.
func (inc *Incremental) setNamespaces(tx engine.Tx, edited sets.Set[record.Object], updates []source.Update) {
	r, due := inc.run, sets.New[string]()
	for id := range edited {
		if id.Kind == source.KindNamespace {
			due.Insert(id.Name)
		}
	}
	for _, u := range updates {
		if _, known := r.namespaces[u.Object.Namespace]; !known && u.Object.Namespace != "" {
			due.Insert(u.Object.Namespace)
		}
	}
	if len(due) > 0 {
		r.namespaces = maps.Clone(r.namespaces) // Earlier Results keep the old map.
	}
	for name := range due {
		ns, listed := r.World.Objects[record.Object{Kind: source.KindNamespace, Name: name}].(*corev1.Namespace)
		if !listed {
			ns = bareNamespace(name)
		}
		r.namespaces[name] = tx.SetNamespace(ns)
	}
}

// Result returns the names of some objects. Its other methods ask the ledger as it is when they are called.
func (inc *Incremental) Result(objects sets.Set[record.Object]) *Result {
	part, result := *inc.run, *inc.run.Result
	part.Result, part.claims = &result, make(map[record.Object]claim.Claim, len(objects))
	for id := range objects {
		if c, asks := inc.run.claims[id]; asks {
			part.claims[id] = c
		}
	}
	result.Unseen = part.unseen()
	part.engine.View(part.report)
	return &result
}
