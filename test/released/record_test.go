package released

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/miekg/dns"
	"sigs.k8s.io/yaml"

	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/test/rig"
)

var (
	releaseFlag  = flag.String("release", "", "folder in testdata that TestRecord fills")
	checkoutFlag = flag.String("checkout", "", "checkout of that release, with its binaries in bin")
)

// TestRecord is the tool that adds a release: see doc.go.
func TestRecord(t *testing.T) {
	if *releaseFlag == "" || *checkoutFlag == "" {
		t.Skip("this records a release, and needs -release and -checkout")
	}
	release, bin := filepath.Join("testdata", *releaseFlag), filepath.Join(*checkoutFlag, "bin")
	released := build{checkout: *checkoutFlag, zonesmith: rig.Binary(filepath.Join(bin, "zonesmith")), nodes: filepath.Join(bin, "zonesmith-nodes")}
	writeLines(t, filepath.Join(release, "interface.txt"), describeInterface(t, released))

	zones := map[record.Name]string{}
	for _, domain := range bindDomains(t, release) {
		zones[record.Name(domain)] = ""
	}
	s := newSite(t, release, zones)
	in := s.install(released.zonesmith)
	in.installGatewayAPI()
	in.apply("zones.yaml", "holders.yaml")
	in.start(ownerID)
	in.waitUntilPublished()
	in.apply("members.yaml")
	in.waitUntilPublished()

	peer := s.install(released.zonesmith)
	peer.apply("peer.yaml")
	peer.start(peerOwnerID)
	peer.waitUntilPublished()

	in.addChallenge()
	in.apply("deleted.yaml")
	in.waitUntilPublished()
	in.remove("deleted.yaml")
	in.waitUntilPublished()
	in.waitForReads()
	names := in.waitUntilPublished()

	stored := filepath.Join(release, "stored")
	check(t, os.MkdirAll(stored, 0o755))
	writeLines(t, filepath.Join(stored, namesFile), names)
	writeLines(t, filepath.Join(stored, transferFile), in.transfer())
	for domain := range zones {
		lines, err := s.bind.Dump(t.Context(), domain)
		check(t, err)
		writeLines(t, filepath.Join(stored, bindFile(string(domain))), lines)
	}
	writeYAML(t, filepath.Join(stored, nsxFile), s.nsx.Records())
	var records []any
	for _, object := range in.list("DNSRecord") {
		metadata := object.Object["metadata"].(map[string]any)
		for _, setByServer := range []string{"creationTimestamp", "generation", "managedFields", "resourceVersion", "uid"} {
			delete(metadata, setByServer)
		}
		records = append(records, object.Object)
	}
	writeYAML(t, filepath.Join(stored, recordsFile), records...)
	statuses := map[string]any{}
	for _, zone := range in.list("DNSZone") {
		statuses[zone.GetName()] = zone.Object["status"]
	}
	writeYAML(t, filepath.Join(stored, zoneStatusFile), statuses)

	in.remove("members.yaml", "holders.yaml")
	in.waitUntilPublished()
	in.waitForReads()
	writeLines(t, filepath.Join(stored, remainderFile), s.dump(bindDomains(t, release)))
}

// addChallenge does what an ACME client does, which puts a challenge in the zone's head.
func (in *installation) addChallenge() {
	challenge, err := dns.NewRR(fmt.Sprintf("_acme-challenge.%s. 60 TXT token", builtinDomain))
	check(in.t, err)
	update := new(dns.Msg).SetUpdate(builtinDomain + ".")
	update.Insert([]dns.RR{challenge})
	update.SetTsig(challengeKey+".", dns.HmacSHA256, 300, time.Now().Unix())
	client := dns.Client{Net: "tcp", Timeout: rig.Patience, TsigSecret: map[string]string{challengeKey + ".": challengeSecret}}
	reply, _, err := client.ExchangeContext(in.t.Context(), update, in.listen.DNS.String())
	check(in.t, err)
	if reply.Rcode != dns.RcodeSuccess {
		in.t.Fatalf("the challenge was answered with %s", dns.RcodeToString[reply.Rcode])
	}
}

func writeLines(t *testing.T, path string, lines []string) {
	check(t, os.WriteFile(path, []byte(strings.Join(lines, "\n")+"\n"), 0o644))
}

func writeYAML(t *testing.T, path string, documents ...any) {
	var texts [][]byte
	for _, document := range documents {
		text, err := yaml.Marshal(document)
		check(t, err)
		texts = append(texts, text)
	}
	check(t, os.WriteFile(path, bytes.Join(texts, []byte("---\n")), 0o644))
}
