package released

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"text/template"

	"github.com/miekg/dns"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/internal/backend/nsx/nsxtest"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/testkit/dnstest"
	"github.com/zonesmith/zonesmith/internal/testkit/sandbox"
	"github.com/zonesmith/zonesmith/internal/testkit/sandbox/sandboxtest"
	"github.com/zonesmith/zonesmith/test/rig"
)

// What the given manifests of every release must agree with.
const (
	ownerID       = "east"
	peerOwnerID   = "west"
	sources       = "--sources=default,node,pod"
	builtinDomain = "builtin.example"
	nsxDomain     = "nsx.example"
	nsxZonePath   = "/orgs/default/projects/p/dns-services/default/zones/z"
	// challengeKey and challengeSecret are a TSIG key of the built-in zone.
	challengeKey    = "acme"
	challengeSecret = "YS1rZXktZm9yLXRoZS10ZXN0cy1vZi1yZWxlYXNlcy4="
)

// site is the servers that a release's manifests lead to.
type site struct {
	t         *testing.T
	manifests *template.Template
	bind      *dnstest.Server
	nsx       *nsxtest.NSX
	manager   nsxtest.Manager
}

// newSite starts BIND with these zones, and an NSX with no records.
func newSite(t *testing.T, release string, zones map[record.Name]string) *site {
	s := &site{t: t, manifests: parseManifests(t, release), nsx: nsxtest.New(nsxtest.Options{Exclusive: true})}
	s.bind = dnstest.BIND(t).Run(t, dnstest.Options{Zones: zones})
	s.nsx.AddZone(nsxZonePath, nsxDomain)
	s.manager = s.nsx.StartManager(t)
	return s
}

func parseManifests(t *testing.T, release string) *template.Template {
	manifests, err := template.ParseGlob(filepath.Join(release, "given", "*.yaml"))
	check(t, err)
	return manifests.Option("missingkey=error")
}

// bindDomains returns the zones that a release's manifests expect on BIND.
func bindDomains(t *testing.T, release string) []string {
	var list strings.Builder
	check(t, parseManifests(t, release).ExecuteTemplate(&list, "BIND's zones", nil))
	return strings.Fields(list.String())
}

func (s *site) render(file string) []byte {
	var text bytes.Buffer
	check(s.t, s.manifests.ExecuteTemplate(&text, file, map[string]string{
		"BIND": s.bind.Addr.String(), "TSIGSecret": s.bind.Key.Secret,
		"NSX": s.manager.URL, "NSXZonePath": nsxZonePath, "NSXToken": nsxtest.Token,
		"NSXCA":        base64.StdEncoding.EncodeToString(s.manager.CA()),
		"ChallengeKey": challengeKey, "ChallengeSecret": challengeSecret,
	}))
	return text.Bytes()
}

// dump returns the records of these zones on BIND, and then those in NSX.
func (s *site) dump(domains []string) (all []string) {
	for _, domain := range domains {
		lines, err := s.bind.Dump(s.t.Context(), record.Name(domain))
		check(s.t, err)
		all = append(all, lines...)
	}
	for _, r := range s.nsx.Records() {
		all = append(all, fmt.Sprintf("%s.%s %d %s %v", r.Name, nsxDomain, r.TTL, r.Type, r.Values))
	}
	return all
}

// installation is one cluster with one Zonesmith.
type installation struct {
	*site
	binary  rig.Binary
	cluster *sandbox.Cluster
	listen  rig.Addresses
}

func (s *site) install(binary rig.Binary) *installation {
	in := &installation{site: s, binary: binary, cluster: sandboxtest.Start(s.t)}
	check(s.t, binary.Install(s.t.Context(), in.cluster))
	return in
}

func (in *installation) installGatewayAPI() {
	prefix := sandboxtest.GatewayCRD(in.t)
	var crds [][]byte
	for _, resource := range []string{"gateways", "httproutes", "grpcroutes", "tlsroutes", "tcproutes", "udproutes"} {
		crds = append(crds, readFile(in.t, prefix+"_"+resource+".yaml"))
	}
	check(in.t, in.cluster.Apply(in.t.Context(), bytes.Join(crds, []byte("\n---\n"))))
}

func (in *installation) apply(files ...string) {
	for _, file := range files {
		check(in.t, rig.ApplyWithStatus(in.t.Context(), in.cluster, in.render(file)))
	}
}

