package rest

import (
	"net/http"

	"github.com/zonesmith/zonesmith/internal/backend"
)

// Base gives the backend that embeds it the two methods that are the same for every HTTP API.
type Base struct {
	traits backend.Traits
	client *http.Client
}

// NewBase takes the backend's traits, and the client whose connections Close releases.
func NewBase(traits backend.Traits, client *http.Client) Base { return Base{traits, client} }

// Traits implements backend.Backend.
func (b Base) Traits() backend.Traits { return b.traits }

// Close implements backend.Backend.
func (b Base) Close() error {
	b.client.CloseIdleConnections()
	return nil
}
