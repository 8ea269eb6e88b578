package faults

import (
	"maps"
	"slices"
	"sync"
)

// absent is the answer for a name that does not exist.
const absent = "NXDOMAIN"

// history has every answer that each name has been meant to give, oldest first. No
// address is used twice, so an answer tells how far a server has come.
type history struct {
	mu      sync.Mutex
	answers map[string][]string
}

func newHistory() *history { return &history{answers: map[string][]string{}} }

// expect must come before the edit that leads to the answer.
func (h *history) expect(name, answer string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.answers[name] == nil {
		h.answers[name] = []string{absent}
	}
	h.answers[name] = append(h.answers[name], answer)
}

func (h *history) names() []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Sorted(maps.Keys(h.answers))
}

func (h *history) of(name string) []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.answers[name]
}

func (h *history) latest(name string) string {
	answers := h.of(name)
	return answers[len(answers)-1]
}
