package simulation

import (
	"net/url"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zonesmith/zonesmith/internal/backend/memory"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// server holds the records of one zone, and what the judge has noted about them.
type server struct {
	*memory.Zone
	domain record.Name
	// foreign are the sets that others have made.
	foreign []record.Set
	// missed are the names whose markers may have come apart from their records.
	missed []record.Name
	// refused are the names at which the server has refused a record. Their types are then written one
	// at a time, so a handover takes several writes.
	refused sets.Set[record.Name]
	// given are the names at which an admin has adopted a set. Its other sets stay whose they were.
	given sets.Set[record.Name]
	// damaged are the names at which someone has removed records by hand.
	damaged sets.Set[record.Name]
	// cached is nil if the zone may have changed.
	cached contents
}

func newServer(domain record.Name) *server {
	return &server{Zone: memory.NewZone(domain), domain: domain, refused: sets.New[record.Name](), given: sets.New[record.Name](), damaged: sets.New[record.Name]()}
}

func (s *server) contents() contents {
	if s.cached == nil {
		s.cached = readContents(s.Sets())
	}
	return s.cached
}

// contents is what a zone transfer shows. It is never modified.
type contents map[record.Name]nameContents

// nameContents is what a zone has at one name.
type nameContents struct {
	// sets are all that there is, markers and shares included.
	sets []record.Set
	// holdings say whose the records are, one for each marked set or share of one.
	holdings []holding
	// marked and unmarked are the records with a marker, and those without.
	marked, unmarked []target
}

// holding is one cluster's records of one type.
type holding struct {
	owner  string
	holder record.Object
	typ    record.Type
	// targets are those that it lists and that are answered.
	targets []target
	shared  bool
}

// of returns a cluster's holdings in a slot as one.
func (n nameContents) of(owner string, slot record.Type) (all holding, found bool) {
	for _, one := range n.holdings {
		if one.owner == owner && slotOf(one.typ) == slot {
			if found {
				one.targets = slices.Concat(all.targets, one.targets)
			}
			all, found = one, true
		}
	}
	return all, found
}

func (n nameContents) empty() bool { return len(n.sets) == 0 }

// has reports whether there is a record, whoever's it is, that matches.
func (n nameContents) has(matches func(target) bool) bool {
	return slices.ContainsFunc(n.marked, matches) || slices.ContainsFunc(n.unmarked, matches)
}

// foreignAddress reports whether there is an address without a marker.
func (n nameContents) foreignAddress() bool {
	return slices.ContainsFunc(n.unmarked, func(t target) bool { return slotOf(t.typ) == record.A })
}

// heldBy reports whether there is a holding that matches.
func (n nameContents) heldBy(matches func(holding) bool) bool {
	return slices.ContainsFunc(n.holdings, matches)
}

// hasShare reports whether there is a share that matches. Its records may have been removed by hand.
func (n nameContents) hasShare(matches func(holding) bool) bool {
	return slices.ContainsFunc(n.shares(), matches)
}

// shares returns a holding without targets for each share.
func (n nameContents) shares() (shares []holding) {
	for _, text := range n.texts("share") {
		shares = append(shares, holding{owner: label(text, "owner"), holder: holderIn(text), typ: record.Type(label(text, "type")), shared: true})
	}
	return shares
}

// markerWord returns the type in the name of a marker or "share", and the name that it is about.
// It reads Zonesmith's naming and ExternalDNS's. For any other name the word is empty.
func markerWord(name record.Name) (word string, subject record.Name) {
	label, parent := name.Cut()
	word, rest, _ := strings.Cut(label, "-")
	switch {
	case label == "_zs-share-wildcard":
		return "share", "*." + parent
	case word == "_zs":
		word, subject = rest, parent
	case rest != "" && word[0] != '_':
		subject = name[len(word)+1:]
	default:
		return "", name
	}
	return word, record.Name(strings.Replace(string(subject), "_wildcard", "*", 1))
}

// subjectOf returns the name that a marker's or share's name is about, and any other name as it is.
func subjectOf(name record.Name) record.Name {
	_, subject := markerWord(name)
	return subject
}

// readContents reads a zone's sorted sets.
func readContents(sorted []record.Set) contents {
	all := contents{}
	for _, set := range sorted {
		name := subjectOf(set.Name)
		n := all[name]
		n.sets = append(n.sets, set)
		all[name] = n
	}
	for name, n := range all {
		for _, set := range n.sets {
			if set.Name == name {
				n.add(set)
			}
		}
		all[name] = n
	}
	return all
}

func (n *nameContents) add(set record.Set) {
	whole, targets := n.markerOf(set), targetsOf(set)
	if _, given := n.adopterOf(set); given || whole.owner == "" {
		n.unmarked = append(n.unmarked, targets...)
		return
	}
	n.marked = append(n.marked, targets...)
	shared := false
	for _, text := range n.texts("share") {
		if label(text, "type") == string(set.Type) {
			listed := strings.Split(label(text, "targets"), ";")
			answered := slices.DeleteFunc(targetsOf(set), func(t target) bool { return !slices.Contains(listed, url.PathEscape(t.value)) })
			n.holdings, shared = append(n.holdings, holding{label(text, "owner"), holderIn(text), set.Type, answered, true}), true
		}
	}
	if !shared {
		whole.typ, whole.targets = typeOf(set), targets
		n.holdings = append(n.holdings, whole)
	}
}

// markerOf returns a holding with only its owner and holder, which are zero if there is no marker.
func (n nameContents) markerOf(set record.Set) holding {
	if set.Owner.ID != "" {
		return holding{owner: set.Owner.ID, holder: set.Owner.Holder}
	}
	if texts := n.texts(string(set.Type)); len(texts) > 0 {
		return holding{owner: label(texts[0], "owner"), holder: holderIn(texts[0])}
	}
	return holding{}
}

// texts returns the values of the marker or the shares that have a word in their name.
func (n nameContents) texts(word string) []string {
	for _, set := range n.sets {
		if found, _ := markerWord(set.Name); strings.EqualFold(found, word) {
			return set.Values()
		}
	}
	return nil
}

func typeOf(set record.Set) record.Type {
	if set.Alias {
		return alias
	}
	return set.Type
}

func targetsOf(set record.Set) (targets []target) {
	for _, t := range set.Targets {
		targets = append(targets, target{typeOf(set), t.Value})
	}
	return targets
}

// holderIn reads the holder in a marker or a share, which is spelled "service/shop/a".
func holderIn(text string) record.Object {
	parts := strings.Split(label(text, "resource"), "/")
	kind := strings.ToUpper(parts[0][:1]) + parts[0][1:]
	return record.Object{Kind: record.Kind(kind), Namespace: parts[1], Name: parts[2]}
}

func label(text, key string) string {
	_, rest, _ := strings.Cut(strings.Trim(strings.ReplaceAll(text, `" "`, ""), `"`), key+"=")
	value, _, _ := strings.Cut(rest, ",")
	return value
}
