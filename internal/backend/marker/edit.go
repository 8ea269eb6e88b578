package marker

import (
	"errors"
	"fmt"
	"slices"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// apply makes the changes in the copy of the zone, or returns why the zone cannot hold them.
func (tx *transaction) apply(changes []record.Change) error {
	for _, change := range changes {
		for _, edit := range change.Edits() {
			if err := tx.share(edit); err != nil {
				return err
			}
			if edit.New == nil {
				tx.remove(*edit.Old)
			} else if err := tx.write(edit.Old, *edit.New); err != nil {
				return err
			}
		}
	}
	for _, change := range changes {
		if err := tx.markAliasTwins(change); err != nil {
			return err
		}
		if !record.Equal(backend.Live(change.New), tx.recordsAt(change.Name)) {
			return errors.New("the markers around it would not show whose it is; choose another name")
		}
	}
	return tx.checkDNAMEs()
}

// markAliasTwins gives an AAAA alias a marker of its own, if the change has taken away those that it borrowed.
func (tx *transaction) markAliasTwins(change record.Change) error {
	for _, set := range change.New {
		if set.Type == record.AAAA && set.Alias && set.Owner.ID == tx.ownerID && tx.ownerOf(set) != set.Owner {
			if err := tx.mark(record.Owner{}, set); err != nil {
				return err
			}
		}
	}
	return nil
}

// remove takes away a set and its markers of every form.
func (tx *transaction) remove(old record.Set) {
	for _, m := range tx.replaceable(old, old.Owner) {
		tx.removeMarker(m.marker)
	}
	old.Targets = nil
	tx.putRecords(old)
}

// write creates or changes a set. It writes the markers first, because adding the records can
// change which record a nearby marker belongs to.
func (tx *transaction) write(old *record.Set, set record.Set) error {
	check, oldOwner := tx.check, record.Owner{}
	if old != nil {
		// A record that was taken over may have a name at which we could not create one.
		check, oldOwner = tx.checkValues, old.Owner
	}
	if err := check(set); err != nil {
		return err
	}
	if err := tx.mark(oldOwner, set); err != nil {
		return err
	}
	if set.Type == record.CNAME && set.Live() && !set.Alias {
		if err := tx.removeMarkersBeside(set); err != nil {
			return err
		}
	}
	tx.putRecords(set)
	return nil
}

// mark gives a set a marker in the current form, if one can be added, and makes all its
// markers name its owner. Markers that already name the owner are not written.
func (tx *transaction) mark(oldOwner record.Owner, set record.Set) error {
	matches := tx.replaceable(set, oldOwner)
	var content labels
	if oldOwner.ID != "" {
		content = tx.effectiveLabels(matches)
	}
	matches = tx.dropAliasMarkers(set, matches)

	at := tx.markerName(recordKey{set.Name, set.Type})
	missing := !slices.ContainsFunc(matches, func(m match) bool { return m.at == at })
	adding := missing && tx.canAddMarker(set)
	if adding {
		matches = append(matches, match{marker: marker{at: at, id: set.ID}})
	} else if missing && content == nil {
		return fmt.Errorf("other records stand at %s, where its marker goes; have them removed, or choose another name", at)
	}
	if adding || oldOwner != set.Owner {
		if err := tx.rewrite(set, matches, content); err != nil {
			return err
		}
	}
	tx.dependOn(set, matches)
	return nil
}

// rewrite makes each of a set's markers name the set's owner, and keeps the other labels of
// content.
func (tx *transaction) rewrite(set record.Set, matches []match, content labels) error {
	content = content.ownedBy(set.Owner)
	if tx.ambiguous(set, marker{at: tx.markerName(recordKey{set.Name, set.Type}), id: set.ID, labels: content}) {
		content = content.with(recordLabel, string(set.Name))
	}
	if read, _ := parseLabels(content.String()); set.Owner.ID == "" || !slices.Equal(read, content) || read.owner() != set.Owner {
		return errors.New("a marker cannot name its owner; there must be an owner ID, and no comma in it or in the object's name")
	}
	value := tx.encode(content)
	for _, m := range matches {
		if !slices.Equal(m.labels, content) {
			tx.swapMarker(m.marker, value)
		}
	}
	return nil
}

// replaceable returns the markers that may be changed or removed with a set: the marker for
// its type, and markers in other forms unless they name a third owner.
func (tx *transaction) replaceable(set record.Set, owner record.Owner) []match {
	at := tx.markerName(recordKey{set.Name, set.Type})
	return slices.DeleteFunc(tx.markersOf(set), func(m match) bool {
		id := m.labels.get(ownerLabel)
		return id != owner.ID && id != tx.ownerID && (m.at != at || !m.unambiguous)
	})
}

// canAddMarker reports whether a marker in the current form can be added for a set.
func (tx *transaction) canAddMarker(set record.Set) bool {
	there := tx.node(tx.markerName(recordKey{set.Name, set.Type})).stored
	return tx.checkMarkerName(set) == nil && !slices.ContainsFunc(there, func(s record.Set) bool {
		return blocksMarker(s.Type) && (s.Type != record.TXT || s.ID == set.ID)
	})
}

// ambiguous reports whether m, written for set, could be taken for the marker of
// another name, or would make that name's marker look like a copy of it.
func (tx *transaction) ambiguous(set record.Set, m marker) bool {
	other := func(key recordKey) bool { return key.name != set.Name }
	if slices.ContainsFunc(tx.candidates(m.at), func(key recordKey) bool {
		_, ok := tx.confirm(key, m)
		return ok && other(key)
	}) {
		return true
	}
	return slices.ContainsFunc(tx.markersAt(tx.markerName(recordKey{set.Name, oldForm}), set.ID), func(old marker) bool {
		return slices.Equal(old.labels, m.labels) && slices.ContainsFunc(tx.recordsMarkedBy(old), other)
	})
}

// dependOn makes the write conditional on a set's markers. It also gives the markers the set's
// routing policy, which providers demand of sets with an identifier.
func (tx *transaction) dependOn(set record.Set, matches []match) {
	for _, m := range matches {
		tx.dependencies[set.Name] = append(tx.dependencies[set.Name], m.marker)
		if txt := tx.stored(recordKey{m.at, record.TXT}, m.id); set.Live() && txt.Settings.Get().Routing != set.Settings.Get().Routing {
			txt.Settings = txt.Settings.WithRouting(set.Settings.Get().Routing)
			tx.put(txt)
		}
	}
}

// dropAliasMarkers removes the CNAME marker of an A set that is no longer an alias, and
// returns the other markers.
func (tx *transaction) dropAliasMarkers(set record.Set, matches []match) (rest []match) {
	for _, m := range matches {
		if set.Type == record.A && !set.Alias && m.at == tx.markerName(recordKey{set.Name, record.CNAME}) {
			tx.removeMarker(m.marker)
		} else {
			rest = append(rest, m)
		}
	}
	return rest
}

// removeMarkersBeside removes a name's own old-form markers, since a CNAME cannot stand beside
// them. It fails if a marker there may belong to another name.
func (tx *transaction) removeMarkersBeside(cname record.Set) error {
	for _, m := range tx.node(cname.Name).markers {
		if keys := tx.recordsMarkedBy(m); len(keys) != 1 || keys[0].name != cname.Name {
			return errors.New("a CNAME cannot stand beside the marker that is at this name; have it removed, or choose another name")
		}
		tx.removeMarker(m)
	}
	return nil
}
