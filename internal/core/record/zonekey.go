package record

// ZoneKey tells one zone from another: a view has at most one zone of a domain.
type ZoneKey struct {
	Domain Name
	View   string
}

// Longest returns the value of the longest domain that a name lies in.
func Longest[V any](byDomain map[Name]V, name Name) (v V, found bool) {
	for ; name != "" && !found; name = name.Parent() {
		v, found = byDomain[name]
	}
	return v, found
}
