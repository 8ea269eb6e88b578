package main

import (
	"strings"
	"testing"
)

const output = `
  Queries sent:         1003
  Queries completed:    1000 (99.70%)
  Queries lost:         3 (0.30%)

  Response codes:       NOERROR 1000 (100.00%)
  Average packet size:  request 50, response 66
  Run time (s):         0.500000
`

func TestOnlyRightAnswersCount(t *testing.T) {
	if r, err := parseSummary(output, "NOERROR"); err != nil || r.perSecond() != 2000 || r.lost != 3 {
		t.Errorf("got %+v, %v; want 2,000 a second and 3 lost", r, err)
	}
	for _, codes := range []string{"REFUSED 1000 (100.00%)", "NOERROR 999 (99.90%), SERVFAIL 1 (0.10%)", ""} {
		if r, err := parseSummary(strings.Replace(output, "NOERROR 1000 (100.00%)", codes, 1), "NOERROR"); err == nil {
			t.Errorf("the codes %q gave %+v", codes, r)
		}
	}
}

func TestTheMediansIntervalHasTheRanksOfTheSignTest(t *testing.T) {
	for n, want := range map[int][2]float64{1: {1, 1}, 6: {1, 6}, 10: {2, 9}, 20: {6, 15}, 41: {14, 28}} {
		var ranks []float64
		for rank := n; rank > 0; rank-- {
			ranks = append(ranks, float64(rank))
		}
		if low, high := medianInterval(ranks); [2]float64{low, high} != want {
			t.Errorf("of %d figures: %v to %v, want %v", n, low, high, want)
		}
	}
}
