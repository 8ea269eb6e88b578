package socket

import (
	"encoding/binary"
	"net/netip"
	"os"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// batchSize is the most datagrams that one system call moves.
const batchSize = 64

// mmsghdr is the kernel's struct of that name.
type mmsghdr struct {
	unix.Msghdr
	length uint32
}

// batch is all the memory that serving a socket takes.
type batch struct {
	in, out [batchSize]mmsghdr
	slots   [batchSize]slot
}

// slot holds one datagram and its reply.
type slot struct {
	route
	in, out        unix.Iovec
	message, reply [maxDatagram]byte
}

// route is the two ends of a datagram.
type route struct {
	socket syscall.RawConn
	// peer has room for either family.
	peer unix.RawSockaddrInet6
	// local is the address that was asked, if the socket is bound to all of them.
	local struct {
		unix.Cmsghdr
		info [unix.SizeofInet6Pktinfo]byte
	}
	peerLength  uint32
	localLength int
}

func newBatch(socket syscall.RawConn) *batch {
	b := &batch{}
	for i := range b.slots {
		s := &b.slots[i]
		s.socket = socket
		s.in.Base = &s.message[0]
		s.in.SetLen(len(s.message))
		b.expect(i)
	}
	return b
}

// expect makes a slot ready for the next datagram.
func (b *batch) expect(i int) {
	s := &b.slots[i]
	s.peerLength, s.localLength = uint32(unsafe.Sizeof(s.peer)), int(unsafe.Sizeof(s.local))
	s.describe(&b.in[i].Msghdr, &s.in)
}

// receive takes the datagrams that are there. Neither it nor send ever waits, so the
// scheduler is not told of the call: that would keep its monitor thread awake.
func (b *batch) receive(fd uintptr) (int, unix.Errno) {
	n, _, errno := unix.RawSyscall6(unix.SYS_RECVMMSG, fd, uintptr(unsafe.Pointer(&b.in)), batchSize, 0, 0, 0)
	return int(n), errno
}

// answer replies to the first n slots.
func (b *batch) answer(fd uintptr, n int, respond Respond) {
	replies := 0
	for i := range n {
		s, header := &b.slots[i], &b.in[i]
		s.peerLength, s.localLength = header.Namelen, int(header.Controllen)
		s.forgetInterface()
		if reply := respond(s.reply[:0], s.message[:header.length], s.client(), &s.route); len(reply) > 0 {
			s.out.Base = &reply[0]
			s.out.SetLen(len(reply))
			s.describe(&b.out[replies].Msghdr, &s.out)
			replies++
		}
		b.expect(i)
	}
	for unsent := b.out[:replies]; len(unsent) > 0; {
		// A reply that cannot be sent must not hold up the rest.
		sent, _ := send(fd, unsent)
		unsent = unsent[max(sent, 1):]
	}
}

func send(fd uintptr, messages []mmsghdr) (int, unix.Errno) {
	n, _, errno := unix.RawSyscall6(unix.SYS_SENDMMSG, fd, uintptr(unsafe.Pointer(&messages[0])), uintptr(len(messages)), 0, 0, 0)
	return int(n), errno
}

// describe fills in the header of a datagram on this route.
func (r *route) describe(header *unix.Msghdr, data *unix.Iovec) {
	header.Name, header.Namelen = (*byte)(unsafe.Pointer(&r.peer)), r.peerLength
	header.Iov, header.Iovlen = data, 1
	header.Control = (*byte)(unsafe.Pointer(&r.local))
	header.SetControllen(r.localLength)
}

// forgetInterface lets the routing table choose the way back, which need not be the
// way that the query came.
func (r *route) forgetInterface() {
	if r.local.Level == unix.IPPROTO_IPV6 {
		(*unix.Inet6Pktinfo)(unsafe.Pointer(&r.local.info)).Ifindex = 0
	} else {
		(*unix.Inet4Pktinfo)(unsafe.Pointer(&r.local.info)).Ifindex = 0
	}
}

func (r *route) client() netip.AddrPort {
	port := binary.BigEndian.Uint16((*[2]byte)(unsafe.Pointer(&r.peer.Port))[:])
	if r.peer.Family == unix.AF_INET {
		return netip.AddrPortFrom(netip.AddrFrom4((*unix.RawSockaddrInet4)(unsafe.Pointer(&r.peer)).Addr), port)
	}
	return netip.AddrPortFrom(netip.AddrFrom16(r.peer.Addr).Unmap(), port)
}

func (r *route) Sender() func([]byte) error {
	kept := *r
	return func(reply []byte) error {
		data := unix.Iovec{Base: unsafe.SliceData(reply)}
		data.SetLen(len(reply))
		var message [1]mmsghdr
		kept.describe(&message[0].Msghdr, &data)
		return control(kept.socket, func(fd int) error {
			if _, errno := send(uintptr(fd), message[:]); errno != 0 {
				return os.NewSyscallError("sendmmsg", errno)
			}
			return nil
		})
	}
}
