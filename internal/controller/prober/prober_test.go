package prober

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/client-go/util/cert"

	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/ledger"
	"github.com/zonesmith/zonesmith/internal/core/policy"
)

var apiServer = netip.MustParseAddrPort("192.0.2.100:443")

// fakeNetwork dials nothing. Each connection is a pipe to serve, which may be nil.
type fakeNetwork struct {
	mu     sync.Mutex
	dialed []netip.AddrPort
	hosts  map[string]string
	serve  func(net.Conn)
}

func (n *fakeNetwork) dialer() *Dialer {
	return &Dialer{
		Resolve: func(_ context.Context, host string) (addrs []netip.Addr, _ error) {
			for text := range strings.FieldsSeq(n.hosts[host]) {
				addrs = append(addrs, netip.MustParseAddr(text))
			}
			return addrs, nil
		},
		Dial: func(_ context.Context, to netip.AddrPort) (net.Conn, error) {
			n.mu.Lock()
			defer n.mu.Unlock()
			if n.dialed = append(n.dialed, to); n.serve == nil {
				return nil, errors.New("connection refused")
			}
			near, far := net.Pipe()
			go n.serve(far)
			return near, nil
		},
		APIServer: func(context.Context) ([]netip.AddrPort, error) { return []netip.AddrPort{apiServer}, nil },
	}
}

func probeOf(check claim.Check, target string, cidrs ...string) ledger.Probe {
	var prefixes []netip.Prefix
	for _, cidr := range cidrs {
		prefixes = append(prefixes, netip.MustParsePrefix(cidr))
	}
	return ledger.Probe{Check: check, Target: target, Port: 443, Host: "*.example.com", Path: "/healthz", Ranges: policy.NewRanges(prefixes...), Interval: 10 * time.Second}
}

func TestWhatIsNeverDialed(t *testing.T) {
	for _, addr := range []string{
		"169.254.169.254", "::ffff:169.254.169.254", "fe80::1", "fd00:ec2::254", "100.100.100.200", "168.63.129.16", "64:ff9b::a9fe:a9fe",
		"127.0.0.1", "::1", "::ffff:127.0.0.1", "0.0.0.0", "0.1.2.3", "::", "224.0.0.1", "255.255.255.255", "192.0.2.100", "::ffff:192.0.2.100",
	} {
		for _, target := range []string{addr, "lb.example.net."} {
			n := &fakeNetwork{hosts: map[string]string{"lb.example.net.": addr}}
			got := n.dialer().Send(t.Context(), probeOf(claim.CheckTCP, target, "0.0.0.0/0", "::/0", "169.254.0.0/16", "fe80::/10"))
			if got != ledger.ProbeNotAllowed || len(n.dialed) > 0 {
				t.Errorf("%s at %s: got %q, and dialed %v", target, addr, got, n.dialed)
			}
		}
	}
}

func TestOnlyListedAddressesOfAHostNameAreDialed(t *testing.T) {
	n := &fakeNetwork{hosts: map[string]string{"lb.example.net.": "10.0.0.1 192.0.2.1 127.0.0.2"}}
	n.dialer().Send(t.Context(), probeOf(claim.CheckTCP, "lb.example.net.", "192.0.2.0/24", "127.0.0.2/32"))
	if got, want := fmt.Sprint(n.dialed), "[192.0.2.1:443 127.0.0.2:443]"; got != want {
		t.Errorf("dialed %s, want %s", got, want)
	}
}

func TestNothingIsSentWhileTheAPIServerIsUnknown(t *testing.T) {
	n := &fakeNetwork{}
	d := n.dialer()
	d.APIServer = func(context.Context) ([]netip.AddrPort, error) { return nil, errors.New("forbidden") }
	if got := d.Send(t.Context(), probeOf(claim.CheckTCP, "192.0.2.1", "192.0.2.0/24")); got != ledger.ProbePending || len(n.dialed) > 0 {
		t.Errorf("got %q, and dialed %v", got, n.dialed)
	}
}

