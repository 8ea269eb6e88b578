package record

import (
	"maps"
	"slices"
	"strings"
)

// separator ends each item of a List, and each key and value of Pairs. No
// provider stores it, and it is dropped from any text that has it.
const separator = "\x00"

// List is a sorted list of distinct texts, in a form that == compares. The zero
// value is empty.
type List string

// NewList returns the list of those items that are not empty.
func NewList(items ...string) List {
	items = slices.Compact(slices.Sorted(slices.Values(items)))
	return List(join(slices.DeleteFunc(items, func(item string) bool { return item == "" })))
}

// Items returns the texts, or nil if there are none.
func (l List) Items() []string { return fields(string(l)) }

// Pairs is a map of texts, in a form that == compares. The zero value is empty.
type Pairs string

// NewPairs returns the pairs of a map.
func NewPairs(values map[string]string) Pairs {
	var texts []string
	for _, key := range slices.Sorted(maps.Keys(values)) {
		texts = append(texts, key, values[key])
	}
	return Pairs(join(texts))
}

// Map returns the pairs in a new map.
func (p Pairs) Map() map[string]string {
	values := map[string]string{}
	for pair := range slices.Chunk(fields(string(p)), 2) {
		values[pair[0]] = pair[1]
	}
	return values
}

func join(texts []string) string {
	var joined strings.Builder
	for _, text := range texts {
		joined.WriteString(strings.ReplaceAll(text, separator, "") + separator)
	}
	return joined.String()
}

func fields(joined string) []string {
	if joined == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(joined, separator), separator)
}
