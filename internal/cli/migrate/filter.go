package migrate

import (
	"regexp"
	"slices"
	"strings"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// nameFilter is ExternalDNS's flags for domains.
type nameFilter struct {
	include, exclude        []filter
	pattern, excludePattern *regexp.Regexp
}

// filter is one --domain-filter or --exclude-domains.
type filter struct {
	domain record.Name
	// below says that it had a leading dot, which leaves the domain itself out.
	below bool
}

func (t *translation) nameFilter() (f nameFilter) {
	if f.pattern, f.excludePattern = t.pattern("regex-domain-filter"), t.pattern("regex-domain-exclusion"); f.pattern == nil && f.excludePattern == nil {
		return nameFilter{include: t.filters("domain-filter", "spec.domain, or allow[].subdomains"), exclude: t.filters("exclude-domains", "")}
	}
	for _, flag := range []string{"domain-filter", "exclude-domains"} {
		if t.take(flag, "") != nil {
			t.report(flag, Unneeded, "ExternalDNS ignores it beside a regular expression")
		}
	}
	return f
}

func (t *translation) pattern(flag string) *regexp.Regexp {
	text := t.text(flag, "")
	if text == "" {
		return nil
	}
	pattern, err := regexp.Compile(text)
	if err != nil {
		t.fail("--%s: %.300v", flag, err)
	}
	return pattern
}

func (t *translation) filters(flag, into string) (filters []filter) {
	for _, text := range t.list(flag, into) {
		text, below := strings.CutPrefix(strings.TrimSpace(text), ".")
		filters = append(filters, filter{t.domain("--"+flag, text), below})
	}
	return filters
}

func (f nameFilter) admits(name record.Name) bool {
	covers := func(f filter) bool { return name.Within(f.domain) && (!f.below || name != f.domain) }
	return (f.include == nil || slices.ContainsFunc(f.include, covers)) && !slices.ContainsFunc(f.exclude, covers) &&
		(f.pattern == nil || f.pattern.MatchString(string(name))) && (f.excludePattern == nil || !f.excludePattern.MatchString(string(name)))
}

// reachesInto reports whether the filter may admit some of a zone's names.
func (f nameFilter) reachesInto(zone record.Name) bool {
	return slices.ContainsFunc(f.include, func(f filter) bool { return f.domain.Within(zone) })
}
