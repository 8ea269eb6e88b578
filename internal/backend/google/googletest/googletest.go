// Package googletest is a strict stand-in for Cloud DNS with its default quotas,
// written from its documentation, and for the endpoint that hands out tokens.
package googletest

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"maps"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/zonesmith/zonesmith/internal/backend/rest/resttest"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// The one zone, which is example.com.
const (
	Project     = "shop-prod"
	ManagedZone = "example-com"
)

const (
	token    = "stand-in-token"
	pageSize = 100
)

type object = map[string]any

type rrset struct {
	Name          string   `json:"name"`
	Type          string   `json:"type"`
	TTL           int32    `json:"ttl"`
	Values        []string `json:"rrdatas,omitempty"`
	RoutingPolicy object   `json:"routingPolicy,omitempty"`
}

func (r rrset) key() string { return r.Name + " " + r.Type }

// Server is the API.
type Server struct {
	*resttest.Server
	sets    map[string]rrset
	revoked bool
}

// Start serves until the test ends.
func Start(t testing.TB) *Server {
	s := &Server{Server: resttest.Start(t, "application/json"), sets: map[string]rrset{}}
	s.put(rrset{Name: "example.com.", Type: "NS", TTL: 21600, Values: []string{"ns.example.net."}})
	s.put(rrset{Name: "example.com.", Type: "SOA", TTL: 21600, Values: []string{"ns.example.net. admin.example.net. 1 21600 3600 259200 300"}})
	const zone = "/dns/v1/projects/" + Project + "/managedZones/{zone}"
	s.Handle("POST /token", resttest.Other, func(r *http.Request) (int, any) {
		if s.revoked || r.FormValue("grant_type") != "urn:ietf:params:oauth:grant-type:jwt-bearer" || r.FormValue("assertion") == "" {
			return http.StatusBadRequest, object{"error": "invalid_grant"}
		}
		return http.StatusOK, object{"access_token": token, "token_type": "Bearer", "expires_in": 3600}
	})
	s.Handle("GET "+path.Dir(zone), resttest.Other, func(r *http.Request) (int, any) {
		r.SetPathValue("zone", ManagedZone)
		return guarded(listZones)(r)
	})
	s.Handle("GET "+zone, resttest.Other, guarded(func(*http.Request) (int, any) {
		return http.StatusOK, object{"name": ManagedZone, "dnsName": "example.com."}
	}))
	s.Handle("GET "+zone+"/rrsets", resttest.Listing, guarded(s.list))
	s.Handle("POST "+zone+"/changes", resttest.Write, guarded(s.change))
	return s
}

var privateKey = sync.OnceValue(func() []byte {
	key, err := rsa.GenerateKey(rand.Reader, 1024)
	if err != nil {
		panic(err)
	}
	return pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})
})

// Key returns the key file of a service account that gets its tokens here.
func (s *Server) Key() []byte {
	file, _ := json.Marshal(map[string]string{ // Strings always marshal.
		"type": "service_account", "client_email": "zonesmith@example.com", "private_key": string(privateKey()), "token_uri": s.URL + "/token",
	})
	return file
}

// Revoke has the key get no more tokens.
func (s *Server) Revoke() {
	s.Lock()
	defer s.Unlock()
	s.revoked = true
}

func failure(status int, reason, subject string) (int, any) {
	return status, object{"error": object{"code": status, "message": "See " + subject, "errors": []object{{"reason": reason}}}}
}

func guarded(next resttest.Handler) resttest.Handler {
	return func(r *http.Request) (int, any) {
		switch {
		case r.Header.Get("Authorization") != "Bearer "+token:
			return failure(http.StatusUnauthorized, "authError", "Authorization")
		case r.PathValue("zone") != ManagedZone:
			return failure(http.StatusNotFound, "notFound", "parameters.managedZone")
		}
		return next(r)
	}
}

// listZones has zones that hold no records on its first page, and the one zone on its second.
func listZones(r *http.Request) (int, any) {
	if r.URL.Query().Get("pageToken") != "+/1" {
		forwarding := object{"name": "corp", "id": "1", "dnsName": "corp.example.com.", "visibility": "private", "forwardingConfig": object{}}
		directory := object{"name": "sd", "id": "3", "dnsName": "sd.example.com.", "visibility": "private", "serviceDirectoryConfig": object{}}
		reverse := object{"name": "ptr", "id": "4", "dnsName": "10.in-addr.arpa.", "visibility": "private", "reverseLookupConfig": object{}}
		return http.StatusOK, object{"managedZones": []object{forwarding, directory, reverse}, "nextPageToken": "+/1"}
	}
	return http.StatusOK, object{"managedZones": []object{{"name": ManagedZone, "id": "2", "dnsName": "example.com.", "visibility": "public"}}}
}

