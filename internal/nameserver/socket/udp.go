package socket

import (
	"context"
	"net"
	"net/netip"
	"time"

	"github.com/miekg/dns"
	"golang.org/x/net/ipv4"
	"golang.org/x/net/ipv6"
)

const (
	// maxDatagram is the longest message that is read whole.
	maxDatagram = dns.DefaultMsgSize
	// receiveBuffer holds a burst of a few thousand queries. The system may grant less.
	receiveBuffer = 1 << 20
)

// UDP is one socket. Its replies leave from the address that was asked, also when
// it is bound to every address.
type UDP interface {
	// Serve calls respond for one datagram after another, until ctx ends or the
	// socket fails. A reply that cannot be sent is lost, as any datagram may be.
	Serve(ctx context.Context, respond Respond) error
	Close() error
}

// Respond appends the reply to an empty buffer, or returns nil to send none. It
// must keep none of its arguments.
type Respond func(buffer, message []byte, client netip.AddrPort, origin Origin) []byte

// Origin is where a datagram came from.
type Origin interface {
	// Sender returns a way to reply later, from any goroutine.
	Sender() func(reply []byte) error
}

// portableUDP works on every system.
type portableUDP struct{ conn *net.UDPConn }

func listenPortable(addr *net.UDPAddr) ([]UDP, error) {
	conn, err := net.ListenUDP("udp", addr)
	if err != nil {
		return nil, err
	}
	// Errors are ignored: a socket may lack one family, and some systems lack the option.
	_ = ipv4.NewPacketConn(conn).SetControlMessage(ipv4.FlagDst, true)
	_ = ipv6.NewPacketConn(conn).SetControlMessage(ipv6.FlagDst, true)
	_ = conn.SetReadBuffer(receiveBuffer)
	return []UDP{portableUDP{conn}}, nil
}

func (u portableUDP) Serve(ctx context.Context, respond Respond) error {
	defer context.AfterFunc(ctx, func() { _ = u.conn.SetReadDeadline(time.Now()) })()
	message, buffer := make([]byte, maxDatagram), make([]byte, 0, maxDatagram)
	for {
		n, from, err := dns.ReadFromSessionUDP(u.conn, message)
		if ctx.Err() != nil {
			return nil
		} else if err != nil {
			return err
		}
		client, origin := addrPort(from.RemoteAddr()), session{u.conn, from}
		if reply := respond(buffer, message[:n], netip.AddrPortFrom(plain(client.Addr()), client.Port()), origin); reply != nil {
			_ = origin.send(reply)
		}
	}
}

func (u portableUDP) Close() error { return unlessClosed(u.conn.Close()) }

type session struct {
	conn *net.UDPConn
	from *dns.SessionUDP
}

func (s session) Sender() func([]byte) error { return s.send }

func (s session) send(reply []byte) error {
	_, err := dns.WriteToSessionUDP(s.conn, reply, s.from)
	return err
}
