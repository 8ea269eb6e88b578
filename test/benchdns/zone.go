package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime/pprof"
	"strings"

	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/nameserver"
)

const domain = "example.com"

// load is the queries of one measurement.
type load struct {
	name string
	// prefix starts each name that is asked, and code is what every reply must have.
	prefix, code string
}

func loads() []load { return []load{{"hits", "host", "NOERROR"}, {"misses", "gone", "NXDOMAIN"}} }

// queries asks for each name once, in an order that favours no index.
func (l load) queries(names int) string {
	var text strings.Builder
	for _, i := range rand.New(rand.NewPCG(1, 2)).Perm(names) {
		fmt.Fprintf(&text, "%s-%d.%s A\n", l.prefix, i, domain)
	}
	return text.String()
}

func host(i int) record.Set {
	return record.Set{
		Name: record.Name(fmt.Sprintf("host-%d.%s", i, domain)), Type: record.A, TTL: 300,
		Targets: []record.Target{{Value: fmt.Sprintf("10.%d.%d.%d", byte(i>>16), byte(i>>8), byte(i))}},
	}
}

// zoneFile has the records that serve gives Zonesmith.
func zoneFile(names int) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%[1]s. 5 SOA ns.example.net. hostmaster.%[1]s. 1 3600 600 1209600 5\n%[1]s. 300 NS ns.example.net.\n", domain)
	for i := range names {
		set := host(i)
		fmt.Fprintf(&text, "%s %d %s %s\n", set.Name.FQDN(), set.TTL, set.Type, set.Targets[0].Value)
	}
	return text.String()
}

// serve runs the name server as zonesmith run does, with no cluster behind it.
func serve(ctx context.Context, address string, names int, profile string) (err error) {
	catalog := nameserver.NewCatalog()
	catalog.SetZones([]nameserver.Zone{{Domain: domain, NameServers: []record.Name{"ns.example.net"}}})
	for i := range names {
		set := host(i)
		catalog.Put(record.ZoneKey{Domain: domain}, set.Name, []record.Set{set}, 1)
	}
	catalog.SetLoaded()
	if profile != "" {
		file, createErr := os.Create(profile)
		if createErr != nil {
			return createErr
		}
		defer func() { err = errors.Join(err, file.Close()) }()
		if err := pprof.StartCPUProfile(file); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	server, err := nameserver.Listen(address)
	if err != nil {
		return err
	}
	return server.Run(ctx, catalog)
}
