package rfc2136

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"net"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/nameserver/tsig"
)

// These tests need what no real server does on request. Their server is a
// function at the far end of a pipe, and their clock is synctest's.

// scripted returns a backend whose servers send what the functions return.
func scripted(t *testing.T, servers ...func(request *dns.Msg) [][]byte) *Backend {
	key, err := tsig.ParseKey("k", "", []byte(testSecret))
	if err != nil {
		t.Fatal(err)
	}
	b, err := New(Config{Domain: "example.com", Servers: []string{"127.0.0.1", "127.0.0.2"}[:len(servers)], Key: key})
	if err != nil {
		t.Fatal(err)
	}
	for i, answer := range servers {
		b.servers[i].dial = func(context.Context, string, string) (net.Conn, error) {
			near, far := net.Pipe()
			go func() {
				conn := &dns.Conn{Conn: far}
				for wire, err := conn.ReadMsgHeader(nil); err == nil; wire, err = conn.ReadMsgHeader(nil) {
					var request dns.Msg
					_ = request.Unpack(wire) // An empty request fails the test by itself.
					for _, reply := range answer(&request) {
						_, _ = conn.Write(reply) // The backend may have hung up.
					}
				}
			}()
			return near, nil
		}
	}
	t.Cleanup(func() { _ = b.Close() })
	return b
}

// signingServer has the DNS library lay out what is signed, and adds the unsigned
// messages after the signature before them.
type signingServer struct {
	dns.TsigProvider
	unsigned []byte
}

func (s signingServer) Generate(data []byte, _ *dns.TSIG) ([]byte, error) {
	secret, err := base64.StdEncoding.DecodeString(testSecret)
	mac := hmac.New(sha256.New, secret)
	mac.Write(slices.Concat(data[:2+sha256.Size], s.unsigned, data[2+sha256.Size:]))
	return mac.Sum(nil), err
}

// serve answers a transfer with one message for each letter of pattern, signed
// for "s" and unsigned for "u", on a clock that is off by skew.
func serve(t *testing.T, pattern string, skew time.Duration) func(*dns.Msg) [][]byte {
	soa := &dns.SOA{Hdr: dns.RR_Header{Name: "example.com.", Rrtype: dns.TypeSOA, Class: dns.ClassINET}, Ns: ".", Mbox: "."}
	txt := &dns.TXT{Hdr: dns.RR_Header{Name: "example.com.", Rrtype: dns.TypeTXT, Class: dns.ClassINET}, Txt: []string{"text"}}
	return func(request *dns.Msg) (replies [][]byte) {
		letters := pattern
		if request.Question[0].Qtype != dns.TypeAXFR {
			letters = "s"
		}
		mac, server := request.IsTsig().MAC, signingServer{}
		for i, letter := range letters {
			reply := new(dns.Msg).SetReply(request)
			reply.Authoritative, reply.Answer = true, []dns.RR{txt}
			if i == 0 || i == len(letters)-1 {
				reply.Answer[0] = soa
			}
			wire, err := reply.Pack()
			if letter == 's' {
				reply.SetTsig("k.", dns.HmacSHA256, fudgeSeconds, time.Now().Add(skew).Unix())
				wire, mac, err = dns.TsigGenerateWithProvider(reply, server, mac, i > 0)
				server.unsigned = nil
			} else {
				server.unsigned = append(server.unsigned, wire...)
			}
			if err != nil {
				t.Error(err)
			}
			replies = append(replies, wire)
		}
		return replies
	}
}

func TestSignaturesOfATransfer(t *testing.T) {
	tests := []struct {
		name, pattern string
		skew          time.Duration
		want          error
	}{
		{"all signed", "sss", 0, nil},
		{"99 unsigned in a row", "s" + strings.Repeat("u", 99) + "sus", 0, nil},
		{"100 unsigned in a row", "s" + strings.Repeat("u", 100) + "s", 0, errUnsigned},
		{"the first unsigned", "uss", 0, errUnsigned},
		{"the last unsigned", "ssu", 0, errUnsigned},
		{"a clock that is a little off", "sss", 4 * time.Minute, nil},
		{"a clock that is far off", "sss", -6 * time.Minute, errBadTime},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			contents, err := scripted(t, serve(t, test.pattern, test.skew)).Read(t.Context(), "")
			if !errors.Is(err, test.want) || (err == nil) != (len(contents.Sets) == 1) {
				t.Errorf("got %v and %v, want the error %v", contents.Sets, err, test.want)
			}
		})
	}
}

func TestRepliesThatProveNothing(t *testing.T) {
	tests := []struct {
		name   string
		tamper func(*dns.Msg)
		want   error
	}{
		{"an unsigned success", func(*dns.Msg) {}, errUnsigned},
		{"a reply to another request", func(m *dns.Msg) { m.Id++ }, errGarbled},
		{"an echo", func(m *dns.Msg) { m.Response = false }, errGarbled},
		{"BADTIME", func(m *dns.Msg) {
			m.SetTsig("k.", dns.HmacSHA256, fudgeSeconds, 1).IsTsig().Error = dns.RcodeBadTime
			m.Rcode = dns.RcodeNotAuth
		}, errBadTime},
	}
	set := record.Set{Name: "www.example.com", Type: record.A, Targets: []record.Target{{Value: "192.0.2.1"}}}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			b := scripted(t, func(request *dns.Msg) [][]byte {
				reply := new(dns.Msg).SetReply(request)
				test.tamper(reply)
				wire, _ := reply.Pack() // An empty reply fails the test by itself.
				return [][]byte{wire}
			})
			if err := b.Apply(t.Context(), []record.Change{{Name: set.Name, New: []record.Set{set}}}); !errors.Is(err, test.want) {
				t.Errorf("got %v, want %v", err, test.want)
			}
		})
	}
}

func TestASilentServerTimesOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		silent := func(*dns.Msg) [][]byte { return nil }
		start := time.Now()
		_, err := scripted(t, silent).Read(t.Context(), "")
		if !errors.Is(err, backend.ErrUnreachable) || !strings.Contains(err.Error(), "timed out") || time.Since(start) != replyTimeout {
			t.Errorf("got %v after %s", err, time.Since(start))
		}
		if _, err := scripted(t, silent, serve(t, "sss", 0)).Read(t.Context(), ""); err != nil {
			t.Errorf("with a second server: %v", err)
		}
	})
}

func FuzzParseReply(f *testing.F) {
	reply := new(dns.Msg).SetReply(new(dns.Msg).SetAxfr("example.com."))
	for _, text := range []string{"a 1 HTTPS 1 . alpn=h2", "b 1 TXT text", "c 1 MX 1 c"} {
		rr, err := dns.NewRR(text)
		if err != nil {
			f.Fatal(err)
		}
		reply.Answer = append(reply.Answer, rr)
	}
	wire, err := reply.SetTsig("k.", dns.HmacSHA256, fudgeSeconds, 1).Pack()
	if err != nil {
		f.Fatal(err)
	}
	f.Add(wire)
	f.Fuzz(func(t *testing.T, wire []byte) {
		r, err := parseReply(wire)
		if sets := record.FromRRs(r.answers); err == nil && (len(sets) > len(r.answers) || len(r.covered) > len(wire)) {
			t.Errorf("%d records in %d bytes gave %d sets, and %d bytes to verify", len(r.answers), len(wire), len(sets), len(r.covered))
		}
	})
}
