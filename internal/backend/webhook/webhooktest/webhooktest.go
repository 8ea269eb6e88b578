// Package webhooktest is a strict stand-in for a provider behind ExternalDNS's
// webhook protocol. Like most, it makes a plan's changes one by one, stops at the
// first that fails, and says nothing but 500.
package webhooktest

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/zonesmith/zonesmith/internal/backend/rest/resttest"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

const mediaType = "application/external.dns.webhook+json;version=1"

// Endpoint is a set as the protocol has it.
type Endpoint struct {
	Name       string            `json:"dnsName"`
	Targets    []string          `json:"targets"`
	Type       string            `json:"recordType"`
	ID         string            `json:"setIdentifier,omitempty"`
	TTL        int64             `json:"recordTTL,omitempty"`
	Labels     map[string]string `json:"labels,omitempty"`
	Properties []Property        `json:"providerSpecific,omitempty"`
}

// Property is a setting of the provider's own.
type Property struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Habits are where providers differ.
type Habits struct {
	// Filter is the reply to a negotiation.
	Filter map[string]any
	// Adjust edits an endpoint for adjustendpoints, and reports whether it is kept.
	Adjust func(*Endpoint) bool
	// Store edits an endpoint that is written, and reports whether it is taken.
	Store func(*Endpoint) bool
	// Silent reports success when a write has failed.
	Silent bool
	// DeletesLast makes a plan's removals after its other changes.
	DeletesLast bool
}

// Server is the provider. It also has a record in another zone.
type Server struct {
	*resttest.Server
	habits Habits
	zone   map[key]Endpoint
}

type key struct{ name, typ, id string }

func (e Endpoint) key() key { return key{e.Name, e.Type, e.ID} }

// Start serves until the test ends.
func Start(t testing.TB) *Server {
	s := &Server{Server: resttest.Start(t, mediaType), zone: map[key]Endpoint{}}
	s.Put(Endpoint{Name: "notexample.com", Type: "A", TTL: 300, Targets: []string{"203.0.113.1"}})
	s.Handle("GET /{$}", resttest.Other, accepting(func(*http.Request) (int, any) { return http.StatusOK, s.habits.Filter }))
	s.Handle("GET /records", resttest.Listing, accepting(func(*http.Request) (int, any) {
		return http.StatusOK, slices.Collect(maps.Values(s.zone))
	}))
	s.Handle("POST /adjustendpoints", resttest.Other, accepting(s.adjust))
	s.Handle("POST /records", resttest.Write, s.write)
	return s
}

func accepting(next resttest.Handler) resttest.Handler {
	return func(r *http.Request) (int, any) {
		if r.Header.Get("Accept") != mediaType {
			return http.StatusNotAcceptable, nil
		}
		return next(r)
	}
}

// Behave changes the provider's habits.
func (s *Server) Behave(habits Habits) {
	s.Lock()
	defer s.Unlock()
	s.habits = habits
}

func (s *Server) adjust(r *http.Request) (int, any) {
	endpoints, ok := resttest.Decode[[]*Endpoint](s.Server, r)
	if !ok {
		return http.StatusBadRequest, nil
	}
	return http.StatusOK, slices.DeleteFunc(endpoints, func(e *Endpoint) bool { return s.habits.Adjust != nil && !s.habits.Adjust(e) })
}

func (s *Server) write(r *http.Request) (int, any) {
	plan, ok := resttest.Decode[struct{ Create, UpdateOld, UpdateNew, Delete []Endpoint }](s.Server, r)
	if !ok || len(plan.UpdateOld) != len(plan.UpdateNew) {
		return http.StatusBadRequest, nil
	}
	early, late := plan.Delete, []Endpoint(nil)
	if s.habits.DeletesLast {
		early, late = late, early
	}
	for _, e := range early {
		ok = ok && s.remove(e)
	}
	for i, e := range plan.UpdateNew {
		ok = ok && s.takes(&e) && e.key() == plan.UpdateOld[i].key() && s.remove(plan.UpdateOld[i]) && s.create(e)
	}
	for _, e := range plan.Create {
		ok = ok && s.takes(&e) && s.create(e)
	}
	for _, e := range late {
		ok = ok && s.remove(e)
	}
	if !ok && !s.habits.Silent {
		return http.StatusInternalServerError, nil
	}
	return http.StatusNoContent, nil
}

func (s *Server) takes(e *Endpoint) bool {
	// As ExternalDNS spells them, only SRV and NAPTR targets end in a dot.
	for _, target := range e.Targets {
		if e.Type != "TXT" && strings.HasSuffix(target, ".") != (e.Type == "SRV" || e.Type == "NAPTR") {
			return false
		}
	}
	// ExternalDNS sends labels with every endpoint, and no TTL with a marker. Adjust may have set one.
	if e.Labels == nil || e.TTL != 0 && s.habits.Adjust == nil && slices.ContainsFunc(e.Targets, func(t string) bool { return strings.HasPrefix(t, `"heritage=`) }) {
		return false
	}
	e.TTL = cmp.Or(e.TTL, 300)
	return !strings.HasSuffix(e.Name, ".") && len(e.Targets) > 0 && (s.habits.Store == nil || s.habits.Store(e))
}

// remove wants the targets and labels that a listing shows.
func (s *Server) remove(e Endpoint) bool {
	stored := s.zone[e.key()]
	if !slices.Equal(slices.Sorted(slices.Values(stored.Targets)), slices.Sorted(slices.Values(e.Targets))) || !reflect.DeepEqual(stored.Labels, e.Labels) {
		return false
	}
	delete(s.zone, e.key())
	return true
}

func (s *Server) create(e Endpoint) bool {
	for k := range s.zone {
		if k == e.key() || k.name == e.Name && (k.typ == "CNAME") != (e.Type == "CNAME") {
			return false
		}
	}
	s.zone[e.key()] = e
	return true
}

// Put stores an endpoint as it is.
func (s *Server) Put(e Endpoint) {
	s.Lock()
	defer s.Unlock()
	s.zone[e.key()] = e
}

// Plant implements resttest.Provider. Text loses its quotes, as with many providers.
func (s *Server) Plant(set record.Set) {
	e := Endpoint{Name: string(set.Name), Type: string(set.Type), TTL: int64(set.TTL)}
	for _, value := range set.Values() {
		e.Targets = append(e.Targets, strings.Trim(value, `."`))
	}
	s.Put(e)
}

// Lines implements resttest.Provider.
func (s *Server) Lines() (lines []string) {
	s.Lock()
	defer s.Unlock()
	for _, e := range s.zone {
		for _, target := range e.Targets {
			line := fmt.Sprintf("%s %d %s %s", e.Name, e.TTL, e.Type, target)
			for _, p := range e.Properties {
				line += " " + p.Name + "=" + p.Value
			}
			lines = append(lines, line)
		}
	}
	slices.Sort(lines)
	return lines
}
