package backend

import "context"

// Pace ties a backend's requests to its account's budget. The publisher waits
// once before each Read and Apply; a call that makes further requests, as for the
// pages of a listing, waits here before each of those. The zero Pace never waits.
type Pace struct {
	wait func(context.Context) error
}

// Follow is for the publisher, before its first call.
func (p *Pace) Follow(wait func(context.Context) error) { p.wait = wait }

// Wait returns when the next request may be made.
func (p *Pace) Wait(ctx context.Context) error {
	if p.wait == nil {
		return nil
	}
	return p.wait(ctx)
}
