package e2e

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/zonesmith/zonesmith/test/rig"
)

// replica is one Zonesmith, through all its restarts.
type replica struct {
	addresses rig.Addresses
	running   *rig.Process
	runs      []*rig.Process
}

// replica returns the replica of that name, giving it addresses on first use.
func (s *script) replica(name string, setenv func(key, value string)) (*replica, error) {
	if r := s.replicas[name]; r != nil {
		return r, nil
	}
	addresses, err := rig.ReserveAddresses(&s.ports)
	if err != nil {
		return nil, err
	}
	suffix := strings.TrimSuffix("_"+name, "_")
	setenv("DNS"+suffix, addresses.DNS.String())
	setenv("HEALTH"+suffix, addresses.Health.String())
	setenv("METRICS"+suffix, addresses.Metrics.String())
	s.replicas[name] = &replica{addresses: addresses}
	return s.replicas[name], nil
}

// chosenReplica takes as=REPLICA off the front of args.
func (s *script) chosenReplica(args []string) (*replica, []string) {
	var name string
	if len(args) > 0 && strings.HasPrefix(args[0], "as=") {
		name, args = strings.TrimPrefix(args[0], "as="), args[1:]
	}
	r, err := s.replica(name, s.Setenv)
	s.Check(err)
	return r, args
}

func (s *script) start(negated bool, args []string) error {
	r, flags := s.chosenReplica(args)
	if r.running != nil {
		s.Fatalf("it is running already")
	}
	if !negated && slices.Contains(flags, "--nsx-grants") {
		s.grant(nsxGrantsManifest)
	}
	kubeconfig, deployed := s.asDeployed("zonesmith", chartManifest)
	flags = slices.Concat(deployed, onLoopback(r.addresses), []string{"--dns-address=" + r.addresses.DNS.String(), "--dns-drain=0"}, flags)
	process, err := s.binary.Start(kubeconfig, r.addresses, flags...)
	if err != nil {
		return err
	}
	r.running, r.runs = process, append(r.runs, process)
	if !negated {
		return process.WaitUntilReady(s.ctx)
	}

	select {
	case <-process.Exited():
	case <-time.After(rig.Patience):
		return errors.New("zonesmith keeps running")
	}
	r.running = nil
	if code, lines := process.ExitCode(), strings.Count(process.Log(), "\n"); code != 1 || lines != 1 {
		return fmt.Errorf("zonesmith wrote %d lines and exited with status %d, want one line and status 1", lines, code)
	}
	_, err = io.WriteString(s.Stderr(), process.Log())
	return err
}

func (s *script) logged(args []string) error {
	r, args := s.chosenReplica(args)
	pattern := s.regexp(s.parse(nil, args, 1, 1)[0])
	if r.running == nil {
		s.Fatalf("it is not running")
	}
	return rig.Eventually(s.ctx, func() error {
		if !pattern.MatchString(r.running.Log()) {
			return errors.New("the log does not match")
		}
		return nil
	})
}

func (s *script) shutdown(args []string) error { return s.end(args, (*rig.Process).Stop) }
func (s *script) crash(args []string) error    { return s.end(args, (*rig.Process).Kill) }

func (s *script) drain(args []string) error {
	r, _ := s.chosenReplica(args)
	s.Check(r.running.Drain())
	return s.logged(append(args, "Stopped publishing"))
}

func (s *script) end(args []string, how func(*rig.Process) error) error {
	r, args := s.chosenReplica(args)
	s.parse(nil, args, 0, 0)
	process := r.running
	if process == nil {
		s.Fatalf("it is not running")
	}
	r.running = nil
	if err := how(process); err != nil {
		return err
	}
	_, err := io.WriteString(s.Stderr(), process.Log())
	return err
}

// stopReplicas stops what still runs, so every script also tests a clean stop.
func (s *script) stopReplicas() {
	for _, r := range s.replicas {
		if r.running != nil {
			if err := r.running.Stop(); err != nil {
				s.t.Error(err)
			}
			r.running = nil
		}
	}
}

// denied finds a refusal by RBAC, which Zonesmith may outlive unnoticed by a script.
var denied = regexp.MustCompile(`.*User \S+system:serviceaccount:\S+ cannot .*`)

func (s *script) finishReplicas() {
	s.stopReplicas()
	for _, r := range s.replicas {
		for _, process := range r.runs {
			for _, line := range denied.FindAllString(process.Log(), 2) {
				// That is how Zonesmith learns that exposures are turned off.
				if !strings.Contains(line, "until they can be listed") {
					s.t.Errorf("the chart lacks a permission; add it in charts/zonesmith/templates, and run make generate:\n%s", line)
				}
			}
		}
	}
	if !s.t.Failed() && !testing.Verbose() {
		return
	}
	for name, r := range s.replicas {
		for i, process := range r.runs {
			s.t.Logf("log of run %d of %s:\n%s", i+1, cmp.Or(name, "zonesmith"), process.Log())
		}
	}
}
