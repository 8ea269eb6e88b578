package cloudflaretest

import (
	"net/http"
	"slices"
	"strconv"

	"github.com/zonesmith/zonesmith/internal/backend/rest/resttest"
)

type custom struct {
	ID       string `json:"id"`
	Hostname string `json:"hostname"`
	Origin   string `json:"custom_origin_server"`
	SSL      struct {
		Method string `json:"method"`
		Type   string `json:"type"`
	} `json:"ssl"`
}

type regional struct {
	Hostname string `json:"hostname"`
	Region   string `json:"region_key"`
}

func success(result any) (int, any) { return http.StatusOK, object{"success": true, "result": result} }

func (s *Server) handleHostnames() {
	const customs, regionals = "/zones/{zone}/custom_hostnames", "/zones/{zone}/addressing/regional_hostnames"
	s.Handle("GET "+customs, resttest.Listing, guarded(s.listCustom))
	s.Handle("POST "+customs, resttest.Write, guarded(s.createCustom))
	s.Handle("DELETE "+customs+"/{id}", resttest.Write, guarded(s.removeCustom))
	s.Handle("GET "+regionals, resttest.Listing, guarded(func(*http.Request) (int, any) { return success(slices.Clone(s.regionals)) }))
	s.Handle("POST "+regionals, resttest.Write, guarded(s.writeRegional))
	s.Handle("PATCH "+regionals+"/{name}", resttest.Write, guarded(s.writeRegional))
	s.Handle("DELETE "+regionals+"/{name}", resttest.Write, guarded(s.writeRegional))
}

func (s *Server) listCustom(r *http.Request) (int, any) {
	page, _ := strconv.Atoi(r.URL.Query().Get("page")) // 0 is refused.
	size, _ := strconv.Atoi(r.URL.Query().Get("per_page"))
	if page < 1 || size < 5 || size > 50 {
		return invalid(1400, "Invalid page").reply()
	}
	return http.StatusOK, object{
		"success": true, "result": resttest.Page(s.customs, (page-1)*size, size), "result_info": object{"total_count": len(s.customs)},
	}
}

func (s *Server) createCustom(r *http.Request) (int, any) {
	c, ok := resttest.Decode[custom](s.Server, r)
	switch {
	case !ok || c.SSL.Method == "" || c.SSL.Type != "dv":
		return invalid(1400, "Unable to decode the JSON request body.").reply()
	case !slices.ContainsFunc(s.records, func(r stored) bool { return r.Name == c.Origin && r.Proxied }):
		return invalid(1419, "The custom origin must be a proxied record of the zone.").reply()
	case slices.ContainsFunc(s.customs, func(o custom) bool { return o.Hostname == c.Hostname }):
		return (&failure{http.StatusConflict, 1406, "Duplicate custom hostname found."}).reply()
	}
	c.ID = s.newID()
	s.customs = append(s.customs, c)
	return success(c)
}

func (s *Server) removeCustom(r *http.Request) (int, any) {
	at := slices.IndexFunc(s.customs, func(c custom) bool { return c.ID == r.PathValue("id") })
	if at < 0 {
		return (&failure{http.StatusNotFound, 1436, "The custom hostname was not found."}).reply()
	}
	s.customs = slices.Delete(s.customs, at, at+1)
	return http.StatusOK, object{"id": r.PathValue("id")}
}

func (s *Server) writeRegional(r *http.Request) (int, any) {
	next, ok := resttest.Decode[regional](s.Server, r)
	if r.Method != http.MethodPost {
		next.Hostname = r.PathValue("name")
	}
	same := func(o regional) bool { return o.Hostname == next.Hostname }
	switch exists := slices.ContainsFunc(s.regionals, same); {
	case r.Method != http.MethodDelete && (!ok || next.Region != "eu" && next.Region != "us"):
		return invalid(1002, "Unknown region.").reply()
	case exists == (r.Method == http.MethodPost):
		return (&failure{http.StatusNotFound, 1003, "The regional hostname is not as the method needs."}).reply()
	}
	if s.regionals = slices.DeleteFunc(s.regionals, same); r.Method != http.MethodDelete {
		s.regionals = append(s.regionals, next)
	}
	return success(next)
}

func (s *Server) hostnameLines() (lines []string) {
	for _, c := range s.customs {
		lines = append(lines, c.Origin+" is the origin of "+c.Hostname)
	}
	for _, r := range s.regionals {
		lines = append(lines, r.Hostname+" is in "+r.Region)
	}
	return lines
}