// remove deletes the files' objects, the last one first.
func (in *installation) remove(files ...string) {
	for _, file := range files {
		objects, err := sandbox.Decode(in.render(file))
		check(in.t, err)
		for _, object := range slices.Backward(objects) {
			check(in.t, in.cluster.Client.Delete(in.t.Context(), object, client.GracePeriodSeconds(0)))
		}
	}
}

// start runs Zonesmith until the test ends. It reads each zone once a second.
func (in *installation) start(owner string) {
	var err error
	in.listen, err = rig.FreeAddresses()
	check(in.t, err)
	process, err := in.binary.Start(in.cluster.Kubeconfig, in.listen, "--owner-id="+owner, sources, "--resync=1s")
	check(in.t, err)
	in.t.Cleanup(func() {
		if err := process.Stop(); err != nil {
			in.t.Error(err)
		}
		if in.t.Failed() {
			in.t.Logf("the log of %s:\n%s", owner, process.Log())
		}
	})
	check(in.t, process.WaitUntilReady(in.t.Context()))
}

func (in *installation) list(kind string) []unstructured.Unstructured {
	var list unstructured.UnstructuredList
	list.SetAPIVersion("zonesmith.dev/v1alpha1")
	list.SetKind(kind + "List")
	check(in.t, in.cluster.Client.List(in.t.Context(), &list))
	return list.Items
}

func (in *installation) scrape() rig.Metrics {
	metrics, err := rig.Scrape(in.listen.Metrics)
	check(in.t, err)
	return metrics
}

// waitUntilPublished waits until the leader and "zonesmith status" both say that every name
// is published. It returns each name with its object, and each zone's count of them.
func (in *installation) waitUntilPublished() (names []string) {
	check(in.t, rig.Eventually(in.t.Context(), func() error {
		output, err := exec.CommandContext(in.t.Context(), string(in.binary),
			"status", "--all-namespaces", "--output=json", sources, "--kubeconfig="+in.cluster.Kubeconfig).Output()
		check(in.t, err)
		var status struct {
			Names []struct {
				Name, Outcome, Message string
				Object                 struct{ Kind, Namespace, Name string }
			}
		}
		check(in.t, json.Unmarshal(output, &status))
		names = nil
		for _, n := range status.Names {
			object := fmt.Sprintf("%s %s/%s", n.Object.Kind, n.Object.Namespace, n.Object.Name)
			// A Node has no status for a verdict. The leader's count, below, covers its names.
			if n.Outcome != "Published" && n.Object.Kind != "Node" {
				return fmt.Errorf("%s of %s is %s: %s", n.Name, object, n.Outcome, n.Message)
			}
			names = append(names, fmt.Sprintf("%s of %s", n.Name, object))
		}
		metrics := in.scrape()
		all, published := metrics.Sum("zonesmith_names"), metrics.Sum("zonesmith_names", `verdict="published"`)
		// The leader counts a name once for each view.
		if int(all) < len(names) || published != all {
			return fmt.Errorf("the objects ask for %d names; the leader knows %v, and has published %v", len(names), all, published)
		}
		for _, zone := range in.list("DNSZone") {
			count := metrics.Sum("zonesmith_names", fmt.Sprintf("zone=%q", zone.GetName()))
			names = append(names, fmt.Sprintf("# %s: %v in the leader's count", zone.GetName(), count))
		}
		return nil
	}))
	slices.Sort(names)
	return names
}

// waitForReads waits until every zone has been read three more times. What a zone's
// publisher would write after one read, it has written before the next.
func (in *installation) waitForReads() {
	zones, before := in.list("DNSZone"), in.scrape()
	check(in.t, rig.Eventually(in.t.Context(), func() error {
		now := in.scrape()
		for _, zone := range zones {
			labels := []string{`operation="read"`, fmt.Sprintf("zone=%q", zone.GetName())}
			if reads := now.Sum("zonesmith_backend_calls_total", labels...) - before.Sum("zonesmith_backend_calls_total", labels...); reads < 3 {
				return fmt.Errorf("the zone %s has been read %v times", zone.GetName(), reads)
			}
		}
		return nil
	}))
}

// transfer returns all that the built-in name server has in its default view, the serial included.
func (in *installation) transfer() (lines []string) {
	envelopes, err := new(dns.Transfer).In(new(dns.Msg).SetAxfr(builtinDomain+"."), in.listen.DNS.String())
	check(in.t, err)
	for envelope := range envelopes {
		check(in.t, envelope.Error)
		for _, rr := range envelope.RR {
			lines = append(lines, strings.ReplaceAll(rr.String(), "\t", " "))
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}