func TestAResultIsOnlyAClass(t *testing.T) {
	certificate, key, err := cert.GenerateSelfSignedCertKey("other.example.net", nil, nil)
	pair, pairErr := tls.X509KeyPair(certificate, key)
	if err := errors.Join(err, pairErr); err != nil {
		t.Fatal(err)
	}
	replies := func(text string) func(net.Conn) {
		return func(conn net.Conn) {
			if r, err := http.ReadRequest(bufio.NewReader(conn)); err == nil && r.Host == "wildcard.example.com" && r.URL.Path == "/healthz" {
				_, _ = io.WriteString(conn, text)
			}
			_ = conn.Close()
		}
	}
	const ok = "HTTP/1.1 200 OK\r\n\r\n"
	for name, c := range map[string]struct {
		check  claim.Check
		serve  func(net.Conn)
		result ledger.ProbeResult
	}{
		"open port":   {claim.CheckTCP, replies(""), ledger.ProbePassed},
		"closed port": {claim.CheckTCP, nil, ledger.ProbeNoConnection},
		"success":     {claim.CheckHTTP, replies(ok), ledger.ProbePassed},
		"redirect":    {claim.CheckHTTP, replies("HTTP/1.1 302 Found\r\nLocation: http://192.0.2.2/\r\n\r\n"), ledger.ProbePassed},
		"error":       {claim.CheckHTTP, replies("HTTP/1.1 503 the password is hunter2\r\n\r\n"), ledger.ProbeBadReply},
		"not HTTP":    {claim.CheckHTTP, replies("SSH-2.0-OpenSSH\r\n"), ledger.ProbeBadReply},
		"long header": {claim.CheckHTTP, replies("HTTP/1.1 200 OK\r\n" + strings.Repeat("A: b\r\n", 100_000) + "\r\n"), ledger.ProbeBadReply},
		"silence":     {claim.CheckHTTP, func(conn net.Conn) { _, _ = io.Copy(io.Discard, conn) }, ledger.ProbeTimedOut},
		"no TLS":      {claim.CheckHTTPS, func(conn net.Conn) { _ = conn.Close() }, ledger.ProbeNoTLS},
		"any certificate": {claim.CheckHTTPS, func(conn net.Conn) {
			replies(ok)(tls.Server(conn, &tls.Config{Certificates: []tls.Certificate{pair}, SessionTicketsDisabled: true}))
		}, ledger.ProbePassed},
	} {
		synctest.Test(t, func(t *testing.T) {
			n := &fakeNetwork{serve: c.serve}
			if got := n.dialer().Send(t.Context(), probeOf(c.check, "192.0.2.1", "192.0.2.0/24")); got != c.result || len(n.dialed) != 1 {
				t.Errorf("%s: got %q, want %q; dialed %v", name, got, c.result, n.dialed)
			}
		})
	}
}

func TestResultsAreDampedAndAnUnwantedProbeEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n, probe := &fakeNetwork{}, probeOf(claim.CheckTCP, "192.0.2.1", "192.0.2.0/24")
		var known ledger.ProbeResult
		wanted := true
		p := New(Config{
			Wanted: func(ledger.Probe) (ledger.ProbeResult, bool) {
				n.mu.Lock()
				defer n.mu.Unlock()
				return known, wanted
			},
			Report: func(_ ledger.Probe, result ledger.ProbeResult) {
				n.mu.Lock()
				defer n.mu.Unlock()
				known = result
			},
			Dialer: n.dialer(),
		})
		p.Add([]ledger.Probe{probe, probe})
		go p.Run(t.Context())
		round := func(change func()) (result ledger.ProbeResult, sent int) {
			n.mu.Lock()
			change()
			n.mu.Unlock()
			<-time.After(probe.Interval)
			synctest.Wait()
			n.mu.Lock()
			defer n.mu.Unlock()
			return known, len(n.dialed)
		}

		// Each probe passes (+) or fails (-), and the target is then unknown (?), up or down.
		const probes, states = "++--+---+-++", "?++++++----+"
		symbols := map[ledger.ProbeResult]byte{ledger.ProbePending: '?', ledger.ProbePassed: '+', ledger.ProbeNoConnection: '-'}
		for i, outcome := range probes {
			result, _ := round(func() {
				if n.serve = nil; outcome == '+' {
					n.serve = func(net.Conn) {}
				}
			})
			if symbols[result] != states[i] {
				t.Fatalf("after %s the target is %q, want %c", probes[:i+1], result, states[i])
			}
		}
		if _, sent := round(func() { wanted = false }); sent != len(probes) {
			t.Errorf("%d probes were sent, want %d", sent, len(probes))
		}
	})
}
