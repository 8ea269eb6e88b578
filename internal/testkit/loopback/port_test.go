package loopback

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
)

// reserveMany takes so many ports that random choices would collide.
func reserveMany(t *testing.T) (addresses []string) {
	for range 300 {
		addresses = append(addresses, Reserve(t).String())
	}
	return addresses
}

func TestNoPortIsGivenOutTwice(t *testing.T) {
	const childVariable, prefix = "LOOPBACK_TEST_CHILD", "reserved "
	ours := reserveMany(t)
	if os.Getenv(childVariable) != "" {
		fmt.Println(prefix + strings.Join(ours, " "))
		return
	}
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), childVariable+"=1")
	out, err := child.Output()
	line, _, _ := strings.Cut(strings.TrimPrefix(string(out), prefix), "\n")
	theirs := strings.Fields(line)
	if err != nil || len(theirs) != len(ours) {
		t.Fatalf("the other process printed %q, %v", out, err)
	}
	seen := map[string]bool{}
	for _, address := range append(ours, theirs...) {
		if seen[address] {
			t.Errorf("%s was given out twice", address)
		}
		seen[address] = true
	}
}

func listenBoth(address netip.AddrPort) error {
	tcp, err := net.Listen("tcp", address.String())
	if err != nil {
		return err
	}
	udp, err := net.ListenPacket("udp", address.String())
	if err == nil {
		err = udp.Close()
	}
	return errors.Join(err, tcp.Close())
}

// Tests that run in parallel start programs all the time. See CheckFree.
func TestAPortCanBeBoundWhileProgramsStart(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	var starters sync.WaitGroup
	defer starters.Wait()
	defer stop()
	for range 4 {
		starters.Go(func() {
			for ctx.Err() == nil {
				if err := exec.Command("true").Run(); err != nil {
					t.Error(err)
					return
				}
			}
		})
	}
	for range 1000 {
		var ports Ports
		address, err := ports.Reserve()
		if err == nil {
			err = listenBoth(address)
		}
		ports.Release()
		if err != nil {
			t.Fatal(err)
		}
	}
}

func TestAPortThatAnotherProgramUsesIsNotFree(t *testing.T) {
	for protocol, listen := range map[string]func(string) (io.Closer, error){
		"TCP": func(address string) (io.Closer, error) { return net.Listen("tcp", address) },
		"UDP": func(address string) (io.Closer, error) { return net.ListenPacket("udp", address) },
	} {
		var ports Ports
		address, err := ports.Reserve()
		if err != nil {
			t.Fatal(err)
		}
		other, err := listen(address.String())
		if err != nil {
			t.Fatal(err)
		}
		ports.Release()
		if err := ports.reserve(address); !errors.Is(err, syscall.EADDRINUSE) {
			t.Errorf("reserving a port that is in use for %s gives %v", protocol, err)
		}
		if err := other.Close(); err != nil {
			t.Error(err)
		}
	}
}

// One process may need more ports in all than the range has.
func TestReleasedPortsAreGivenOutAgain(t *testing.T) {
	for range portCount + 1 {
		var ports Ports
		if _, err := ports.Reserve(); err != nil {
			t.Fatal(err)
		}
		ports.Release()
	}
}
