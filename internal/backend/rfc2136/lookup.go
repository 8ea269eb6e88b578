package rfc2136

import (
	"context"
	"fmt"

	"github.com/miekg/dns"

	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

var _ backend.SetReader = (*Backend)(nil)

// Lookup implements backend.SetReader with a query to the server that answered last.
func (b *Backend) Lookup(ctx context.Context, name record.Name, typ record.Type) (record.Set, error) {
	req, err := newRequest(new(dns.Msg).SetQuestion(name.FQDN(), dns.StringToType[string(typ)]))
	if err != nil {
		return record.Set{}, err
	}
	r, err := b.servers[b.current].ask(ctx, req)
	if err != nil {
		return record.Set{}, err
	}
	if !r.Authoritative || r.Truncated || r.failed() && r.Rcode != dns.RcodeNameError {
		return record.Set{}, fmt.Errorf("the server gives no answer of its own for %s (%s)", name, r.code())
	}
	answers := make([]dns.RR, len(r.answers))
	for i, rr := range r.answers {
		answers[i] = keepCase(rr)
	}
	for _, set := range record.FromRRs(answers) {
		if set.Name == name && set.Type == typ {
			return set, nil
		}
	}
	return record.Set{Name: name, Type: typ}, nil
}
