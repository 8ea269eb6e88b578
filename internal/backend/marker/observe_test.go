package marker_test

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// nameState is what the raw records show of one name, read with no help from the package.
type nameState struct {
	targets, shares []string
	namespace       string
	// alone is the owner ID of a name without shares, and text all its records.
	alone, text string
}

var (
	markerSyntax = regexp.MustCompile(`^"heritage=external-dns,external-dns/owner=(\w+),external-dns/resource=(service/(\w+)/\w+)"$`)
	shareSyntax  = regexp.MustCompile(`^"heritage=zonesmith-share,owner=(\w+),resource=(service/(\w+)/\w+),type=(\w+),ttl=(\d+),targets=(\S+)"$`)
)

func distinct(values []string) []string { return slices.Compact(slices.Sorted(slices.Values(values))) }

// observe also checks that each name is sound: its sets are what its shares make, each has
// the marker of one who brings something to it, and it belongs to one namespace.
func (f *fleet) observe() map[record.Name]nameState {
	stored := map[string]record.Set{}
	for _, set := range f.zone.Sets() {
		stored[strings.TrimSuffix(string(set.Name), "."+domain)+" "+string(set.Type)] = set
	}
	states := map[record.Name]nameState{}
	for _, name := range contested {
		label, _ := name.Cut()
		marked, sharesAt := label, "_zs-share."+label
		if name.IsWildcard() {
			marked, sharesAt = "_wildcard", "_zs-share-wildcard"
		}
		s := nameState{shares: stored[sharesAt+" TXT"].Values()}
		var namespaces, owners []string
		for _, typ := range []string{"A", "AAAA", "CNAME"} {
			set, markers := stored[label+" "+typ], stored["_zs-"+strings.ToLower(typ)+"."+marked+" TXT"].Values()
			f.must(len(markers) == min(1, len(set.Targets)), "%s %s has %d markers", name, typ, len(markers))
			var listed, sharers []string
			lowest := 0
			for _, text := range s.shares {
				if share := shareSyntax.FindStringSubmatch(text); share[4] == typ {
					if ttl, _ := strconv.Atoi(share[5]); lowest == 0 || ttl < lowest {
						lowest = ttl
					}
					listed, sharers = append(listed, strings.Split(share[6], ";")...), append(sharers, share[1]+share[2])
					namespaces = append(namespaces, share[3])
				}
			}
			f.must(len(s.shares) == 0 || slices.Equal(distinct(listed), set.Values()) && lowest == int(set.TTL), "%s %s is not what its shares make", name, typ)
			if set.Live() {
				says := markerSyntax.FindStringSubmatch(markers[0])
				f.must(len(s.shares) == 0 || slices.Contains(sharers, says[1]+says[2]), "the marker of %s %s is of no sharer", name, typ)
				namespaces, owners = append(namespaces, says[3]), append(owners, says[1])
				s.targets, s.text = distinct(append(s.targets, set.Values()...)), s.text+fmt.Sprint(set, markers)
			}
		}
		f.must(len(distinct(namespaces)) <= 1 && (len(s.shares) > 0 || len(distinct(owners)) <= 1), "%s has two holders", name)
		if s.namespace = strings.Join(distinct(namespaces), ""); len(s.shares) == 0 {
			s.alone = strings.Join(distinct(owners), "")
		}
		states[name] = s
	}
	return states
}

// judge checks that the cluster has since touched nothing but its own.
func (c *cluster) judge(before map[record.Name]nameState) {
	theirs := func(s nameState) []string {
		return slices.DeleteFunc(slices.Clone(s.shares), func(text string) bool { return strings.Contains(text, "owner="+c.id) })
	}
	for name, after := range c.observe() {
		was := before[name]
		c.must(slices.Equal(theirs(was), theirs(after)), "%s changed the shares %v", c.id, theirs(was))
		c.must(was.alone == "" || was.alone == c.id || was.text == after.text && len(after.shares) == 0, "%s changed %s", c.id, was.text)
		if len(theirs(was)) > 0 && !slices.Equal(was.shares, after.shares) {
			c.pooled++
		}
	}
}
