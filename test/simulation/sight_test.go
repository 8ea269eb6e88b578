package simulation

import (
	"net/url"
	"slices"
	"strings"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// sight is what a zone transfer shows of one name.
type sight struct {
	// sets are all that there is, markers and shares included.
	sets []record.Set
	// stakes say whose the records are, one for each marked set or share of one.
	stakes []stake
	// usurped says that there are addresses or a CNAME without a marker.
	usurped bool
	cname   bool
}

// stake is one cluster's records of one type.
type stake struct {
	owner string
	// holder reads "service/shop/a".
	holder string
	// targets are those that it lists and that are answered.
	targets []target
	shared  bool
}

func spell(holder record.Object) string {
	return strings.ToLower(string(holder.Kind)) + "/" + holder.Namespace + "/" + holder.Name
}

func (s stake) namespace() string { return strings.Split(s.holder, "/")[1] }

// of returns a cluster's stakes as one.
func (s sight) of(owner string) (all stake, found bool) {
	for _, one := range s.stakes {
		if one.owner == owner {
			one.targets = slices.Concat(all.targets, one.targets)
			all, found = one, true
		}
	}
	return all, found
}

// marked returns the targets of all marked records.
func (s sight) marked() (targets []target) {
	for _, set := range s.sets {
		if set.Type != record.TXT && s.markerOf(set).owner != "" {
			targets = append(targets, targetsOf(set)...)
		}
	}
	return targets
}

func (s sight) empty() bool { return len(s.sets) == 0 }

// subjectOf returns the name that a marker's or share's name is about, and any other name as it is.
func subjectOf(name record.Name) record.Name {
	switch label, rest := name.Cut(); {
	case label == "_zs-share-wildcard":
		return "*." + rest
	case strings.HasPrefix(label, "_zs-"):
		return record.Name(strings.Replace(string(rest), "_wildcard", "*", 1))
	default:
		return name
	}
}

// survey reads a zone's sorted sets.
func survey(sets []record.Set) map[record.Name]sight {
	sights := map[record.Name]sight{}
	for _, set := range sets {
		name := subjectOf(set.Name)
		s := sights[name]
		s.sets = append(s.sets, set)
		sights[name] = s
	}
	for name, s := range sights {
		for _, set := range s.sets {
			if set.Type != record.TXT {
				s.add(set)
			}
		}
		sights[name] = s
	}
	return sights
}

func (s *sight) add(set record.Set) {
	s.cname = s.cname || set.Type == record.CNAME
	whole := s.markerOf(set)
	if whole.owner == "" {
		s.usurped = true
		return
	}
	shared := false
	for _, text := range s.texts("_zs-share") {
		if label(text, "type") == string(set.Type) {
			listed := strings.Split(label(text, "targets"), ";")
			answered := slices.DeleteFunc(targetsOf(set), func(t target) bool { return !slices.Contains(listed, url.PathEscape(t.value)) })
			s.stakes, shared = append(s.stakes, stake{label(text, "owner"), label(text, "resource"), answered, true}), true
		}
	}
	if !shared {
		whole.targets = targetsOf(set)
		s.stakes = append(s.stakes, whole)
	}
}

// markerOf returns a stake without targets, and without an owner if there is no marker.
func (s sight) markerOf(set record.Set) stake {
	if set.Owner.ID != "" {
		return stake{owner: set.Owner.ID, holder: spell(set.Owner.Holder)}
	}
	if texts := s.texts("_zs-" + strings.ToLower(string(set.Type)) + "."); len(texts) > 0 {
		return stake{owner: label(texts[0], "owner"), holder: label(texts[0], "resource")}
	}
	return stake{}
}

// texts returns the values of the set whose name begins so.
func (s sight) texts(prefix string) []string {
	if i := slices.IndexFunc(s.sets, func(t record.Set) bool { return strings.HasPrefix(string(t.Name), prefix) }); i >= 0 {
		return s.sets[i].Values()
	}
	return nil
}

func targetsOf(set record.Set) (targets []target) {
	for _, t := range set.Targets {
		targets = append(targets, target{set.Type, t.Value})
	}
	return targets
}

func label(text, key string) string {
	_, rest, _ := strings.Cut(strings.Trim(text, `"`), key+"=")
	value, _, _ := strings.Cut(rest, ",")
	return value
}
