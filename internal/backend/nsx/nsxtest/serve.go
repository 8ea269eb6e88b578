package nsxtest

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

const api = "/policy/api/v1"

// Error is a reply other than success.
type Error struct {
	Status  int     `json:"-"`
	Code    int     `json:"error_code"`
	Message string  `json:"error_message"`
	Related []Error `json:"related_errors,omitempty"`
	// RetryAfter, if set, is sent as that header.
	RetryAfter string `json:"-"`
}

// Throttled is the reply to a user who sends too many requests.
func Throttled() *Error {
	return &Error{Status: http.StatusTooManyRequests, Code: 102, Message: "The client exceeded its request rate."}
}

func invalid(format string, args ...any) *Error {
	return &Error{Status: http.StatusBadRequest, Code: 400, Message: fmt.Sprintf(format, args...)}
}

func notFound(r *http.Request, code int) *Error {
	return &Error{Status: http.StatusNotFound, Code: code, Message: "There is nothing at " + r.URL.Path}
}

func (e *Error) send(w http.ResponseWriter) {
	if e.RetryAfter != "" {
		w.Header().Set("Retry-After", e.RetryAfter)
	}
	w.WriteHeader(e.Status)
	reply(w, struct {
		*Error
		Status string `json:"httpStatus"`
		Module string `json:"module_name"`
	}{e, strings.ToUpper(strings.ReplaceAll(http.StatusText(e.Status), " ", "_")), "Policy"})
}

// reply ignores errors, which mean that the client has gone.
func reply[T any](w http.ResponseWriter, body T) { _ = json.NewEncoder(w).Encode(body) }

type endpoint func(http.ResponseWriter, *http.Request) *Error

func (n *NSX) handler() http.Handler {
	const project = api + "/orgs/{org}/projects/{project}"
	mux := http.NewServeMux()
	mux.Handle("POST /api/session/create", n.serve(n.login))
	mux.Handle("POST /api/session/destroy", n.serve(n.authenticate, n.logout))
	mux.Handle("GET "+project+"/dns-services/{service}/zones/{zone}", n.serve(n.authenticate, parameters(), n.getZone))
	mux.Handle("GET "+project+"/dns-records", n.serve(n.authenticate, parameters("zone_path", "cursor", "page_size"), n.listRecords))
	mux.Handle("GET "+project+"/dns-records/{id}", n.serve(n.authenticate, parameters(), n.getRecord))
	mux.Handle("PATCH "+api+"/org-root", n.serve(n.authenticate, parameters("enforce_revision_check"), n.patchTree))
	mux.Handle("/", n.serve(func(_ http.ResponseWriter, r *http.Request) *Error { return notFound(r, 600) }))
	return mux
}

// serve runs steps under the lock, until one fails.
func (n *NSX) serve(steps ...endpoint) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		n.mu.Lock()
		hook := n.hook
		n.mu.Unlock()
		var err *Error
		if hook != nil {
			err = hook(r)
		}
		defer n.lock()()
		for i := 0; i < len(steps) && err == nil; i++ {
			err = steps[i](w, r)
		}
		if err != nil {
			err.send(w)
		}
	}
}

func parameters(known ...string) endpoint {
	return func(_ http.ResponseWriter, r *http.Request) *Error {
		for name := range r.URL.Query() {
			if !slices.Contains(known, name) {
				return invalid("The parameter %s is unknown.", name)
			}
		}
		return nil
	}
}

func badCredentials() *Error {
	return &Error{Status: http.StatusForbidden, Code: 403, Message: "The credentials were incorrect, or the account is locked."}
}

func (n *NSX) login(w http.ResponseWriter, r *http.Request) *Error {
	n.logins++
	// The strictest policy locks an account at three failures within 900 seconds.
	n.failures = slices.DeleteFunc(n.failures, func(at time.Time) bool { return time.Since(at) > 900*time.Second })
	if len(n.failures) >= 3 || r.PostFormValue("j_username") != Username || r.PostFormValue("j_password") != Password {
		n.failures = append(n.failures, time.Now())
		return badCredentials()
	}
	cookie, xsrf := rand.Text(), rand.Text()
	n.sessions[cookie] = [2]string{r.Host, xsrf}
	http.SetCookie(w, &http.Cookie{Name: "JSESSIONID", Value: cookie, Path: "/", Secure: true, HttpOnly: true})
	w.Header().Set("X-XSRF-TOKEN", xsrf)
	return nil
}

func (n *NSX) logout(_ http.ResponseWriter, r *http.Request) *Error {
	for _, cookie := range r.CookiesNamed("JSESSIONID") {
		delete(n.sessions, cookie.Value)
	}
	return nil
}

