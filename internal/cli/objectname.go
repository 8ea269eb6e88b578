package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
)

// findKind takes a word of --sources, or what kubectl takes: a kind, its plural or its short name, with
// or without the API group. Of two kinds with one name, the earlier in the table is meant.
func findKind(word string) (_ source.Kind, found bool) {
	name, group, qualified := strings.Cut(strings.ToLower(word), ".")
	for _, k := range source.Kinds() {
		spellings := []string{k.Flag, strings.ToLower(k.Name.Unqualified()), k.Resource, k.ShortName}
		if k.Flag != "" && name != "" && slices.Contains(spellings, name) && (!qualified || group == k.Group) {
			return k, true
		}
	}
	return source.Kind{}, false
}

// parseObject reads "service/shop/web" or "node/worker-1".
func parseObject(text string) (record.Object, error) {
	parts := strings.Split(text, "/")
	kind, found := findKind(parts[0])
	// The kind of a DNSSource is given with its group, as in Widget.example.org.
	switch defined := record.Kind(parts[0]); {
	case !found && defined.MayLackNamespace() && len(parts) == 2:
		return record.Object{Kind: defined, Name: parts[1]}, nil
	case !found && defined.MayLackNamespace() && len(parts) == 3:
		return record.Object{Kind: defined, Namespace: parts[1], Name: parts[2]}, nil
	case !found:
		return record.Object{}, fmt.Errorf("%.100q does not begin with a kind that asks for names; give KIND/NAMESPACE/NAME, with one of %s", text, strings.Join(source.Names(), ", "))
	case kind.Name.ClusterScoped() && len(parts) == 2:
		return record.Object{Kind: kind.Name, Name: parts[1]}, nil
	case kind.Name.ClusterScoped():
		return record.Object{}, fmt.Errorf("a %s has no namespace; give %s/NAME", kind.Name, parts[0])
	case len(parts) != 3:
		return record.Object{}, fmt.Errorf("%.100q is not %s/NAMESPACE/NAME", text, parts[0])
	}
	return record.Object{Kind: kind.Name, Namespace: parts[1], Name: parts[2]}, nil
}

// respell gives a DNSSource's kind its own capitals, which only the cluster knows.
func respell(kind record.Kind, sources []record.Kind) record.Kind {
	if i := slices.IndexFunc(sources, func(k record.Kind) bool { return strings.EqualFold(string(k), string(kind)) }); i >= 0 {
		return sources[i]
	}
	return kind
}
