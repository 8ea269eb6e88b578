package store

import (
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/nameserver"
)

// pruneLimit is the most tombstones that one change deletes: more than it can
// add, and too few to hold up the next.
const pruneLimit = 2

// Apply makes one change with one write, on condition that the name's DNSRecord
// is as it was last seen.
func (b *Backend) Apply(ctx context.Context, changes []record.Change) error {
	if len(changes) != 1 {
		return fmt.Errorf("%w: %d changes at once", backend.ErrRefused, len(changes))
	}
	e, err := b.entryAfter(changes[0])
	if err != nil {
		return fmt.Errorf("%w: %w", backend.ErrRefused, err)
	}
	// A write that seems to fail may have been made, so no serial is tried twice.
	b.serial++
	e.serial = b.serial

	object := e.encode(b.config.Namespace)
	if version, exists := b.versions[e.name]; exists {
		object.ResourceVersion = version
		err = b.update(ctx, object)
	} else {
		err = b.create(ctx, object)
	}
	if err != nil {
		b.knowledge = doubtful
		return err
	}
	b.versions[e.name] = object.ResourceVersion
	delete(b.tombstones, e.name)
	b.pruneTombstones(ctx)
	if e.tombstone() {
		b.tombstones[e.name] = struct{}{}
	}
	return nil
}

// entryAfter returns what a change leaves to be stored.
func (b *Backend) entryAfter(change record.Change) (entry, error) {
	e := entry{zone: b.zone, name: change.Name}
	for _, set := range change.New {
		if set.Live() {
			set.Owner.ID = ""
			e.sets = append(e.sets, set)
		}
	}
	for _, edit := range change.Edits() {
		set := edit.New
		if set == nil || !set.Live() {
			continue
		}
		if err := nameserver.Check(b.zone.Domain, *set); err != nil {
			return entry{}, err
		}
	}
	for _, set := range e.sets {
		switch {
		case set.ID != "" || set.Alias:
			return entry{}, errors.New("the built-in backend has no set identifiers or aliases")
		case set.Type == record.CNAME && len(e.sets) > 1:
			return entry{}, errors.New("a CNAME cannot stand beside other records")
		}
	}
	return e, nil
}

func (b *Backend) update(ctx context.Context, object *v1alpha1.DNSRecord) error {
	err := b.config.Client.Update(ctx, object)
	if apierrors.IsNotFound(err) {
		return fmt.Errorf("%w: %w", backend.ErrStale, err)
	}
	return writeError(err)
}

// create replaces a stray that has the object's name. No Read would ever show it,
// so ErrStale would have the zone read again and again.
func (b *Backend) create(ctx context.Context, object *v1alpha1.DNSRecord) error {
	err := b.config.Client.Create(ctx, object)
	if !apierrors.IsAlreadyExists(err) {
		return writeError(err)
	}
	var existing v1alpha1.DNSRecord
	switch getErr := b.config.Client.Get(ctx, client.ObjectKeyFromObject(object), &existing); {
	case apierrors.IsNotFound(getErr):
		return writeError(err)
	case getErr != nil:
		return readError(getErr)
	}
	if _, ok := decode(&existing); ok {
		return writeError(err)
	}
	if err := b.delete(ctx, existing.Name, existing.ResourceVersion); err != nil {
		return writeError(err)
	}
	if len(existing.Finalizers) > 0 {
		return fmt.Errorf("%w: a finalizer keeps the damaged DNSRecord %s in the way", backend.ErrRefused, existing.Name)
	}
	return writeError(b.config.Client.Create(ctx, object))
}

// pruneTombstones deletes tombstones, now that a later write carries the serial. One that
// it fails to delete does no harm, and is found again by the next Read.
func (b *Backend) pruneTombstones(ctx context.Context) {
	tried := 0
	for name := range b.tombstones {
		delete(b.tombstones, name)
		if b.delete(ctx, objectName(b.zone, name), b.versions[name]) == nil {
			delete(b.versions, name)
		}
		if tried++; tried == pruneLimit {
			return
		}
	}
}

// delete removes a DNSRecord unless it has changed since that version.
func (b *Backend) delete(ctx context.Context, name, version string) error {
	var object v1alpha1.DNSRecord
	object.Namespace, object.Name = b.config.Namespace, name
	return client.IgnoreNotFound(b.config.Client.Delete(ctx, &object, client.Preconditions{ResourceVersion: &version}))
}
