package source

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// parseSet reads records that were spelled out. One bad value spoils them all,
// since publishing a part could send all traffic to the wrong place.
func (d *draft) parseSet(t record.Type, values []string) (record.Set, error) {
	if !slices.Contains(record.Types(), t) {
		return record.Set{}, fmt.Errorf("the type %s is not one of %v", claim.Quote(string(t)), record.Types())
	}
	set := record.Set{Type: t}
	for _, value := range values {
		target, err := parseValue(t, value)
		if err != nil {
			return record.Set{}, fmt.Errorf("%s value %s: %w", t, claim.Quote(value), err)
		}
		set.Targets = append(set.Targets, target)
	}
	set.Targets = record.SortTargets(set.Targets)
	if t == record.CNAME && set.Live() {
		d.warn(targets{hosts: set.Targets}.warning())
		set.Targets = set.Targets[:1]
	}
	return set, nil
}

func parseValue(t record.Type, text string) (record.Target, error) {
	trimmed := strings.TrimSpace(text)
	switch t {
	case record.A, record.AAAA:
		if got, target, _ := parseTarget(trimmed); got == t {
			return target, nil
		}
		return record.Target{}, errors.New("it is not an address of that type; A takes IPv4, AAAA takes IPv6, and CNAME a host name")
	case record.CNAME, record.NS, record.PTR:
		got, target, err := parseTarget(trimmed)
		if err == nil && got != record.CNAME {
			err = errors.New("it is an address; give a host name, or use A or AAAA")
		}
		return target, err
	case record.TXT:
		if !strings.HasPrefix(trimmed, `"`) || !strings.HasSuffix(trimmed, `"`) {
			trimmed = record.TextTarget(text).Value
		}
	default:
	}
	return record.ParseTarget(t, trimmed)
}
