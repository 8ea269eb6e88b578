package e2e

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/miekg/dns"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/testkit/dnstest"
	"github.com/zonesmith/zonesmith/internal/testkit/loopback"
	"github.com/zonesmith/zonesmith/internal/testkit/needs"
	"github.com/zonesmith/zonesmith/test/rig"
)

// These commands are the programs that work with our own name server.

func (s *script) loopback(text string) netip.AddrPort {
	address, err := netip.ParseAddrPort(text)
	if err != nil || !address.Addr().IsLoopback() {
		s.Fatalf("%q is not an address and port on loopback", text)
	}
	return address
}

func (s *script) dig(args []string) error {
	args = s.parse(nil, args, 3, many)
	dig, server, pattern := needs.Program(s.t, "dig", "apt install bind9-dnsutils"), s.loopback(args[0]), s.regexp("(?m)"+args[1])
	args = append([]string{"-r", "@" + server.Addr().String(), "-p", fmt.Sprint(server.Port())}, args[2:]...)
	return rig.Eventually(s.ctx, func() error {
		raw, _ := exec.CommandContext(s.ctx, dig, args...).CombinedOutput() // A failure shows in the output.
		var output strings.Builder
		for line := range strings.Lines(string(raw)) {
			output.WriteString(strings.Join(strings.Fields(line), " ") + "\n")
		}
		if !pattern.MatchString(output.String()) {
			return fmt.Errorf("dig says:\n%s", raw)
		}
		_, err := io.WriteString(s.Stdout(), output.String())
		return err
	})
}

func (s *script) nsupdate(negated bool, args []string) error {
	args = s.parse(nil, args, 3, many)
	server := s.loopback(args[0])
	lines := []string{fmt.Sprintf("server %s %d", server.Addr(), server.Port())}
	if name, secret, signed := strings.Cut(args[1], ":"); signed {
		lines = append(lines, "key hmac-sha256:"+name+" "+secret)
	}
	cmd := exec.CommandContext(s.ctx, needs.Program(s.t, "nsupdate", "apt install bind9-dnsutils"))
	cmd.Stdin = strings.NewReader(strings.Join(append(lines, args[2:]...), "\n") + "\nsend\n")
	output, err := cmd.CombinedOutput()
	if (err != nil) != negated {
		return fmt.Errorf("nsupdate ended with %s:\n%s", cmd.ProcessState, output)
	}
	_, err = s.Stderr().Write(output)
	return err
}

func (s *script) secondary(args []string) error {
	args = s.parse(nil, args, 3, 4)
	verb, program := args[0], args[1]
	if server := s.secondaries[program]; verb == "logged" && server != nil {
		pattern := s.regexp(args[2])
		return rig.Eventually(s.ctx, func() error {
			if log := server.Log(); !pattern.MatchString(log) {
				return fmt.Errorf("its log ends:\n%s", log)
			}
			return nil
		})
	} else if verb == "holds" && server != nil {
		return s.holds(args[2], func() ([]string, error) { return server.Dump(s.ctx, "example.com") })
	}
	find := map[string]func(testing.TB, netip.AddrPort) dnstest.Program{"bind": dnstest.BINDSecondary, "knot": dnstest.KnotSecondary}[program]
	if program == "signer" {
		find = s.signer
	}
	if verb != "start" || find == nil || len(args) != 4 {
		s.Fatalf("unknown verb or server: see doc.go")
	}
	name, secret, _ := strings.Cut(args[3], ":")
	options := dnstest.Options{Signed: program == "signer", Access: dnstest.Access{Key: dnstest.Key{Name: name, Algorithm: "hmac-sha256", Secret: secret}}}
	if s.secondaries == nil {
		s.secondaries = map[string]*dnstest.Server{}
	}
	s.secondaries[program] = find(s.t, s.loopback(args[2])).Run(s.t, options)
	s.Setenv(strings.ToUpper(program), s.secondaries[program].Addr.String())
	return nil
}

