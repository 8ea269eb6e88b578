package marker

import (
	"errors"
	"fmt"
	"slices"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// apply drafts the changes, or returns why the zone could not hold them.
func (d *draft) apply(changes []record.Change) error {
	for _, change := range changes {
		for _, edit := range change.Edits() {
			if err := d.share(edit); err != nil {
				return err
			}
			if edit.New == nil {
				d.remove(*edit.Old)
			} else if err := d.write(edit.Old, *edit.New); err != nil {
				return err
			}
		}
	}
	for _, change := range changes {
		if !record.Equal(live(change.New), d.recordsAt(change.Name)) {
			return errors.New("the markers around it would not show whose it is; choose another name")
		}
	}
	return nil
}

// remove takes away a set and its markers of every form.
func (d *draft) remove(old record.Set) {
	for _, l := range d.replaceable(old, old.Owner) {
		d.removeMarker(l.marker)
	}
	old.Targets = nil
	d.putRecords(old)
}

// write creates or changes a set. Its markers are seen to first, while the zone
// still shows whose the markers around it are.
func (d *draft) write(old *record.Set, set record.Set) error {
	check, was := d.check, record.Owner{}
	if old != nil {
		// What was taken over need not be something that we could create.
		check, was = d.checkValues, old.Owner
	}
	if err := check(set); err != nil {
		return err
	}
	if err := d.mark(was, set); err != nil {
		return err
	}
	if set.Type == record.CNAME && set.Live() && !set.Alias {
		if err := d.clearFor(set); err != nil {
			return err
		}
	}
	d.putRecords(set)
	return nil
}

// mark gives a set a marker in the current form, if there is room for one, and
// makes its markers name its owner. Those that already do are not written.
func (d *draft) mark(was record.Owner, set record.Set) error {
	links := d.replaceable(set, was)
	var says labels
	if was.ID != "" {
		says = d.inForce(links)
	}
	links = d.dropAliasMarkers(set, links)

	at := d.place(subject{set.Name, set.Type})
	missing := !slices.ContainsFunc(links, func(l link) bool { return l.at == at })
	adding := missing && d.roomFor(set)
	if adding {
		links = append(links, link{marker: marker{at: at, id: set.ID}})
	} else if missing && says == nil {
		return fmt.Errorf("other records stand at %s, where its marker goes; have them removed, or choose another name", at)
	}
	if adding || was != set.Owner {
		if err := d.rewrite(set, links, says); err != nil {
			return err
		}
	}
	d.relyOn(set, links)
	return nil
}

// rewrite makes each of a set's markers say who owns it, beside what else they
// are to say.
func (d *draft) rewrite(set record.Set, links []link, says labels) error {
	says = says.ownedBy(set.Owner)
	if d.ambiguous(set, marker{at: d.place(subject{set.Name, set.Type}), id: set.ID, labels: says}) {
		says = says.with(recordLabel, string(set.Name))
	}
	if read, _ := parseLabels(says.String()); set.Owner.ID == "" || !slices.Equal(read, says) || read.owner() != set.Owner {
		return errors.New("a marker cannot name its owner; there must be an owner ID, and no comma in it or in the object's name")
	}
	value := d.encode(says)
	for _, l := range links {
		if !slices.Equal(l.labels, says) {
			d.swapMarker(l.marker, value)
		}
	}
	return nil
}

// replaceable returns the markers of a set that go with it: that of its type,
// and those of other forms unless they are a third party's.
func (d *draft) replaceable(set record.Set, owner record.Owner) []link {
	at := d.place(subject{set.Name, set.Type})
	return slices.DeleteFunc(d.markersOf(set), func(l link) bool {
		id := l.labels.get(ownerLabel)
		return id != owner.ID && id != d.ownerID && (l.at != at || !l.certain)
	})
}

// roomFor reports whether a marker in the current form can be added for a set.
func (d *draft) roomFor(set record.Set) bool {
	there := d.node(d.place(subject{set.Name, set.Type})).stored
	return d.checkPlace(set) == nil && !slices.ContainsFunc(there, func(s record.Set) bool {
		return inTheWay(s.Type) && (s.Type != record.TXT || s.ID == set.ID)
	})
}

// ambiguous reports whether m, written for set, could be taken for the marker of
// another name, or would make that name's marker look like a copy of it.
func (d *draft) ambiguous(set record.Set, m marker) bool {
	other := func(s subject) bool { return s.name != set.Name }
	if slices.ContainsFunc(d.readings(m.at), func(s subject) bool {
		_, ok := d.bearsOut(s, m)
		return ok && other(s)
	}) {
		return true
	}
	return slices.ContainsFunc(d.markersAt(d.place(subject{set.Name, oldForm}), set.ID), func(old marker) bool {
		return slices.Equal(old.labels, m.labels) && slices.ContainsFunc(d.subjectsOf(old), other)
	})
}

// relyOn makes the write depend on a set's markers, and has them follow its
// routing policy, as providers demand of sets that share a name.
func (d *draft) relyOn(set record.Set, links []link) {
	for _, l := range links {
		d.relied[set.Name] = append(d.relied[set.Name], l.marker)
		if txt := d.stored(subject{l.at, record.TXT}, l.id); set.Live() && txt.Settings.Get().Routing != set.Settings.Get().Routing {
			txt.Settings = txt.Settings.WithRouting(set.Settings.Get().Routing)
			d.put(txt)
		}
	}
}

// dropAliasMarkers removes the markers that a set could only have as an alias,
// once it is none, and returns the rest.
func (d *draft) dropAliasMarkers(set record.Set, links []link) (rest []link) {
	for _, l := range links {
		if set.Type == record.A && !set.Alias && l.at == d.place(subject{set.Name, record.CNAME}) {
			d.removeMarker(l.marker)
		} else {
			rest = append(rest, l)
		}
	}
	return rest
}

// clearFor makes room for a CNAME at a name that holds its own old markers.
func (d *draft) clearFor(cname record.Set) error {
	for _, m := range d.node(cname.Name).markers {
		if subjects := d.subjectsOf(m); len(subjects) != 1 || subjects[0].name != cname.Name {
			return errors.New("a CNAME cannot stand beside the marker that is at this name; have it removed, or choose another name")
		}
		d.removeMarker(m)
	}
	return nil
}
