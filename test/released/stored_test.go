package released

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/zonesmith/zonesmith/internal/backend/nsx/nsxtest"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/test/rig"
)

// The files in a release's folder "stored".
const (
	namesFile      = "published-names.txt"
	recordsFile    = "dnsrecords.yaml"
	zoneStatusFile = "dnszone-status.yaml"
	transferFile   = "builtin-transfer.txt"
	nsxFile        = "nsx.yaml"
	// remainderFile has what is left in BIND and NSX once the objects are deleted: the peer's records.
	remainderFile = "after-deletion.txt"
)

func bindFile(domain string) string { return "bind-" + domain + ".txt" }

var challengeExpiry = regexp.MustCompile(`expires: ".*"`)

// renewChallenges makes the recording seem recent. An expired challenge is rightly removed.
func renewChallenges(records []byte) []byte {
	return challengeExpiry.ReplaceAll(records, fmt.Appendf(nil, "expires: %q", time.Now().Add(time.Hour).Format(time.RFC3339)))
}

// testStored is an upgrade: today's binary starts where the release has stopped.
func testStored(t *testing.T, release string, today rig.Binary) {
	stored := func(file string) string { return filepath.Join(release, "stored", file) }
	zones := map[record.Name]string{}
	for _, domain := range bindDomains(t, release) {
		for _, line := range readLines(t, stored(bindFile(domain))) {
			// In a zone file a whole name ends with a dot.
			zones[record.Name(domain)] += strings.Replace(line, " ", ". ", 1) + "\n"
		}
	}
	s := newSite(t, release, zones)
	var nsxRecords []nsxtest.Record
	check(t, yaml.UnmarshalStrict(readFile(t, stored(nsxFile)), &nsxRecords))
	for _, r := range nsxRecords {
		s.nsx.Plant(r)
	}

	in := s.install(today)
	in.installGatewayAPI()
	// The members are the older objects here, so only what is stored says who the holders are.
	in.apply("zones.yaml", "members.yaml", "holders.yaml")
	check(t, in.cluster.Apply(t.Context(), renewChallenges(readFile(t, stored(recordsFile)))))
	// A zone with no status would count as restored, and put off its deletions.
	var statuses map[string]any
	check(t, yaml.UnmarshalStrict(readFile(t, stored(zoneStatusFile)), &statuses))
	for _, zone := range in.list("DNSZone") {
		check(t, rig.PatchStatus(t.Context(), in.cluster.Client, &zone, statuses[zone.GetName()]))
	}
	recordsBefore := in.list("DNSRecord")

	in.start(ownerID)
	in.waitUntilPublished()
	in.waitForReads()
	names := in.waitUntilPublished()

	same := func(what string, released, now any) {
		t.Helper()
		if diff := cmp.Diff(released, now); diff != "" {
			t.Errorf("%s (-released +now):\n%s", what, diff)
		}
	}
	same("the published names", readLines(t, stored(namesFile)), names)
	same("the built-in name server's zone", readLines(t, stored(transferFile)), in.transfer())
	same("the DNSRecords", recordsBefore, in.list("DNSRecord"))
	same("the records in NSX", nsxRecords, s.nsx.Records())
	for domain := range zones {
		lines, err := s.bind.Dump(t.Context(), domain)
		check(t, err)
		same(string(domain)+" on BIND", readLines(t, stored(bindFile(string(domain)))), lines)
	}
	// A write that changes nothing shows only here, and so does a deletion that the brake holds.
	metrics := in.scrape()
	if writes := metrics.Sum("zonesmith_backend_calls_total", `operation="write"`); writes > 0 {
		t.Errorf("there were %v writes to the backends, want none", writes)
	}
	if ready := metrics.Sum("zonesmith_zone_ready"); int(ready) != len(statuses) {
		t.Errorf("%v of %d zones are Ready", ready, len(statuses))
	}

	// Records whose holder cannot be read are left alone too, and their names count as published.
	// Only their deletion shows that the holder in each marker and tag is understood.
	in.remove("members.yaml", "holders.yaml")
	remainder, domains := readLines(t, stored(remainderFile)), bindDomains(t, release)
	check(t, rig.Eventually(t.Context(), func() error {
		if diff := cmp.Diff(remainder, s.dump(domains)); diff != "" {
			return fmt.Errorf("the records that outlive the objects (-released +now):\n%s", diff)
		}
		return nil
	}))
}
