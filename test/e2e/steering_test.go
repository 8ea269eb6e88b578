package e2e

import (
	"fmt"
	"math"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"runtime"

	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/internal/testkit/loopback"
	"github.com/zonesmith/zonesmith/test/rig"
)

func (s *script) endpoint(args []string) error {
	args = s.parse(nil, args, 2, many)
	for _, service := range args[1:] {
		namespace, name, _ := strings.Cut(service, "/")
		s.Check(rig.SetEndpoint(s.ctx, s.cluster.Client, namespace, name, args[0] == "ready"))
	}
	return nil
}

// target has an HTTP server on a loopback address answer with a status. All of a script's have the port $PORT.
func (s *script) target(args []string) error {
	args = s.parse(nil, args, 2, 2)
	code, err := strconv.Atoi(args[1])
	s.Check(err)
	if s.targets == nil {
		s.targets = map[string]*atomic.Int32{}
		s.Setenv("PORT", strconv.Itoa(int(loopback.Reserve(s.t).Port())))
	}
	if s.targets[args[0]] == nil {
		status := new(atomic.Int32)
		listener, err := net.Listen("tcp", net.JoinHostPort(args[0], s.Getenv("PORT")))
		if err != nil && runtime.GOOS != "linux" {
			s.t.Skipf("needs a second loopback address: %v", err)
		}
		s.Check(err)
		server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path != "/healthz" || r.Host != "web.example.com" {
				w.WriteHeader(http.StatusNotFound)
				return
			}
			w.WriteHeader(int(status.Load()))
		})}}
		status.Store(int32(code))
		server.Start()
		s.t.Cleanup(server.Close)
		s.targets[args[0]] = status
	}
	s.targets[args[0]].Store(int32(code))
	return nil
}

// split asks 1,000 times, and checks each answer's part of the replies to within 2 points.
func (s *script) split(args []string) error {
	const queries = 1000
	question, parts := s.parseQuestion(newFlags(), args)
	return rig.Eventually(s.ctx, func() error {
		seen := map[string]int{}
		for range queries {
			answer, err := question.Ask(s.ctx)
			if err != nil {
				return err
			}
			seen[strings.ReplaceAll(answer.String(), " ", "")]++
		}
		for _, part := range parts {
			values, percent, _ := strings.Cut(part, "=")
			want, err := strconv.ParseFloat(percent, 64)
			if s.Check(err); math.Abs(float64(seen[values])*100/queries-want) > 2 {
				return fmt.Errorf("of %d answers: %v", queries, seen)
			}
		}
		return nil
	})
}

// link is a way to the DNS server that can be cut.
type link struct {
	mu    sync.Mutex
	state string
	conns []net.Conn
}

func (s *script) link(args []string) error {
	args = s.parse(nil, args, 2, 2)
	l := s.links[args[0]]
	if l == nil {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		s.Check(err)
		if l = (&link{}); s.links == nil {
			s.links = map[string]*link{}
		}
		s.links[args[0]] = l
		s.Setenv(args[0], listener.Addr().String())
		s.t.Cleanup(func() { _ = listener.Close(); l.set("down") })
		go l.serve(listener, s.server.Addr.String())
	}
	l.set(args[1])
	return nil
}

func (l *link) set(state string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, conn := range l.conns {
		_ = conn.Close()
	}
	l.state, l.conns = state, nil
}

func (l *link) serve(listener net.Listener, server string) {
	for {
		near, err := listener.Accept()
		if err != nil {
			return
		}
		far, err := net.Dial("tcp", server)
		if err != nil {
			_ = near.Close()
			continue
		}
		l.mu.Lock()
		state := l.state
		l.conns = append(l.conns, near, far)
		l.mu.Unlock()
		go relay(&dns.Conn{Conn: near}, &dns.Conn{Conn: far}, func(message []byte) bool {
			const opcodeShift = 3
			return state == "up" || state == "read-only" && int(message[2]>>opcodeShift)&0xf != dns.OpcodeUpdate
		})
		go relay(&dns.Conn{Conn: far}, &dns.Conn{Conn: near}, func([]byte) bool { return true })
	}
}

// relay passes messages on, and hangs up at the first that may not pass.
func relay(from, to *dns.Conn, passes func(message []byte) bool) {
	defer func() { _, _ = from.Close(), to.Close() }()
	for {
		message, err := from.ReadMsgHeader(nil)
		if err != nil || !passes(message) {
			return
		}
		if _, err := to.Write(message); err != nil {
			return
		}
	}
}
