package backend

import "context"

// Pace applies the account's rate limit to each of a backend's requests. The publisher waits
// once before each Read and Apply. A call that makes further requests, such as for the pages
// of a listing, calls Wait before each of those. The zero Pace never waits.
type Pace struct {
	wait func(context.Context) error
}

// Follow sets the function that Wait calls. Call it before the first Read or Apply.
func (p *Pace) Follow(wait func(context.Context) error) { p.wait = wait }

// Wait returns when the next request may be made.
func (p *Pace) Wait(ctx context.Context) error {
	if p.wait == nil {
		return nil
	}
	return p.wait(ctx)
}
