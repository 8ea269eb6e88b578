package zonefile

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

const (
	cloudflareTagsKey = "cf_tags="
	// cloudflareAutomaticTTL is not one second: Cloudflare answers with cloudflareAutomaticSeconds.
	cloudflareAutomaticTTL     = 1
	cloudflareAutomaticSeconds = 300
)

// cloudflareTag is NAME, NAME:VALUE or NAME:"VALUE".
var cloudflareTag = regexp.MustCompile(`([^,:]+)(?::("(?:[^"\\]|\\.)*"|[^,]*))?`)

// readCloudflareComment reads "the record's comment cf_tags=cf-proxied:true,team:shop".
func (r *reader) readCloudflareComment(rec *fileRecord, comment string) {
	var list string
	if i := strings.LastIndex(comment, cloudflareTagsKey); i >= 0 {
		comment, list = comment[:i], comment[i+len(cloudflareTagsKey):]
	}
	rec.annotations.set(v1alpha1.AnnotationCloudflareRecordComment, strings.TrimSpace(comment))

	var tags []string
	for _, m := range cloudflareTag.FindAllStringSubmatch(list, -1) {
		name, value := strings.TrimSpace(m[1]), strings.TrimSpace(m[2])
		if unquoted, err := strconv.Unquote(value); err == nil && value[0] == '"' {
			value = unquoted
		}
		switch {
		case strings.EqualFold(name, "cf-proxied"):
			rec.annotations.set(v1alpha1.AnnotationCloudflareProxied, strings.ToLower(value))
		case name == "cf-flatten-cname":
			if rec.name != r.zone.Domain {
				r.notes.add(r.at, "Changed %s: Zonesmith has Cloudflare flatten a CNAME only at the apex", rec)
			}
		case strings.HasPrefix(name, "cf-"), strings.Contains(value, ","):
			r.notes.add(r.at, "Left out the tag %.100q of %s: no annotation can ask for it", m[0], rec)
		case value == "":
			tags = append(tags, name)
		default:
			tags = append(tags, name+":"+value)
		}
	}
	rec.annotations.set(v1alpha1.AnnotationCloudflareTags, strings.Join(record.NewList(tags...).Items(), ","))
}

// FromCloudflare returns a Cloudflare zone's sets as [Format] must have them: with the seconds
// that an automatic TTL stands for, and saying so where a name is not proxied.
func FromCloudflare(sets []record.Set) []record.Set {
	spelled := make([]record.Set, len(sets))
	for i, s := range sets {
		if s.TTL == cloudflareAutomaticTTL {
			s.TTL = cloudflareAutomaticSeconds
		}
		if settings := s.Settings.Get(); settings.Proxied == record.Unset && (isAddress(s.Type) || s.Type == record.CNAME) {
			settings.Proxied = record.Off
			s.Settings = settings.Ref()
		}
		spelled[i] = s
	}
	return spelled
}
