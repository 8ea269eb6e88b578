// Benchdns measures the built-in name server beside BIND, Knot and NSD.
//
// Each serves the same zone on loopback, with half of the machine's CPUs and a worker
// for each. dnsperf has the other half. It needs Linux.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"strings"
	"syscall"
	"time"
)

// settings are the flags.
type settings struct {
	names, rounds int
	duration      time.Duration
	servers       []string
}

func main() {
	var s settings
	flag.IntVar(&s.names, "names", 10_000, "names in the zone")
	flag.IntVar(&s.rounds, "rounds", 41, "measurements of each server and load; the median is shown")
	flag.DurationVar(&s.duration, "duration", time.Second, "length of one measurement")
	servers := flag.String("servers", "Zonesmith,BIND,Knot,NSD", "the servers to measure")
	address := flag.String("serve", "", "measure nothing, and serve the zone on this address")
	profile := flag.String("cpuprofile", "", "with -serve, write a CPU profile to this file")
	flag.Parse()
	s.servers = strings.Split(*servers, ",")

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	var err error
	if *address != "" {
		err = serve(ctx, *address, s.names, *profile)
	} else {
		err = compare(ctx, s, os.Stdout)
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "benchdns:", err)
		os.Exit(1)
	}
}

// compare lets the servers take turns, so that a slow spell of the machine falls on all.
func compare(ctx context.Context, s settings, out io.Writer) error {
	if s.names < 1 || s.rounds < 1 || s.duration <= 0 {
		return errors.New("-names, -rounds and -duration must be positive")
	}
	b, err := newBench(s.names)
	if err != nil {
		return err
	}
	defer b.close()
	for _, name := range s.servers {
		if err := b.start(ctx, name); err != nil {
			return fmt.Errorf("start %s: %w", name, err)
		}
	}
	_, _ = fmt.Fprintf(out, "%d names; servers on CPU %s and dnsperf on CPU %s of %d; medians of %d rounds of %s\n",
		s.names, cpuList(b.serverCPUs), cpuList(b.clientCPUs), runtime.NumCPU(), s.rounds, s.duration)
	for _, load := range loads() {
		results := make([][]result, len(b.servers))
		for range s.rounds {
			for i, server := range b.servers {
				r, err := b.measure(ctx, server, load, s.duration)
				if err != nil {
					return fmt.Errorf("measure %s: %w", server.name, err)
				}
				results[i] = append(results[i], r)
			}
		}
		if err := report(out, load, b.servers, results); err != nil {
			return err
		}
	}
	return nil
}
