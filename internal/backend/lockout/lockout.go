// Package lockout keeps retries from locking an account whose password is refused.
package lockout

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/zonesmith/zonesmith/internal/backend"
)

// firstPause is short, since the password may just be on its way to the server. It makes two failures
// in a row, and the strictest policies lock at three.
const firstPause = time.Minute

// Guard lets each login be tried by one caller at a time, and seldom once it has been refused. Servers
// count failures by account, so all zones must share one Guard.
type Guard struct {
	// Pause must outlast the time for which the server remembers a failure.
	Pause time.Duration

	mu     sync.Mutex
	logins map[Login]*state
}

// Login stands for a server, a user and a password, without keeping them.
type Login [sha256.Size]byte

// NewLogin returns the same Login for the same parts.
func NewLogin(parts ...string) Login { return sha256.Sum256(fmt.Appendf(nil, "%q", parts)) }

type state struct {
	// turn is held during an attempt, and guards the rest.
	turn    chan struct{}
	refusal error
	until   time.Time
}

// Try makes an attempt, unless the login has been refused too recently: then it returns that refusal.
// An error that wraps [backend.ErrCredentials] is a refusal.
func (g *Guard) Try(ctx context.Context, login Login, attempt func() error) error {
	s := g.stateOf(login)
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if time.Now().Before(s.until) {
		return s.refusal
	}
	err := attempt()
	switch {
	case err == nil:
		s.refusal = nil
	case errors.Is(err, backend.ErrCredentials):
		pause := g.Pause
		if s.refusal == nil {
			pause = firstPause
		}
		err = fmt.Errorf("%w. So as not to lock the account, these credentials are tried again only every %.0f minutes; others are tried at once", err, g.Pause.Minutes())
		s.refusal, s.until = err, time.Now().Add(pause)
	}
	return err
}

func (g *Guard) stateOf(login Login) *state {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.logins == nil {
		g.logins = map[Login]*state{}
	}
	if g.logins[login] == nil {
		g.logins[login] = &state{turn: make(chan struct{}, 1)}
	}
	return g.logins[login]
}
