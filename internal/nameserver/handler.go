package nameserver

import (
	"context"
	"net/netip"
	"slices"
	"sync"

	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/internal/nameserver/socket"
	"github.com/zonesmith/zonesmith/internal/nameserver/wire"
)

// maxHandled is the most datagrams that the Handler has at once.
const maxHandled = 32

// Request is a message that has a TSIG record, the UPDATE opcode, or the type AXFR or
// IXFR. It has one question, and no EDNS version above 0. It is the Handler's to keep.
type Request struct {
	// Wire is the message as it came, which a signature is checked against.
	Wire    []byte
	Message *dns.Msg
	Client  netip.Addr
	TCP     bool
}

// Handler serves what takes more than a look at the catalog.
type Handler interface {
	// Serve is called from many goroutines. Send writes one packed message, and on TCP
	// may be called many times, but not after Serve has returned. An error closes the
	// connection. The context ends when the Server stops.
	Serve(ctx context.Context, request Request, send func(wire []byte) error) error
}

func isForHandler(message *dns.Msg, query *wire.Query) bool {
	if query.Malformed || query.Version != 0 || query.Name == nil {
		return false
	}
	return message.Opcode == dns.OpcodeUpdate || query.Type == dns.TypeAXFR || query.Type == dns.TypeIXFR ||
		slices.ContainsFunc(message.Extra, func(rr dns.RR) bool { return rr.Header().Rrtype == dns.TypeTSIG })
}

// handoff runs the Handler, for at most maxHandled datagrams at once. Connections do not count
// towards that: they are capped already, and a client could hold a slot by leaving its reply unread.
type handoff struct {
	ctx      context.Context
	handler  Handler
	counters *counters
	slots    chan struct{}
	running  sync.WaitGroup
}

func newHandoff(ctx context.Context, handler Handler, counters *counters) *handoff {
	return &handoff{ctx: ctx, handler: handler, counters: counters, slots: make(chan struct{}, maxHandled)}
}

// start serves a datagram in the background. With no slot free it is dropped, and the
// client asks again.
func (h *handoff) start(request Request, send func([]byte) error) {
	select {
	case h.slots <- struct{}{}:
		h.running.Go(func() {
			defer func() { <-h.slots }()
			_ = h.handler.Serve(h.ctx, request, h.counting(send)) // There is no connection to close.
		})
	default:
		h.counters.dropped.Add(1)
	}
}

// serve serves a connection's message.
func (h *handoff) serve(request Request, stream *socket.Stream) error {
	// Earlier replies must not wait for this one.
	if err := stream.Flush(); err != nil {
		return err
	}
	request.TCP = true
	return h.handler.Serve(h.ctx, request, h.counting(func(message []byte) error {
		if err := stream.Send(message); err != nil {
			return err
		}
		return stream.Flush()
	}))
}

// counting counts a request by the code of its first reply.
func (h *handoff) counting(send func([]byte) error) func([]byte) error {
	var first sync.Once
	return func(message []byte) error {
		first.Do(func() { h.counters.codes[wire.Code(message)].Add(1) })
		return send(message)
	}
}
