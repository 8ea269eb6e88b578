package e2e

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"time"

	"github.com/zonesmith/zonesmith/test/rig"
)

// restPeriod is how long a cluster must see no write to count as at rest. It exceeds
// the second by which the controller puts off a zone's count of names.
const restPeriod = 1500 * time.Millisecond

var writeCounter = regexp.MustCompile(`(?m)^apiserver_request_total(\{.*verb="(?:POST|PUT|PATCH|APPLY|DELETE|DELETECOLLECTION)".*\}) (.+)$`)

// uncounted are leases, dry runs, and what "start" does to get an account.
var uncounted = regexp.MustCompile(`resource="(leases|serviceaccounts)"|dry_run="All"|group="(rbac\.)?authorization\.k8s\.io"`)

// countWrites returns the API server's own counts of requests to write. Unlike
// resource versions, they show writes that were refused or changed nothing.
func (s *script) countWrites() map[string]string {
	metrics, err := s.cluster.typed.RESTClient().Get().AbsPath("/metrics").DoRaw(s.ctx)
	s.Check(err)
	counts := map[string]string{}
	for _, match := range writeCounter.FindAllStringSubmatch(string(metrics), -1) {
		if !uncounted.MatchString(match[1]) {
			counts[match[1]] = match[2]
		}
	}
	if len(counts) == 0 {
		s.Fatalf("the API server's metrics count no writes at all")
	}
	return counts
}

func (s *script) snapshot(args []string) error {
	s.parse(nil, args, 0, 0)
	s.writes = s.countWrites()
	return rig.Eventually(s.ctx, func() error {
		time.Sleep(restPeriod)
		before := s.writes
		s.writes = s.countWrites()
		return writesBetween(before, s.writes)
	})
}

// unchanged has to let time pass: no event says that a write is not coming.
func (s *script) unchanged(args []string) error {
	args = append(s.parse(nil, args, 0, 1), "1s")
	duration, err := time.ParseDuration(args[0])
	if err != nil {
		return err
	}
	if s.writes == nil {
		return errors.New("there is no snapshot to compare with")
	}
	time.Sleep(duration)
	return writesBetween(s.writes, s.countWrites())
}

func writesBetween(before, after map[string]string) error {
	var errs []error
	for labels, count := range after {
		if count != before[labels] {
			errs = append(errs, fmt.Errorf("writes went from %s to %s: %s", cmp.Or(before[labels], "0"), count, labels))
		}
	}
	return errors.Join(errs...)
}
