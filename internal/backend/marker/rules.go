package marker

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// rules holds the settings and checks that do not depend on the records in the zone. It never
// changes.
type rules struct {
	layout
	ownerID string
	key     Key
	// inner are the traits of the wrapped backend.
	inner backend.Traits
}

func newRules(inner backend.Traits, config Config) *rules {
	return &rules{layout: newLayout(config.Domain, config.Naming), ownerID: config.OwnerID, key: config.Key, inner: inner}
}

// traits returns the wrapped backend's traits, with what markers add and take away.
func (r *rules) traits() backend.Traits {
	traits := r.inner
	traits.Owners = true
	traits.MaxChanges = max(1, traits.MaxChanges/namesPerChange)
	traits.CheckNew = r.check
	if traits.Guarantee >= backend.AtomicSets {
		traits.CheckShare = checkShare
	}
	if traits.Unbatched {
		traits.MaxChanges = 1
	}
	return traits
}

// decode reports false for the value of a TXT record that is no marker.
func (r *rules) decode(value string) (labels, bool) {
	return parseLabels(r.decodeText(value))
}

func (r *rules) encode(l labels) string { return r.encodeText(l.String()) }

// decodeText returns the decrypted text of a TXT value. encodeText is its inverse.
func (r *rules) decodeText(value string) string {
	return r.key.decrypt(strings.Join(record.Target{Value: value}.Texts(), ""))
}

func (r *rules) encodeText(text string) string { return record.TextTarget(r.key.encrypt(text)).Value }

// check refuses a set that cannot have a marker, or that would create, alter or
// block a marker or a share.
func (r *rules) check(set record.Set) error {
	if err := set.CheckPlacement(r.domain); err != nil {
		return err
	}
	for _, check := range []func(record.Set) error{r.inner.Check, r.checkMarkerName, r.checkNotReserved, r.checkValues} {
		if check == nil {
			continue
		}
		if err := check(set); err != nil {
			return err
		}
	}
	return nil
}

// checkMarkerName refuses a set whose marker would have an invalid or reserved name.
func (r *rules) checkMarkerName(set record.Set) error {
	own := recordKey{set.Name, set.Type}
	at := r.markerName(own)
	if set.Type == record.DNAME && at.Parent().Within(set.Name) {
		return fmt.Errorf("its marker %s would lie below the DNAME, where no name may exist; use a name below the apex, in a zone with the default marker naming", at)
	}
	if over := len(at) - record.MaxNameLength; over > 0 {
		return fmt.Errorf("its marker's name would be longer than %d bytes; shorten the name by %d", record.MaxNameLength, over)
	}
	if name, kept := SharedName(at); kept {
		return fmt.Errorf("its marker would stand among the share records of %s; choose another name", name)
	}
	if candidates := r.candidates(at); len(candidates) > 0 && candidates[0] != own {
		return fmt.Errorf("its marker %s would be that of %s; choose another name", at, candidates[0].name)
	}
	return nil
}

// checkNotReserved refuses a set at a name that a marker or a share may need. Only types that
// block a marker are refused there, because a name such as a-team.example.com fits some
// namings and is a reasonable one to ask for. An underscore name that fits the naming is
// refused for every type.
func (r *rules) checkNotReserved(set record.Set) error {
	if name, kept := SharedName(set.Name); kept {
		return fmt.Errorf("it is kept for the share records of %s; choose another name", name)
	}
	if label, parent := set.Name.Cut(); label == heartbeatLabel && parent == r.domain {
		return errors.New("it is kept for the heartbeats of clusters; choose another name")
	}
	if label, _ := set.Name.Cut(); "."+label == besideDNAME.suffix && r.naming.prefix == defaultPrefix {
		return errors.New("it is kept for the markers of DNAME records; choose another name")
	}
	if !blocksMarker(set.Type) && !strings.HasPrefix(string(set.Name), "_") {
		return nil
	}
	if candidates := r.candidates(set.Name); len(candidates) > 0 && candidates[0].typ != oldForm {
		return fmt.Errorf("it is kept for the marker of the %s record of %s; choose another name", candidates[0].typ, candidates[0].name)
	}
	return nil
}

// checkValues refuses text that could be taken for a marker, by us or by a
// reader that looks at a record's strings one by one.
func (r *rules) checkValues(set record.Set) error {
	if set.Type != record.TXT {
		return nil
	}
	forged := func(text string) bool {
		text = r.key.decrypt(text)
		return strings.Contains(text, heritage) || strings.HasPrefix(text, heartbeatHeritage)
	}
	for _, target := range set.Targets {
		if parts := target.Texts(); forged(strings.Join(parts, "")) || slices.ContainsFunc(parts, forged) {
			return errors.New("one of its values would pass for an ownership marker; remove that value")
		}
	}
	return nil
}

// blocksMarker reports whether records of a type keep a marker from being written at their
// name.
func blocksMarker(t record.Type) bool { return t == record.TXT || t == record.CNAME || t == record.NS }
