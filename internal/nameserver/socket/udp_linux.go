package socket

import (
	"context"
	"errors"
	"net"
	"os"
	"runtime"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// maxSockets bounds the threads and buffers on a large machine.
const maxSockets = 16

// batchedUDP waits in Go's poller, and makes its own system calls.
type batchedUDP struct {
	conn *net.UDPConn
	raw  syscall.RawConn
}

// listenUDP binds a socket for each core. The kernel spreads clients among them.
func listenUDP(addr *net.UDPAddr) ([]UDP, error) {
	var sockets []UDP
	for i := range min(runtime.GOMAXPROCS(0), maxSockets) {
		socket, err := listenBatched(addr, i > 0)
		if err != nil {
			for _, socket := range sockets {
				err = errors.Join(err, socket.Close())
			}
			return nil, err
		}
		sockets = append(sockets, socket)
	}
	return sockets, nil
}

// listenBatched offers to share the port only after binding it, unless it joins a
// socket of ours. So it never takes a share of another program's port.
func listenBatched(addr *net.UDPAddr, join bool) (*batchedUDP, error) {
	var config net.ListenConfig
	if join {
		config.Control = func(_, _ string, raw syscall.RawConn) error { return control(raw, sharePort) }
	}
	conn, err := config.ListenPacket(context.Background(), "udp", addr.String())
	if err != nil {
		return nil, err
	}
	u := &batchedUDP{conn: conn.(*net.UDPConn)}
	if u.raw, err = u.conn.SyscallConn(); err == nil {
		err = control(u.raw, func(fd int) error { return configure(fd, conn.LocalAddr()) })
	}
	if err != nil {
		return nil, errors.Join(err, u.Close())
	}
	return u, nil
}

func configure(fd int, local net.Addr) error {
	err := errors.Join(sharePort(fd), unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_RCVBUF, receiveBuffer))
	// Replies are small enough for any likely path, so they go with "don't fragment", and no forged ICMP message can
	// have them fragmented. The kernel then also need not choose an IP ID for each. A sandbox may lack the option.
	_ = unix.SetsockoptInt(fd, unix.IPPROTO_IP, unix.IP_MTU_DISCOVER, unix.IP_PMTUDISC_PROBE)
	switch addr := addrPort(local).Addr(); {
	case !addr.IsUnspecified():
		return err
	case addr.Is4():
		return errors.Join(err, unix.SetsockoptInt(fd, unix.IPPROTO_IP, unix.IP_PKTINFO, 1))
	default:
		// This covers the socket's IPv4 clients too.
		return errors.Join(err, unix.SetsockoptInt(fd, unix.IPPROTO_IPV6, unix.IPV6_RECVPKTINFO, 1))
	}
}

func sharePort(fd int) error { return unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_REUSEPORT, 1) }

func control(raw syscall.RawConn, do func(fd int) error) error {
	var inner error
	err := raw.Control(func(fd uintptr) { inner = do(int(fd)) })
	return errors.Join(err, inner)
}

func (u *batchedUDP) Serve(ctx context.Context, respond Respond) error {
	defer context.AfterFunc(ctx, func() { _ = u.conn.SetReadDeadline(time.Now()) })()
	b := newBatch(u.raw)
	var failure error
	// The function is called whenever datagrams have come, until it says that it is done.
	err := u.raw.Read(func(fd uintptr) (done bool) {
		for ctx.Err() == nil {
			switch n, errno := b.receive(fd); errno {
			case 0:
				// A batch that is not full has emptied the socket, which saves asking again.
				if b.answer(fd, n, respond); n < batchSize {
					return false
				}
			case unix.EAGAIN, unix.ENOMEM:
				return false
			case unix.EINTR:
			default:
				failure = os.NewSyscallError("recvmmsg", errno)
				return true
			}
		}
		return true
	})
	if ctx.Err() != nil {
		return nil
	}
	return errors.Join(err, failure)
}

func (u *batchedUDP) Close() error { return unlessClosed(u.conn.Close()) }
