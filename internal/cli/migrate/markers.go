package migrate

import (
	"cmp"
	"regexp"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/backend/marker"
)

// registry reports whether today's records have no markers, and are to be adopted.
func (t *translation) registry() (adopt bool) {
	switch registry := t.text("registry", ""); registry {
	case "":
	case "txt":
		t.report("registry", Translated, "spec.markers")
	case "aws-sd":
		t.report("registry", Unsupported, "today's records have no markers, so they count as foreign")
	case "noop":
		t.report("registry", Differs, "markers.store: Cluster, and allow[].adopt, which takes over the records that equal what an object asks for")
		return true
	default:
		t.report("registry", Differs, "allow[].adopt, which gives TXT markers to the records that equal what an object asks for")
		return true
	}
	return false
}

func (t *translation) markers() *v1alpha1.Markers {
	m := &v1alpha1.Markers{
		OwnerID: v1alpha1.OwnerID(cmp.Or(t.text("txt-owner-id", "markers.ownerID"), "default")),
		Prefix:  new(t.text("txt-prefix", "markers.prefix")),
	}
	if t.text("registry", "") == "noop" {
		m.Store = v1alpha1.MarkersInCluster
	}
	if suffix := t.text("txt-suffix", "markers.suffix"); suffix != "" {
		m.Suffix = &suffix
	}
	if text := t.text("txt-wildcard-replacement", "markers.wildcardReplacement"); text != "" {
		m.WildcardReplacement = &text
	}
	if _, err := marker.ParseNaming(m.Prefix, m.Suffix, m.WildcardReplacement); err != nil {
		t.fail("the --txt- flags do not name markers: %v", err)
	}
	if !ownerID.MatchString(string(m.OwnerID)) {
		t.fail("--txt-owner-id has a character that a marker cannot hold, or more than 128; move ExternalDNS to another with --migrate-from-txt-owner first")
	}
	if id := t.text("migrate-from-txt-owner", "markers.previousOwnerIDs"); id != "" {
		m.PreviousOwnerIDs = []v1alpha1.OwnerID{v1alpha1.OwnerID(id)}
	}
	if t.on("txt-encrypt-enabled", "markers.encryptionKeyRef") {
		m.EncryptionKeyRef = new(t.secret("txt-encrypt-aes-key", "marker-key"))
	} else if t.take("txt-encrypt-aes-key", "") != nil {
		t.report("txt-encrypt-aes-key", Unsupported, "a zone that reads encrypted markers writes them too; if any are left, set markers.encryptionKeyRef")
	}
	return m
}

// ownerID is the schema's rule.
var ownerID = regexp.MustCompile(`^[!#-+\--\[\]-~]([ !#-+\--\[\]-~]{0,126}[!#-+\--\[\]-~])?$`)
