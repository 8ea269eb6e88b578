package e2e

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/test/rig"
)

// probePause is short enough to catch a gap of one write to the API server.
const probePause = time.Millisecond

// parseQuestion reads the flags, NAME and TYPE, and returns the rest.
func (s *script) parseQuestion(flags *flag.FlagSet, args []string) (rig.Question, []string) {
	var question rig.Question
	flags.BoolVar(&question.TCP, "tcp", false, "")
	flags.TextVar(&question.Server, "server", netip.MustParseAddrPort(s.Getenv("DNS")), "")
	args = s.parse(flags, args, 3, many)
	if !question.Server.Addr().IsLoopback() {
		s.Fatalf("tests ask only servers on loopback, not %s", question.Server)
	}
	question.Name, question.Type = args[0], dns.StringToType[args[1]]
	if question.Type == dns.TypeNone {
		s.Fatalf("%q is no record type", args[1])
	}
	return question, args[2:]
}

func (s *script) resolves(args []string) error {
	flags := newFlags()
	ttl := flags.Int("ttl", -1, "")
	question, values := s.parseQuestion(flags, args)
	return rig.Eventually(s.ctx, func() error {
		answer, err := question.Expect(s.ctx, values...)
		if err == nil && *ttl >= 0 && int(answer.TTL) != *ttl {
			err = fmt.Errorf("the TTL is %d", answer.TTL)
		}
		return err
	})
}

// probe asks one question over and over.
type probe struct {
	question rig.Question
	allowed  []string
	stop     chan struct{}
	result   chan error
}

func (s *script) probe(args []string) error {
	question, allowed := s.parseQuestion(newFlags(), args)
	p := &probe{question: question, allowed: allowed, stop: make(chan struct{}), result: make(chan error, 1)}
	if err := p.ask(s.ctx); err != nil {
		return err
	}
	s.probes = append(s.probes, p)
	go func() { p.result <- p.run(s.ctx) }()
	return nil
}

func (s *script) probed(args []string) error {
	s.parse(nil, args, 0, 0)
	if len(s.probes) == 0 {
		s.Fatalf("no probe is running")
	}
	var errs []error
	for _, p := range s.probes {
		close(p.stop)
		errs = append(errs, <-p.result)
	}
	s.probes = nil
	return errors.Join(errs...)
}

// run returns the first answer that is not allowed.
func (p *probe) run(ctx context.Context) error {
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-p.stop:
			return p.ask(ctx)
		case <-time.After(probePause):
			if err := p.ask(ctx); err != nil {
				return err
			}
		}
	}
}

func (p *probe) ask(ctx context.Context) error {
	answer, err := p.question.Ask(ctx)
	var unreachable net.Error
	if errors.As(err, &unreachable) || errors.Is(err, io.EOF) {
		answer = rig.Answer{Values: []string{"NOREPLY"}}
	} else if err != nil {
		return fmt.Errorf("probe %s: %w", p.question.Name, err)
	}
	if !slices.ContainsFunc(p.allowed, func(allowed string) bool { return answer.Is(strings.Split(allowed, ",")...) }) {
		return fmt.Errorf("at %s, %s answered %s", time.Now().Format("15:04:05.000"), p.question.Name, answer)
	}
	return nil
}