func (s *Server) list(r *http.Request) (int, any) {
	offset, _ := strconv.Atoi(strings.TrimPrefix(r.URL.Query().Get("pageToken"), "+/")) // None is the first page.
	keys := slices.Sorted(maps.Keys(s.sets))
	if query := r.URL.Query(); query.Has("name") {
		keys = slices.DeleteFunc(keys, func(key string) bool {
			return s.sets[key].Name != query.Get("name") || s.sets[key].Type != query.Get("type")
		})
	}
	var sets []rrset
	for _, key := range resttest.Page(keys, offset, pageSize) {
		sets = append(sets, s.sets[key])
	}
	reply := object{"rrsets": sets}
	if offset+pageSize < len(keys) {
		reply["nextPageToken"] = fmt.Sprintf("+/%d", offset+pageSize)
	}
	return http.StatusOK, reply
}

func (s *Server) change(r *http.Request) (int, any) {
	body, ok := resttest.Decode[struct{ Additions, Deletions []rrset }](s.Server, r)
	all, size := slices.Concat(body.Additions, body.Deletions), 0
	for _, set := range all {
		size += len(strings.Join(set.Values, ""))
	}
	switch {
	case !ok || len(all) == 0:
		return failure(http.StatusBadRequest, "required", "entity.change")
	case len(body.Additions) > 1000 || len(body.Deletions) > 1000 || size > 100_000:
		return failure(http.StatusForbidden, "quotaExceeded", "entity.change")
	}
	sets := maps.Clone(s.sets)
	for _, set := range body.Deletions {
		switch stored, found := sets[set.key()]; {
		case !found:
			return failure(http.StatusNotFound, "notFound", set.key())
		case fmt.Sprint(stored) != fmt.Sprint(set):
			return failure(http.StatusPreconditionFailed, "conditionNotMet", set.key())
		}
		delete(sets, set.key())
	}
	for _, set := range body.Additions {
		if _, found := sets[set.key()]; found {
			return failure(http.StatusConflict, "alreadyExists", set.key())
		}
		if !set.valid() {
			return failure(http.StatusBadRequest, "invalid", set.key())
		}
		sets[set.key()] = set
	}
	for _, set := range sets {
		if _, found := sets[set.Name+" CNAME"]; found && set.Type != "CNAME" {
			return failure(http.StatusBadRequest, "cnameResourceRecordSetConflict", set.Name)
		}
	}
	s.sets = sets
	return http.StatusOK, object{"status": "pending", "additions": body.Additions, "deletions": body.Deletions}
}

func (r rrset) valid() bool {
	host := slices.Contains([]string{"CNAME", "MX", "NAPTR", "NS", "PTR", "SRV"}, r.Type)
	return strings.HasSuffix("."+r.Name, ".example.com.") && r.TTL >= 0 && len(r.Values) > 0 && len(r.Values) <= 100 &&
		(r.Type != "NS" || len(r.Values) <= 8) &&
		!slices.ContainsFunc(r.Values, func(value string) bool { return host && !strings.HasSuffix(value, ".") })
}

func (s *Server) put(set rrset) {
	s.Lock()
	defer s.Unlock()
	s.sets[set.key()] = set
}

// Plant implements resttest.Provider. A set without targets gets a routing policy.
func (s *Server) Plant(set record.Set) {
	r := rrset{Name: set.Name.FQDN(), Type: string(set.Type), TTL: int32(set.TTL), Values: set.Values()}
	if !set.Live() {
		r.RoutingPolicy = object{"wrr": object{"items": []object{{"weight": 1, "rrdatas": []string{"198.51.100.1"}}}}}
	}
	s.put(r)
}

// Lines implements resttest.Provider.
func (s *Server) Lines() (lines []string) {
	s.Lock()
	defer s.Unlock()
	for _, set := range s.sets {
		for _, value := range set.Values {
			lines = append(lines, fmt.Sprintf("%s %d %s %s", set.Name, set.TTL, set.Type, value))
		}
	}
	slices.Sort(lines)
	return lines
}
