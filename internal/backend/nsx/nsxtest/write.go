package nsxtest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

type tree struct {
	ResourceType string          `json:"resource_type"`
	ID           string          `json:"id"`
	TargetType   string          `json:"target_type"`
	Deleted      bool            `json:"marked_for_delete"`
	Record       json.RawMessage `json:"DnsRecord"`
	Children     []tree          `json:"children"`
}

func (t tree) refersTo(kind string) bool {
	return t.ResourceType == "ChildResourceReference" && t.TargetType == kind && t.ID != "" && !t.Deleted && t.Record == nil
}

func recordPath(zonePath, id string) string {
	project, _, _ := strings.Cut(zonePath, "/dns-services/")
	return project + "/dns-records/" + id
}

// patchTree makes all the changes or none.
func (n *NSX) patchTree(w http.ResponseWriter, r *http.Request) *Error {
	n.writes++
	var root tree
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&root); err != nil || root.ResourceType != "OrgRoot" || r.Header.Get("Content-Type") != "application/json" {
		return invalid("The body is not an OrgRoot in JSON: %v", err)
	}
	changed := map[string]stored{}
	for _, org := range root.Children {
		for _, project := range org.Children {
			if !org.refersTo("Org") || !project.refersTo("Project") {
				return invalid("Records lie under a reference to an Org and one to a Project, neither marked for deletion.")
			}
			for _, leaf := range project.Children {
				path := "/orgs/" + org.ID + "/projects/" + project.ID + "/dns-records/" + leaf.ID
				if _, twice := changed[path]; twice || len(changed) == 500 {
					return invalid("A request takes 500 records, each once.")
				}
				var err *Error
				if changed[path], err = n.patchRecord(r, path, leaf); err != nil {
					// The telling code is only in the related error.
					return &Error{Status: err.Status, Code: 400, Message: "The request has errors.", Related: []Error{*err}}
				}
			}
		}
	}

	next := maps.Clone(n.records)
	maps.Copy(next, changed)
	if n.options.Exclusive && clashes(next, changed) {
		return invalid("The name has a record that rules this one out.")
	}
	if n.records = next; !n.options.Lingering {
		maps.DeleteFunc(next, func(_ string, r stored) bool { return r.deleted })
	}
	if n.options.Early {
		w.WriteHeader(http.StatusNoContent)
	}
	return nil
}

// patchRecord returns a record with the fields that were sent laid over it.
func (n *NSX) patchRecord(r *http.Request, path string, leaf tree) (stored, *Error) {
	old, exists := n.records[path]
	sent := struct {
		Record
		ResourceType string `json:"resource_type"`
		Revision     *int   `json:"_revision"`
		Deleted      bool   `json:"marked_for_delete"`
	}{Record: old.Record}
	// The decoder would write into the stored lists.
	sent.Values, sent.Tags, sent.Protection = slices.Clone(old.Values), slices.Clone(old.Tags), ""
	if !exists {
		sent.TTL = 300
	}
	decoder := json.NewDecoder(bytes.NewReader(leaf.Record))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&sent)

	checked := r.URL.Query().Get("enforce_revision_check") == "true" && (!n.options.Lax || !leaf.Deleted && sent.Revision != nil)
	switch {
	case err != nil || leaf.ResourceType != "ChildDnsRecord" || sent.ResourceType != "DnsRecord" || sent.Protection != "":
		return old, invalid("The child is not a DnsRecord with only fields that a client may set: %v", err)
	case sent.ID != leaf.ID || sent.Deleted != leaf.Deleted:
		return old, invalid("The child and its record disagree.")
	case leaf.Deleted && (!exists || old.deleted):
		return stored{deleted: true}, nil
	case old.deleted:
		return old, &Error{Status: http.StatusBadRequest, Code: 500045, Message: "An object at " + path + " is marked for deletion."}
	case checked && !exists && sent.Revision != nil:
		return old, &Error{Status: http.StatusNotFound, Code: 500090, Message: "There is nothing at " + path}
	case checked && exists && (sent.Revision == nil || *sent.Revision != old.revision):
		return old, n.staleRevision()
	case old.Protection == "PROTECTED", old.Protection == "REQUIRE_OVERRIDE" && r.Header.Get("X-Allow-Overwrite") != "true":
		return old, invalid("The object belongs to another principal.")
	case leaf.Deleted:
		return stored{Record: old.Record, deleted: true}, nil
	case exists && (sent.Type != old.Type || sent.ZonePath != old.ZonePath):
		return old, invalid("record_type and zone_path cannot be changed.")
	case n.zones[sent.ZonePath] == "" || recordPath(sent.ZonePath, sent.ID) != path:
		return old, invalid("zone_path is not a zone of the project.")
	}
	next := stored{Record: sent.Record}
	next.DisplayName, next.Protection = cmp.Or(next.DisplayName, next.ID), old.Protection
	if exists {
		if next.revision = old.revision + 1; n.options.Early {
			next.revision += 2
		}
	}
	return next, n.checkFields(next.Record)
}

