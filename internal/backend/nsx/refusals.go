package nsx

import (
	"crypto/sha256"
	"fmt"
	"sync"
	"time"
)

// loginPause is the wait after a refused password, since NSX locks an account that keeps
// failing.
const loginPause = time.Minute

// refusals is shared by all clients, because NSX counts failures by account, however
// many zones use it.
var refusals = refusalTable{byLogin: map[loginDigest]refusal{}}

// refusalTable has the passwords that were refused. It is safe for concurrent use.
type refusalTable struct {
	mu      sync.Mutex
	byLogin map[loginDigest]refusal
}

type refusal struct {
	err   error
	until time.Time
}

// loginDigest stands for an NSX, a user and a password.
type loginDigest [sha256.Size]byte

func (c Connection) loginDigest() loginDigest {
	return sha256.Sum256(fmt.Appendf(nil, "%q %q %q", c.Managers, c.Username, c.Password))
}

// inEffect returns the error with which a password was refused, or nil if the caller may try
// the password. After each pause only one caller may try.
func (t *refusalTable) inEffect(c Connection, now time.Time) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	r, found := t.byLogin[c.loginDigest()]
	if !found || now.Before(r.until) {
		return r.err
	}
	t.byLogin[c.loginDigest()] = refusal{r.err, now.Add(loginPause)}
	return nil
}

func (t *refusalTable) note(c Connection, err error, now time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.byLogin[c.loginDigest()] = refusal{err, now.Add(loginPause)}
}

func (t *refusalTable) forget(c Connection) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.byLogin, c.loginDigest())
}
