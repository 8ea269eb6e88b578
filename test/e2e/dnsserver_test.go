package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/testkit/dnstest"
	"github.com/zonesmith/zonesmith/internal/testkit/kerberostest"
	"github.com/zonesmith/zonesmith/test/rig"
)

func (s *script) dnsserver(args []string) error {
	args = s.parse(nil, args, 1, many)
	verb, args := args[0], args[1:]
	if (s.server == nil) != (verb == "start") {
		s.Fatalf(`a script has one server, and "dnsserver start" comes first`)
	}
	switch verb {
	case "start":
		args = s.parse(nil, args, 2, many)
		s.startServer(args[0], args[1:])
		return nil
	case "stop":
		s.server.Stop()
		return nil
	case "restart":
		return s.restartServer(args)
	case "edit":
		args = s.parse(nil, args, 2, many)
		return s.server.Edit(s.ctx, record.Name(args[0]), args[1:]...)
	case "holds":
		args = s.parse(nil, args, 2, 2)
		return s.holds(args[1], func() ([]string, error) { return s.server.Dump(s.ctx, record.Name(args[0])) })
	}
	return fmt.Errorf("unknown verb %q: see doc.go", verb)
}

func (s *script) startServer(program string, zones []string) {
	find := map[string]func(testing.TB) dnstest.Program{"bind": dnstest.BIND, "knot": dnstest.Knot, "powerdns": dnstest.PowerDNS, "kerberos": dnstest.BIND}[program]
	if find == nil {
		s.Fatalf("unknown server %q: see doc.go", program)
	}
	options := dnstest.Options{Zones: map[record.Name]string{}, API: program == "powerdns"}
	for _, zone := range zones {
		options.Zones[record.Name(zone)] = s.ReadFile(zone)
	}
	if program == "kerberos" {
		kdc := kerberostest.MIT(s.t)
		options.Keytab = kdc.Path("dns.keytab")
		s.Setenv("KDC", kdc.KDC)
	}
	s.server = find(s.t).Run(s.t, options)
	s.Setenv("SERVER", s.server.Addr.String())
	s.Setenv("API", "http://"+s.server.APIAddr.String())
	s.Setenv("TSIG", s.server.Key.Secret)
}

func (s *script) restartServer(args []string) error {
	flags := newFlags()
	newKey := flags.Bool("new-key", false, "")
	flags.BoolVar(&s.server.RefuseTransfers, "refuse-transfers", false, "")
	s.parse(flags, args, 0, 0)
	if *newKey {
		s.server.Key = dnstest.NewKey()
		s.Setenv("TSIG", s.server.Key.Secret)
	}
	return s.server.Restart(s.ctx)
}

// holds waits until a file lists just the sorted lines that dump returns.
func (s *script) holds(file string, dump func() ([]string, error)) error {
	want := strings.FieldsFunc(s.ReadFile(file), func(c rune) bool { return c == '\n' })
	slices.Sort(want)
	return rig.Eventually(s.ctx, func() error {
		got, err := dump()
		if err == nil && !slices.Equal(want, got) {
			err = fmt.Errorf("the zone differs (-want +got):\n%s", cmp.Diff(want, got))
		}
		return err
	})
}
