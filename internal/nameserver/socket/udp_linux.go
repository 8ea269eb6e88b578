package socket

import (
	"context"
	"errors"
	"net"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"syscall"

	"golang.org/x/sys/unix"
)

// maxSockets bounds the threads and buffers on a large machine.
const maxSockets = 16

// batchedUDP is a blocking socket that Go's poller does not know. The poller would
// be woken by every datagram in either direction, and cost two more system calls
// for each wait.
type batchedUDP struct {
	fd    int
	close func() error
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
	// Closing it takes the socket from the poller. The duplicate lives on.
	defer func() { _ = conn.Close() }()
	raw, err := conn.(*net.UDPConn).SyscallConn()
	if err != nil {
		return nil, err
	}
	u := &batchedUDP{}
	u.close = sync.OnceValue(func() error { return unix.Close(u.fd) })
	return u, control(raw, func(fd int) (err error) {
		if err = configure(fd, conn.LocalAddr()); err == nil {
			u.fd, err = unix.FcntlInt(uintptr(fd), unix.F_DUPFD_CLOEXEC, 0)
		}
		return err
	})
}

func configure(fd int, local net.Addr) error {
	err := errors.Join(sharePort(fd), unix.SetNonblock(fd, false), unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_RCVBUF, receiveBuffer))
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
	var stopping atomic.Bool
	woken := make(chan struct{})
	cancel := context.AfterFunc(ctx, func() {
		stopping.Store(true)
		// It complains that the socket is not connected, and wakes the reader all the same.
		_ = unix.Shutdown(u.fd, unix.SHUT_RD)
		close(woken)
	})
	defer func() {
		if !cancel() {
			<-woken
		}
	}()

	b := newBatch(u.fd)
	for {
		n, errno := b.receive()
		switch {
		case stopping.Load():
			return nil
		case errno == 0:
			b.answer(n, respond)
		case errno != unix.EINTR && errno != unix.ENOMEM:
			return os.NewSyscallError("recvmmsg", errno)
		}
	}
}

func (u *batchedUDP) Close() error { return u.close() }
