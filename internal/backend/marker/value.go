package marker

import (
	"cmp"
	"slices"
	"strings"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

const (
	heritage    = "heritage=external-dns"
	labelPrefix = "external-dns/"
)

// The labels that we read and write. Any others are carried along.
const (
	ownerLabel    = "owner"
	resourceLabel = "resource"
	// recordLabel names the record, in a marker whose own name is ambiguous.
	recordLabel = "zonesmith-record"
)

type label struct{ key, value string }

// labels are the contents of a marker, sorted by key.
type labels []label

// parseLabels reports false for text that is not a marker's.
func parseLabels(text string) (labels, bool) {
	var l labels
	found := false
	for item := range strings.SplitSeq(strings.Trim(text, `"`), ",") {
		switch key, value, ok := strings.Cut(item, "="); {
		case !ok:
		case item == heritage:
			found = true
		case key == "heritage":
			return nil, false
		case strings.HasPrefix(key, labelPrefix):
			l = l.set(strings.TrimPrefix(key, labelPrefix), value)
		}
	}
	return l, found
}

// String is the marker's text. The format has no escapes.
func (l labels) String() string {
	parts := append(make([]string, 0, 16), heritage)
	for _, label := range l {
		parts = append(parts, ","+labelPrefix, label.key, "=", label.value)
	}
	return strings.Join(parts, "")
}

func (l labels) find(key string) (int, bool) {
	return slices.BinarySearchFunc(l, key, func(l label, key string) int { return cmp.Compare(l.key, key) })
}

func (l labels) get(key string) string {
	if i, ok := l.find(key); ok {
		return l[i].value
	}
	return ""
}

func (l labels) with(key, value string) labels { return slices.Clone(l).set(key, value) }

// set is with, in place.
func (l labels) set(key, value string) labels {
	i, found := l.find(key)
	if !found {
		return slices.Insert(l, i, label{key, value})
	}
	l[i].value = value
	return l
}

func (l labels) without(key string) labels {
	if i, ok := l.find(key); ok {
		return slices.Concat(l[:i], l[i+1:])
	}
	return l
}

// owner is zero for a marker that names none: such a record is nobody's.
func (l labels) owner() record.Owner {
	id := l.get(ownerLabel)
	if id == "" {
		return record.Owner{}
	}
	return record.Owner{ID: id, Holder: parseResource(l.get(resourceLabel))}
}

// ownedBy returns labels that name this owner, and are otherwise the same.
func (l labels) ownedBy(owner record.Owner) labels {
	switch holder := owner.Holder; {
	case holder == l.owner().Holder:
	case holder == record.Object{}:
		l = l.without(resourceLabel)
	default:
		l = l.with(resourceLabel, formatResource(holder))
	}
	return l.with(ownerLabel, owner.ID)
}

// formatResource gives "service/shop/web", or "node/worker-1".
func formatResource(holder record.Object) string {
	word := holder.Kind.MarkerWord()
	if holder.Namespace == "" {
		return word + "/" + holder.Name
	}
	return word + "/" + holder.Namespace + "/" + holder.Name
}

// parseResource keeps a word that it does not know as the kind, and gives no
// holder for text that names none.
func parseResource(text string) record.Object {
	word, rest, _ := strings.Cut(text, "/")
	namespace, name, ok := strings.Cut(rest, "/")
	if !ok {
		namespace, name = "", rest
	}
	kind := record.KindOfMarkerWord(word)
	if kind == "" || name == "" {
		return record.Object{}
	}
	return record.Object{Kind: kind, Namespace: namespace, Name: name}
}