func (n *NSX) staleRevision() *Error {
	if n.options.Early {
		return &Error{Status: http.StatusBadRequest, Code: 500087, Message: "The object was modified by somebody else."}
	}
	return &Error{Status: http.StatusPreconditionFailed, Code: 400, Message: "The object was modified by somebody else."}
}

var (
	idPattern    = regexp.MustCompile(`^[^/;|=,~@'\s]{1,255}$`)
	labelPattern = regexp.MustCompile(`^[\pL\d_-]{1,63}$`)
	namePattern  = regexp.MustCompile(`^[\pL\d_-]{1,63}(\.[\pL\d_-]{1,63})*$`)
)

func (n *NSX) checkFields(r Record) *Error {
	length := utf8.RuneCountInString
	switch {
	case !idPattern.MatchString(r.ID) || length(r.DisplayName) > 255:
		return invalid("id or display_name is not valid.")
	case !namePattern.MatchString(r.Name) && !n.options.AnyName, n.options.OneLabel && !labelPattern.MatchString(r.Name):
		return invalid("record_name %s is not a valid DNS label.", r.Name)
	case r.TTL < 30 || r.TTL > 86400:
		return invalid("ttl is out of range.")
	case len(r.Tags) > 30 || slices.ContainsFunc(r.Tags, func(t Tag) bool { return length(t.Scope) > 128 || length(t.Tag) > 255 }):
		return invalid("There are too many tags, or one is too long.")
	case len(r.Values) == 0, len(r.Values) > 1 && (r.Type == "CNAME" || r.Type == "PTR"):
		return invalid("record_values has the wrong number of items.")
	case slices.ContainsFunc(r.Values, func(value string) bool { return !validValue(r.Type, value) }):
		return invalid("record_values do not suit the record_type %s.", r.Type)
	}
	return nil
}

func validValue(recordType, value string) bool {
	addr, _ := netip.ParseAddr(value) // The zero Addr is of neither family.
	switch recordType {
	case "A":
		return addr.Is4()
	case "AAAA":
		return addr.Is6()
	case "CNAME", "NS", "PTR":
		return strings.HasSuffix(value, ".")
	}
	return recordType == "TXT" && value != ""
}

// clashes reports whether a changed record has a twin, or meets a CNAME.
func clashes(all, changed map[string]stored) bool {
	where := func(r stored) string { return r.ZonePath + " " + strings.ToLower(r.Name) }
	byName := map[string][]stored{}
	for _, r := range all {
		if !r.deleted {
			byName[where(r)] = append(byName[where(r)], r)
		}
	}
	for _, r := range changed {
		if !r.deleted && slices.ContainsFunc(byName[where(r)], func(other stored) bool {
			return other.ID != r.ID && (other.Type == r.Type || other.Type == "CNAME" || r.Type == "CNAME")
		}) {
			return true
		}
	}
	return false
}