// authenticate honours a session only at the manager that began it.
func (n *NSX) authenticate(_ http.ResponseWriter, r *http.Request) *Error {
	cookie, noCookie := r.Cookie("JSESSIONID")
	switch certificates := r.TLS.PeerCertificates; {
	case noCookie == nil && n.sessions[cookie.Value][0] != r.Host:
		return badCredentials()
	case noCookie == nil && n.sessions[cookie.Value][1] != r.Header.Get("X-XSRF-TOKEN"):
		return &Error{Status: http.StatusForbidden, Code: 98, Message: "Bad XSRF token."}
	case noCookie == nil, r.Header.Get("Authorization") == "Bearer "+Token:
		return nil
	case len(certificates) == 0:
		return badCredentials()
	case !bytes.Equal(certificates[0].Raw, n.trusted):
		return &Error{Status: http.StatusInternalServerError, Code: 99, Message: "The client certificate is not trusted."}
	}
	return nil
}

func (n *NSX) getZone(w http.ResponseWriter, r *http.Request) *Error {
	path := strings.TrimPrefix(r.URL.Path, api)
	if n.zones[path] == "" {
		return notFound(r, 600)
	}
	reply(w, map[string]string{
		"resource_type": n.typeName("DnsZone"), "id": r.PathValue("zone"), "path": path, "dns_domain_name": n.domain(path),
	})
	return nil
}

func (n *NSX) typeName(name string) string {
	if n.options.Early {
		return "Project" + name
	}
	return name
}

func (n *NSX) domain(zonePath string) string {
	if n.options.Early {
		return n.zones[zonePath] + "."
	}
	return n.zones[zonePath]
}

// shown is a record with what the server adds.
type shown struct {
	Record
	ResourceType string `json:"resource_type"`
	Path         string `json:"path"`
	FQDN         string `json:"fqdn"`
	Revision     int    `json:"_revision"`
	Deleted      bool   `json:"marked_for_delete"`
}

func (n *NSX) show(path string) shown {
	r := n.records[path]
	r.Protection = cmp.Or(r.Protection, "NOT_PROTECTED")
	fqdn := strings.TrimPrefix(r.Name+"."+n.domain(r.ZonePath), "@.")
	return shown{Record: r.Record, ResourceType: n.typeName("DnsRecord"), Path: path, FQDN: fqdn, Revision: r.revision}
}

func (n *NSX) getRecord(w http.ResponseWriter, r *http.Request) *Error {
	path := strings.TrimPrefix(r.URL.Path, api)
	if found, ok := n.records[path]; !ok || found.deleted {
		return notFound(r, 500090)
	}
	reply(w, n.show(path))
	return nil
}

// listRecords pages by offset, and counts only on the first page.
func (n *NSX) listRecords(w http.ResponseWriter, r *http.Request) *Error {
	query := r.URL.Query()
	paths := slices.DeleteFunc(slices.Sorted(maps.Keys(n.records)), func(path string) bool {
		found := n.records[path]
		return found.deleted || !strings.HasPrefix(api+path, r.URL.Path+"/") || query.Has("zone_path") && found.ZonePath != query.Get("zone_path")
	})
	size, badSize := strconv.Atoi(cmp.Or(query.Get("page_size"), "1000"))
	start, badCursor := strconv.Atoi(strings.TrimPrefix(cmp.Or(query.Get("cursor"), "0"), "at+"))
	switch {
	case badSize != nil || size < 1 || size > 1000:
		return &Error{Status: http.StatusBadRequest, Code: 255, Message: "page_size is out of range."}
	case size > cmp.Or(n.options.MaxPageSize, size):
		return &Error{Status: http.StatusServiceUnavailable, Code: 60576, Message: "The page is too large."}
	case badCursor != nil || start < 0 || start > 0 && start >= len(paths) && n.options.Early:
		return invalid("The cursor is not valid.")
	}

	page := struct {
		Results []shown `json:"results"`
		Cursor  string  `json:"cursor,omitempty"`
		Count   *int    `json:"result_count,omitempty"`
	}{Results: []shown{}}
	end := min(start+min(size, cmp.Or(n.options.ShortPages, size)), len(paths))
	for _, path := range paths[min(start, end):end] {
		page.Results = append(page.Results, n.show(path))
	}
	if end < len(paths) || n.options.Early {
		page.Cursor = fmt.Sprintf("at+%d", end)
	}
	if !query.Has("cursor") {
		page.Count = new(len(paths))
	}
	reply(w, page)
	return nil
}
