// Package cloudflaretest is a strict stand-in for Cloudflare's DNS API on the free
// plan, written from its documentation. It has tags, custom host names and regions too.
package cloudflaretest

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/zonesmith/zonesmith/internal/backend/rest/resttest"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// The one zone, and the token that opens it.
const (
	ZoneID = "0123456789abcdef0123456789abcdef"
	Token  = "stand-in_token"
)

// pageSize is served however many are asked for, so that tests meet paging.
const pageSize = 100

// Server is the API.
type Server struct {
	*resttest.Server
	name, plan string
	records    []stored
	customs    []custom
	regionals  []regional
	lastID     int
	// onPage, if set, runs after each page of a listing.
	onPage func()
}

type object = map[string]any

// Start serves the zone example.com until the test ends.
func Start(t testing.TB) *Server {
	s := &Server{Server: resttest.Start(t, "application/json"), name: "example.com", plan: "free"}
	s.Handle("GET /zones", resttest.Other, func(r *http.Request) (int, any) {
		r.SetPathValue("zone", ZoneID)
		return guarded(s.listZones)(r)
	})
	s.Handle("GET /zones/{zone}", resttest.Other, guarded(func(*http.Request) (int, any) {
		return http.StatusOK, object{"success": true, "result": object{"id": ZoneID, "name": s.name, "plan": object{"legacy_id": s.plan}}}
	}))
	s.Handle("GET /zones/{zone}/dns_records", resttest.Listing, guarded(s.list))
	s.Handle("POST /zones/{zone}/dns_records/batch", resttest.Write, guarded(s.batch))
	s.handleHostnames()
	return s
}

type failure struct {
	status, code int
	message      string
}

func (f *failure) reply() (int, any) {
	return f.status, object{"success": false, "result": nil, "errors": []object{{"code": f.code, "message": f.message}}}
}

func invalid(code int, message string) *failure {
	return &failure{http.StatusBadRequest, code, message}
}

func guarded(next resttest.Handler) resttest.Handler {
	return func(r *http.Request) (int, any) {
		switch {
		case r.Header.Get("Authorization") != "Bearer "+Token:
			return (&failure{http.StatusForbidden, 9109, "Invalid access token"}).reply()
		case r.PathValue("zone") != ZoneID:
			return (&failure{http.StatusNotFound, 7003, "Could not route, perhaps your object identifier is invalid?"}).reply()
		}
		return next(r)
	}
}

func (s *Server) listZones(r *http.Request) (int, any) {
	if size, err := strconv.Atoi(r.URL.Query().Get("per_page")); err != nil || size < 5 || size > 50 {
		return invalid(1004, "per_page must be between 5 and 50").reply()
	}
	return http.StatusOK, object{"success": true, "result": []object{{"id": ZoneID, "name": s.name}}, "result_info": object{"total_count": 1}}
}

func (s *Server) list(r *http.Request) (int, any) {
	page, err := strconv.Atoi(r.URL.Query().Get("page"))
	if err != nil || page < 1 {
		return invalid(1004, "Invalid page").reply()
	}
	reply := object{
		"success": true, "result": resttest.Page(s.records, (page-1)*pageSize, pageSize),
		"result_info": object{"page": page, "per_page": pageSize, "total_count": len(s.records)},
	}
	if s.onPage != nil {
		s.onPage()
	}
	return http.StatusOK, reply
}

func (s *Server) batch(r *http.Request) (int, any) {
	body, ok := resttest.Decode[struct {
		Deletes     []struct{ ID string }
		Puts, Posts []posted
	}](s.Server, r)
	if size := len(body.Deletes) + len(body.Puts) + len(body.Posts); !ok || size == 0 || size > 200 {
		return invalid(9207, "Request body is invalid.").reply()
	}
	records := slices.Clone(s.records)
	ids := make([]string, 0, len(body.Deletes)+len(body.Puts))
	for _, d := range body.Deletes {
		ids = append(ids, d.ID)
	}
	for _, p := range body.Puts {
		ids = append(ids, p.ID)
	}
	for _, id := range ids {
		at := slices.IndexFunc(records, func(r stored) bool { return r.ID == id })
		if at < 0 {
			return (&failure{http.StatusNotFound, 81044, "Record does not exist."}).reply()
		}
		records = slices.Delete(records, at, at+1)
	}
	for _, p := range slices.Concat(body.Puts, body.Posts) {
		next, fault := p.store(s.name, map[string]int{"free": 60, "enterprise": 30}[s.plan])
		if fault = cmp.Or(fault, next.conflict(records, s.name)); fault != nil {
			return fault.reply()
		}
		next.ID = cmp.Or(next.ID, s.newID())
		records = append(records, next)
	}
	s.records = records
	written := records[len(records)-len(body.Puts)-len(body.Posts):]
	return http.StatusOK, object{"success": true, "result": object{"puts": written[:len(body.Puts)], "posts": written[len(body.Puts):]}}
}

func (s *Server) newID() string {
	s.lastID++
	return fmt.Sprintf("%032x", s.lastID)
}

// Rename gives the zone another name.
func (s *Server) Rename(name string) {
	s.Lock()
	defer s.Unlock()
	s.name = name
}

// Upgrade puts the zone on the Enterprise plan.
func (s *Server) Upgrade() {
	s.Lock()
	defer s.Unlock()
	s.plan = "enterprise"
}

// Flatten sets flatten_cname on every CNAME, as a person would.
func (s *Server) Flatten() {
	s.Lock()
	defer s.Unlock()
	for i, r := range s.records {
		s.records[i].Settings = map[string]bool{"flatten_cname": r.Type == "CNAME"}
	}
}

// ShrinkWhileListed removes the first record after each page of a listing.
func (s *Server) ShrinkWhileListed() {
	s.Lock()
	defer s.Unlock()
	s.onPage = func() { s.records = s.records[1:] }
}

// Plant implements resttest.Provider.
func (s *Server) Plant(set record.Set) {
	s.Lock()
	s.records = slices.DeleteFunc(s.records, func(r stored) bool { return r.Name == string(set.Name) && r.Type == string(set.Type) })
	s.Unlock()
	s.Add(set)
}

// Add stores a set's records beside any others. Text loses its quotes, as in older records.
func (s *Server) Add(set record.Set) {
	s.Lock()
	defer s.Unlock()
	for _, value := range set.Values() {
		r := stored{ID: s.newID(), Name: string(set.Name), Type: string(set.Type), TTL: int(set.TTL), Content: strings.Trim(value, `."`)}
		if set.Type == record.MX {
			text, host, _ := strings.Cut(r.Content, " ")
			priority, _ := strconv.Atoi(text) // A set's values are valid.
			r.Priority, r.Content = &priority, host
		}
		s.records = append(s.records, r)
	}
}

// Lines implements resttest.Provider.
func (s *Server) Lines() (lines []string) {
	s.Lock()
	defer s.Unlock()
	for _, r := range s.records {
		line := fmt.Sprintf("%s %d %s %s", r.Name, r.TTL, r.Type, r.Content)
		if r.Proxied {
			line += " proxied"
		}
		if r.Settings["flatten_cname"] {
			line += " flattened"
		}
		if r.Comment != "" || len(r.Tags) > 0 {
			line += fmt.Sprintf(" %q %s", r.Comment, r.Tags)
		}
		lines = append(lines, line)
	}
	return slices.Sorted(slices.Values(append(lines, s.hostnameLines()...)))
}