// signer returns Knot with the guide's configuration, but for the key's section and the primary's address.
func (s *script) signer(t testing.TB, primary netip.AddrPort) dnstest.Program {
	t.Helper()
	guide, err := os.ReadFile(filepath.Join(s.Getenv("ROOT"), "docs/guides/dnssec.md"))
	s.Check(err)
	parts := s.regexp("(?s)\n(remote:\n.*?address: )192.0.2.53(\n.*?)```").FindSubmatch(guide)
	if parts == nil || bytes.Count(parts[0], []byte("address:")) != 1 {
		s.Fatalf("the guide has no configuration for Knot whose only remote is 192.0.2.53")
	}
	return dnstest.KnotWith(t, fmt.Sprintf("%s%s@%d%s", parts[1], primary.Addr(), primary.Port(), parts[2]))
}

// serial fails at once if a server's is lower than the last time, even for a moment.
func (s *script) serial(args []string) error {
	flags := newFlags()
	same := flags.Bool("same", false, "")
	args = s.parse(flags, args, 1, many)
	last, _ := strconv.Atoi(s.Getenv("SERIAL")) // It is 0 the first time.
	return rig.Eventually(s.ctx, func() error {
		serials := make([]int, len(args))
		for i, address := range args {
			answer, err := rig.Question{Server: s.loopback(address), Name: "example.com", Type: dns.TypeSOA}.Ask(s.ctx)
			fields := strings.Fields(strings.Join(answer.Values, " "))
			if err != nil || len(fields) != 7 {
				return errors.Join(fmt.Errorf("%s answers %s", address, answer), err)
			}
			if serials[i], _ = strconv.Atoi(fields[2]); serials[i] < last {
				s.Fatalf("the serial of %s went back from %d to %d", address, last, serials[i])
			}
			if serials[i] != serials[0] || (serials[i] == last) != *same {
				return fmt.Errorf("the serials are %v, and the last was %d", serials[:i+1], last)
			}
		}
		s.Setenv("SERIAL", fmt.Sprint(serials[0]))
		return nil
	})
}

func (s *script) resolver(args []string) error {
	switch args = s.parse(nil, args, 1, many); args[0] {
	case "prepare":
		return s.findPort53()
	case "validating":
		signer := s.secondaries["signer"]
		ds := signer.DS(s.t, "example.com")
		options := dnstest.Options{TrustAnchors: strings.Split(strings.TrimSpace(ds), "\n")}
		s.Setenv("RESOLVER", dnstest.Unbound(s.t, signer).Run(s.t, options).Addr.String())
		_, err := io.WriteString(s.Stdout(), ds)
		return err
	case "over":
		options := dnstest.Options{Zones: map[record.Name]string{}}
		for _, zone := range args[1:] {
			options.Zones[record.Name(zone)] = ""
		}
		s.Setenv("RESOLVER", dnstest.Unbound(s.t, s.server).Run(s.t, options).Addr.String())
		return nil
	}
	var zone unstructured.Unstructured
	zone.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind("DNSZone"))
	s.Check(s.cluster.Client.Get(s.ctx, client.ObjectKey{Name: s.parse(nil, args, 2, 2)[1]}, &zone))
	delegation, _, err := unstructured.NestedStringSlice(zone.Object, "status", "delegation")
	s.Check(err)
	options := dnstest.Options{Zones: map[record.Name]string{"com": strings.Join(delegation, "\n")}}
	parent := dnstest.BIND(s.t).Run(s.t, options)
	s.Setenv("RESOLVER", dnstest.Unbound(s.t, parent).Run(s.t, options).Addr.String())
	return nil
}

// findPort53 picks one of many loopback addresses, so that runs can go side by side.
func (s *script) findPort53() error {
	addr := netip.AddrFrom4([4]byte{127, 53, rand.N[byte](255), 1 + rand.N[byte](254)})
	err := loopback.CheckFree(netip.AddrPortFrom(addr, 53))
	if err != nil && os.Getenv("CI") != "true" {
		s.t.Skipf("needs to listen on port 53: %v", err)
	} else if err != nil {
		return err
	}
	s.Setenv("NS", addr.String())
	return nil
}
