package store

import (
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/nameserver"
)

const (
	// pruneSize is how many tombstones are deleted together. It is small, since a change that comes meanwhile waits for them.
	pruneSize = 8
	// maxTombstones is how many may wait for a pause between changes. Past that, each batch prunes some.
	maxTombstones = 1000
)

// write stores an entry in the place of its version, if it has one, and gives it the new version.
func (b *Backend) write(ctx context.Context, e *entry) (err error) {
	object := e.encode(b.config.Namespace)
	if object.ResourceVersion = e.version; e.version != "" {
		err = b.update(ctx, object)
	} else {
		err = b.create(ctx, object)
	}
	e.version = object.ResourceVersion
	return err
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
	// One empty entry has the API server drop the managed fields, which nobody reads, and so not work them out.
	object.ManagedFields = []metav1.ManagedFieldsEntry{{}}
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

// pruneTombstones deletes a batch of those whose serial a later batch carries. One that
// it fails to delete does no harm, and is found again by the next Read.
func (b *Backend) pruneTombstones(ctx context.Context) (more bool) {
	var names []record.Name
	for name, serial := range b.tombstones {
		if len(names) == pruneSize {
			break
		}
		if serial < b.lastSerial {
			names = append(names, name)
		}
	}
	errs := b.config.WriteLimit.sideBySide(ctx, len(names), func(i int) error { return b.delete(ctx, objectName(b.zone, names[i]), b.versions[names[i]]) })
	for i, name := range names {
		if delete(b.tombstones, name); errs[i] == nil {
			delete(b.versions, name)
		}
	}
	return len(names) == pruneSize
}

// delete removes a DNSRecord unless it has changed since that version.
func (b *Backend) delete(ctx context.Context, name, version string) error {
	var object v1alpha1.DNSRecord
	object.Namespace, object.Name = b.config.Namespace, name
	return client.IgnoreNotFound(b.config.Client.Delete(ctx, &object, client.Preconditions{ResourceVersion: &version}))
}
