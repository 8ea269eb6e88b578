package record

import (
	"maps"
	"slices"
	"testing"
)

func TestListsCompareByTheirItems(t *testing.T) {
	if got := NewList("b", "", "a,c", "b").Items(); !slices.Equal(got, []string{"a,c", "b"}) {
		t.Errorf("the items are %q", got)
	}
	if NewList("a", "b") != NewList("b", "a") || NewList("a", "b") == NewList("ab") || NewList("") != "" {
		t.Error("lists are not equal just when their items are")
	}
}

func TestPairsKeepEveryText(t *testing.T) {
	for _, want := range []map[string]string{nil, {"": ""}, {"a=b": "c,d", "e": "", "f": "g\nh"}} {
		if got := NewPairs(want).Map(); !maps.Equal(got, want) {
			t.Errorf("%q came back as %q", want, got)
		}
	}
	if got := NewPairs(map[string]string{"a": "b\x00c\x00d"}).Map(); len(got) != 1 {
		t.Errorf("a value made pairs of its own: %q", got)
	}
}
