package socket

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"runtime"
	"sync"
	"testing"
	"time"
)

const patience = 30 * time.Second

// eachUDP runs a test on this system's sockets and on the portable one.
func eachUDP(t *testing.T, address string, respond Respond, test func(t *testing.T, port uint16)) {
	for name, portable := range map[string]bool{"native": false, "portable": true} {
		t.Run(name+" on "+address, func(t *testing.T) {
			port, err := Listen(address)
			if err != nil {
				t.Fatal(err)
			}
			if portable {
				for _, udp := range port.UDP {
					check(t, udp.Close())
				}
				port.UDP, err = listenPortable(net.UDPAddrFromAddrPort(port.Addr()))
				check(t, err)
			}
			ctx, cancel := context.WithCancel(t.Context())
			var serving sync.WaitGroup
			for _, udp := range port.UDP {
				serving.Go(func() {
					if err := udp.Serve(ctx, respond); err != nil {
						t.Error(err)
					}
				})
			}
			defer func() {
				cancel()
				serving.Wait()
				check(t, port.Close())
			}()
			test(t, port.Addr().Port())
		})
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func dial(t *testing.T, network, from, to string, port uint16) net.Conn {
	t.Helper()
	var dialer net.Dialer
	if from != "" {
		dialer.LocalAddr = &net.TCPAddr{IP: net.ParseIP(from)}
	}
	conn, err := dialer.Dial(network, net.JoinHostPort(to, fmt.Sprint(port)))
	check(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	check(t, conn.SetDeadline(time.Now().Add(patience)))
	return conn
}

func write(t *testing.T, conn net.Conn, text string) {
	t.Helper()
	_, err := conn.Write([]byte(text))
	check(t, err)
}

func read(t *testing.T, conn net.Conn) string {
	t.Helper()
	buffer := make([]byte, 100)
	n, err := conn.Read(buffer)
	check(t, err)
	return string(buffer[:n])
}

// A connected socket takes a reply only from the address that it asked.
func TestReplyLeavesFromTheAddressThatWasAsked(t *testing.T) {
	addresses := []string{"127.0.0.1"}
	if runtime.GOOS == "linux" {
		addresses = append(addresses, "127.0.0.2", "127.9.9.9")
	}
	if probe, err := net.ListenPacket("udp", "[::1]:0"); err == nil {
		check(t, probe.Close())
		addresses = append(addresses, "::1")
	}
	respond := func(buffer, message []byte, client netip.AddrPort, origin Origin) []byte {
		if !client.Addr().IsLoopback() {
			return nil
		}
		if string(message) == "later" {
			send := origin.Sender()
			go func() { _ = send([]byte(client.String())) }()
			return nil
		}
		return client.AppendTo(buffer)
	}
	eachUDP(t, ":0", respond, func(t *testing.T, port uint16) {
		for _, address := range addresses {
			for _, when := range []string{"now", "later"} {
				conn := dial(t, "udp", "", address, port)
				write(t, conn, when)
				if got := read(t, conn); got != conn.LocalAddr().String() {
					t.Errorf("asked at %s, the server took %s for %s", address, conn.LocalAddr(), got)
				}
			}
		}
	})
}

func TestEachReplyOfABurstFindsItsClient(t *testing.T) {
	respond := func(buffer, message []byte, _ netip.AddrPort, _ Origin) []byte {
		switch string(message) {
		case "":
			return nil
		case "unsendable":
			return make([]byte, 70_000)
		}
		return append(buffer, message...)
	}
	eachUDP(t, "127.0.0.1:0", respond, func(t *testing.T, port uint16) {
		conns := make([]net.Conn, 40)
		for i := range conns {
			conns[i] = dial(t, "udp", "", "127.0.0.1", port)
		}
		for round := range 5 {
			for i, conn := range conns {
				write(t, conn, "")
				write(t, conn, "unsendable")
				write(t, conn, fmt.Sprint(round, i))
			}
			for i, conn := range conns {
				if got := read(t, conn); got != fmt.Sprint(round, i) {
					t.Fatalf("in round %d, client %d got %q", round, i, got)
				}
			}
		}
	})
}
