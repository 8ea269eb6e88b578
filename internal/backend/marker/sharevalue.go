package marker

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/zonesmith/zonesmith/internal/core/record"
)

// This file is the text of a share, which is stored in zones and read by other clusters.

// String is the share's text.
func (s share) String() string {
	values := make([]string, len(s.Targets))
	for i, t := range s.Targets {
		values[i] = url.PathEscape(t.Value)
	}
	return fmt.Sprintf("%s,owner=%s,resource=%s,type=%s,ttl=%d,targets=%s%s",
		shareHeritage, s.Owner.ID, formatResource(s.Owner.Holder), s.typ, s.TTL, strings.Join(values, ";"), formatRank(s.Rank))
}

// parseShare reports false for text that is not wholly a share's. It passes over
// items that it does not know.
func parseShare(text string) (s share, ok bool) {
	content, ok := parseItems(text, shareHeritage)
	if !ok {
		return share{}, false
	}
	ttl, err := strconv.ParseUint(content.get("ttl"), 10, 31)
	s.Owner, s.typ, s.TTL = content.owner(), record.Type(content.get("type")), uint32(ttl)
	if err != nil || s.Owner.Holder == (record.Object{}) || !slices.Contains(record.Types(), s.typ) || !(record.Set{Type: s.typ}).Shareable() {
		return share{}, false
	}
	for escaped := range strings.SplitSeq(content.get("targets"), ";") {
		value, _ := url.PathUnescape(escaped) // A faulty one is empty, which no target is.
		target, err := record.ParseTarget(s.typ, value)
		if err != nil {
			return share{}, false
		}
		s.Targets = append(s.Targets, target)
	}
	s.Targets = record.SortTargets(s.Targets)
	s.Rank = parseRank(content, record.Set{Type: s.typ, Targets: s.Targets})
	return s, true
}

// parseItems reads the text of a share or a heartbeat. It reports false if that has another heritage.
func parseItems(text, heritage string) (content labels, ok bool) {
	items, ok := strings.CutPrefix(text, heritage+",")
	if !ok {
		return content, false
	}
	for item := range strings.SplitSeq(items, ",") {
		key, value, _ := strings.Cut(item, "=")
		content = content.set(key, value)
	}
	return content, true
}

// rankFlags are the items of a rank that are there, as key=true, or not.
func rankFlags(r *record.Rank) map[string]*bool {
	return map[string]*bool{"unhealthy": &r.Unhealthy, "drained": &r.Drained, "heartbeat": &r.Heartbeat, "suspended": &r.Suspended}
}

// formatRank returns the items that follow the targets. A rank is stated by its priority.
func formatRank(r record.Rank) string {
	if !r.Stated {
		return ""
	}
	text, flags := fmt.Sprintf(",priority=%d", r.Priority), rankFlags(&r)
	if r.Weights != "" {
		text += ",weights=" + string(r.Weights)
	}
	for _, key := range slices.Sorted(maps.Keys(flags)) {
		if *flags[key] {
			text += "," + key + "=true"
		}
	}
	return text
}

func parseRank(content labels, set record.Set) (r record.Rank) {
	priority, err := strconv.ParseUint(content.get("priority"), 10, 16)
	if err != nil {
		return r
	}
	r.Stated, r.Priority = true, uint16(priority)
	if weights := record.Weights(content.get("weights")); weights.Fit(set) {
		r.Weights = weights
	}
	for key, flag := range rankFlags(&r) {
		*flag = content.get(key) == "true"
	}
	return r
}
