package engine

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/ledger"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/roundrobin"
)

// A new ledger is built from the cluster's objects and the backends' records. This file has the
// little that is in neither, and that a leader therefore keeps in each DNSZone's status.

// maxStored bounds each list in a zone's status, so that the object stays well within what etcd takes.
const maxStored = 2000

// loadStatus gives the ledger what an earlier leader has stored with a zone.
func (tx Tx) loadStatus(zone *v1alpha1.DNSZone) {
	for _, r := range zone.Status.Reservations {
		tx.e.ledger.Reserve(zone.Name, parseReservation(r))
	}
	tx.endReleased(zone)
	tx.loadReferences(zone)
	for _, h := range zone.Status.Handovers {
		tx.e.ledger.ExpectHandover(zone.Name, ledger.Handover{Name: record.Name(h.Name), From: h.From, To: h.To})
	}
	for _, h := range zone.Status.ChildZoneHolders {
		holder := claim.ObjectOf(h.Holder)
		tx.e.ledger.ExpectChildHolder(zone.Name, ledger.ChildHolder{Name: record.Name(h.Name), Type: record.Type(h.Type), Holder: holder})
	}
}

func parseReservation(r v1alpha1.Reservation) ledger.Reservation {
	return ledger.Reservation{Name: record.Name(r.Name), Namespace: r.Namespace, Since: r.Since.Time}
}

// EndReleased ends the reservations that an admin has marked as released in a zone's status.
func (e *Engine) EndReleased(zone *v1alpha1.DNSZone) {
	if slices.ContainsFunc(zone.Status.Reservations, func(r v1alpha1.Reservation) bool { return r.Released }) {
		e.Update(func(tx Tx) { tx.endReleased(zone) })
	}
}

func (tx Tx) endReleased(zone *v1alpha1.DNSZone) {
	for _, r := range zone.Status.Reservations {
		if r.Released {
			tx.e.ledger.Release(zone.Name, parseReservation(r))
		}
	}
}

// StoreInStatus puts in the status of a zone that has been read what the next leader will need.
// It leaves a list as it is if only time has passed, so that nothing is written at rest.
func (e *Engine) StoreInStatus(zone string, status *v1alpha1.DNSZoneStatus) {
	e.mu.RLock()
	reservations, reserveFor := e.ledger.Reservations(zone), e.zones[zone].ReserveFor
	holders, holdersKnown := e.ledger.ChildHolders(zone)
	handovers, references := e.ledger.Handovers(zone), e.ledger.References(zone)
	e.mu.RUnlock()

	var current []v1alpha1.Reservation
	for _, r := range fairPart(reservations, func(r ledger.Reservation) string { return r.Namespace }) {
		current = append(current, v1alpha1.Reservation{Name: string(r.Name), Namespace: r.Namespace, Since: metav1.NewTime(r.Since)})
	}
	slices.SortFunc(current, func(a, b v1alpha1.Reservation) int { return cmp.Compare(a.Name, b.Name) })
	if !sameButForEnded(status.Reservations, current, time.Now().Add(time.Second-reserveFor)) {
		status.Reservations = current
	}

	status.Handovers = storedHandovers(handovers)
	storeReferences(references, status)

	if holdersKnown {
		status.ChildZoneHolders = nil
		for _, h := range fairPart(holders, func(h ledger.ChildHolder) string { return h.Holder.Namespace }) {
			holder := claim.RefTo(h.Holder)
			status.ChildZoneHolders = append(status.ChildZoneHolders, v1alpha1.ChildZoneHolder{Name: string(h.Name), Type: string(h.Type), Holder: holder})
		}
	}
}

// storedHandovers bounds the pairs of a name and a namespace that may have it, since one
// annotation can list thousands of namespaces.
func storedHandovers(handovers []ledger.Handover) (stored []v1alpha1.Handover) {
	type pair struct{ name, from, to string }
	var pairs []pair
	for _, h := range handovers {
		for _, to := range h.To {
			pairs = append(pairs, pair{string(h.Name), h.From, to})
		}
	}
	pairs = fairPart(pairs, func(p pair) string { return p.from })
	slices.SortStableFunc(pairs, func(a, b pair) int { return cmp.Compare(a.name, b.name) })
	for _, p := range pairs {
		if len(stored) == 0 || stored[len(stored)-1].Name != p.name {
			stored = append(stored, v1alpha1.Handover{Name: p.name, From: p.from})
		}
		last := &stored[len(stored)-1]
		last.To = append(last.To, p.to)
	}
	return stored
}

// sameButForEnded reports whether the current reservations are the stored ones, less some that
// began no later than a time.
func sameButForEnded(stored, current []v1alpha1.Reservation, ended time.Time) bool {
	for _, r := range stored {
		switch {
		case r.Released:
			return false
		case len(current) > 0 && current[0].Name == r.Name && current[0].Namespace == r.Namespace && current[0].Since.Equal(&r.Since):
			current = current[1:]
		case r.Since.After(ended):
			return false
		}
	}
	return len(current) == 0
}

// fairPart returns at most maxStored of the items. Namespaces take turns, so that one cannot
// crowd out another's.
func fairPart[T comparable](items []T, namespace func(T) string) []T {
	if len(items) <= maxStored {
		return items
	}
	var queue roundrobin.Queue[T]
	for _, item := range items {
		queue.Push(namespace(item), item)
	}
	return slices.Collect(queue.All())[:maxStored]
}
