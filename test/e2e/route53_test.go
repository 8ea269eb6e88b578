package e2e

import (
	"fmt"
	"strings"

	"github.com/zonesmith/zonesmith/internal/backend/route53/route53test"
	"github.com/zonesmith/zonesmith/test/rig"
)

func (s *script) route53(args []string) error {
	args = s.parse(nil, args, 2, many)
	if s.aws == nil {
		s.aws = route53test.Run(s.t, route53test.RequestsPerSecond)
		s.Setenv("ROUTE53", s.aws.URL)
		s.Setenv("AWS_KEY", route53test.KeyID)
	}
	verb, variable, args := args[0], args[1], args[2:]
	zone := s.Getenv(variable)
	switch verb {
	case "create":
		zone, err := s.aws.CreateZone(s.ctx, s.parse(nil, args, 1, 1)[0])
		s.Setenv(variable, zone)
		return err
	case "plant":
		return s.aws.Plant(s.ctx, zone, args...)
	case "holds":
		return s.holds(s.parse(nil, args, 1, 1)[0], func() ([]string, error) { return s.aws.Dump(s.ctx, zone) })
	case "calls":
		var lists, writes int
		return rig.Eventually(s.ctx, func() error {
			calls := s.aws.Calls(zone)
			lists, writes = lists+calls.Lists, writes+calls.Writes
			if got := fmt.Sprint(lists, writes); len(args) > 0 && got != strings.Join(args, " ") {
				return fmt.Errorf("the lists and writes were %s", got)
			}
			return nil
		})
	case "throttle", "unthrottle":
		s.aws.Intercept(func(call route53test.Call) string {
			if verb == "throttle" && call.Zone == zone && call.Write {
				return "Throttling"
			}
			return ""
		})
		return nil
	}
	return fmt.Errorf("unknown verb %q: see doc.go", verb)
}
