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

// handoff runs the Handler. Only datagrams take turns. Connections are capped already,
// and any client could keep a turn by leaving its reply unread.
type handoff struct {
	ctx     context.Context
	handler Handler
	tally   *tally
	turns   chan struct{}
	running sync.WaitGroup
}

func newHandoff(ctx context.Context, handler Handler, tally *tally) *handoff {
	return &handoff{ctx: ctx, handler: handler, tally: tally, turns: make(chan struct{}, maxHandled)}
}

// start serves a datagram in the background. With no turn free it is lost, and the
// client asks again.
func (h *handoff) start(request Request, send func([]byte) error) {
	select {
	case h.turns <- struct{}{}:
		h.running.Go(func() {
			defer func() { <-h.turns }()
			_ = h.handler.Serve(h.ctx, request, h.counting(send)) // There is no connection to close.
		})
	default:
		h.tally.dropped.Add(1)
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
		first.Do(func() { h.tally.codes[wire.Code(message)].Add(1) })
		return send(message)
	}
}
