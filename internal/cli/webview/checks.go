package webview

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/zonesmith/zonesmith/internal/cli/inspect"
	"github.com/zonesmith/zonesmith/internal/cli/tracker"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/kube/worker"
)

const (
	// checkLifetime is how long a check of an unchanged name is shown before it is made again.
	checkLifetime = time.Minute
	checkTimeout  = time.Minute
	// checkPause is the least time between two checks of one name, however often that changes.
	checkPause = 2 * time.Second
	// maxChecks bounds those that run at once, and maxRemembered those that are kept.
	maxChecks, maxRemembered = 2, 200
	// maxRepeats bounds the checks that follow one whose answer lagged behind the verdict.
	maxRepeats = 2
)

// check is what `zonesmith explain` found for a name. It reads the zone's backend and asks a DNS
// server, so it runs in the background, and no page waits for it.
type check struct {
	// Explanation and Err are both nil until the first check has ended.
	Explanation *inspect.Explanation
	Err         error
	At          time.Time
	Running     bool

	// rows are the name's when the check began.
	rows []*tracker.Row
}

// Token is the value of the parameter "again" that has this check repeated. It works once, so the
// page can be fetched again and again with it.
func (c check) Token() string { return strconv.FormatInt(c.At.UnixMicro(), 36) }

type checks struct {
	ctx    context.Context
	config Config
	slots  chan struct{}

	mu     sync.Mutex
	byName map[record.Name]check
	// ended is closed, and replaced, when a check has a result.
	ended chan struct{}
}

func newChecks(ctx context.Context, config Config) *checks {
	return &checks{ctx: ctx, config: config, slots: make(chan struct{}, maxChecks), byName: map[record.Name]check{}, ended: make(chan struct{})}
}

// nextResult is closed when some check has a new result.
func (c *checks) nextResult() <-chan struct{} {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.ended
}

// of returns the last check of a name, and starts another if that one is out of date.
func (c *checks) of(name record.Name, rows []*tracker.Row, again string) check {
	c.mu.Lock()
	defer c.mu.Unlock()
	last, changed := c.byName[name], !slices.Equal(c.byName[name].rows, rows)
	if !last.Running && (changed || time.Since(last.At) > checkLifetime || again == last.Token()) {
		if len(c.byName) >= maxRemembered {
			maps.DeleteFunc(c.byName, func(_ record.Name, old check) bool { return !old.Running })
		}
		if changed {
			// The old answer would be compared with the new records, and look wrong.
			last.Explanation, last.Err = nil, nil
		}
		last.Running, last.rows = true, rows
		c.byName[name] = last
		go c.run(name, last.At.Add(checkPause))
	} else if changed {
		last.Explanation, last.Err = nil, nil
	}
	return last
}

func (c *checks) run(name record.Name, notBefore time.Time) {
	for repeats := 0; worker.Sleep(c.ctx, time.Until(notBefore)); repeats++ {
		e, err := c.explain(name)
		// A watch can show an edit before the controller has written it to the backend.
		again := err == nil && repeats < maxRepeats && lags(e)
		c.mu.Lock()
		c.byName[name] = check{Explanation: e, Err: err, At: time.Now(), Running: again, rows: c.byName[name].rows}
		close(c.ended)
		c.ended = make(chan struct{})
		c.mu.Unlock()
		if !again {
			return
		}
		notBefore = time.Now().Add(checkPause)
	}
}

func (c *checks) explain(name record.Name) (*inspect.Explanation, error) {
	c.slots <- struct{}{}
	defer func() { <-c.slots }()
	ctx, cancel := context.WithTimeoutCause(c.ctx, checkTimeout, errors.New("the check has timed out"))
	defer cancel()
	return c.config.Source.Explain(ctx, name, c.config.Server)
}

// lags reports whether a server has answered with something other than what is published.
func lags(e *inspect.Explanation) bool {
	return slices.ContainsFunc(e.Zones, func(in inspect.NameInZone) bool {
		return in.Answer.Replied() && !in.Answer.Confirms(in.Expected)
	})
}
