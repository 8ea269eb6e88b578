package transfer

import (
	"errors"
	"math"
	"strings"
	"testing"
	"time"
)

func TestASecondaryIsJudgedByItsProgress(t *testing.T) {
	// A poll with the serial 0 got no reply.
	type poll struct {
		second       int
		ours, theirs uint32
		want         string
	}
	const undecided, inSync, older, ahead, silent = "undecided", "in sync", "older serial", "ahead", "no reply"
	for name, polls := range map[string][]poll{
		"a slow transfer is no fault":    {{0, 5, 5, inSync}, {60, 6, 5, undecided}, {74, 6, 5, undecided}, {80, 6, 6, inSync}},
		"a lost reply is no fault":       {{0, 5, 0, undecided}, {1, 5, 5, inSync}},
		"it trails a busy zone":          {{0, 10, 9, undecided}, {10, 20, 19, inSync}, {20, 30, 29, inSync}, {30, 40, 39, inSync}},
		"it is stuck in a busy zone":     {{0, 10, 9, undecided}, {10, 20, 9, undecided}, {15, 30, 9, older}},
		"an old serial is no recovery":   {{0, 10, 9, undecided}, {15, 30, 9, older}, {20, 40, 10, older}, {25, 50, 45, inSync}},
		"it is ahead after a restore":    {{0, 10, 99, undecided}, {15, 11, 99, ahead}},
		"it is down, and comes back":     {{0, 10, 0, undecided}, {15, 10, 0, silent}, {20, 10, 10, inSync}},
		"it follows a serial that wraps": {{0, math.MaxUint32, math.MaxUint32 - 1, undecided}, {20, 3, 2, inSync}, {40, 3, math.MaxUint32, older}},
	} {
		var p progress
		for _, poll := range polls {
			var err error
			if poll.theirs == 0 {
				err = errors.New(silent)
			}
			health, decided := p.observe(poll.ours, poll.theirs, err, time.Unix(int64(poll.second), 0))
			got := health.Fault
			if !decided {
				got = undecided
			} else if health.State == InSync {
				got = inSync
			}
			if !strings.Contains(got, poll.want) {
				t.Errorf("%s: at second %d got %q, want %q", name, poll.second, got, poll.want)
			}
		}
	}
}

// The fault goes into a zone's status, which must not be written for each change to the zone.
func TestAFaultDoesNotChangeWithTheZone(t *testing.T) {
	var p progress
	start := time.Now()
	p.observe(10, 9, nil, start)
	first, _ := p.observe(11, 9, nil, start.Add(time.Minute))
	if second, _ := p.observe(12, 9, nil, start.Add(time.Hour)); first.State != Behind || second != first {
		t.Errorf("got %v and then %v, want the same fault twice", first, second)
	}
}
