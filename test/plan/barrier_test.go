package plan

import (
	"fmt"

	"github.com/zonesmith/zonesmith/internal/testkit/sandbox"
	"github.com/zonesmith/zonesmith/test/rig"
)

// barrierManifests has one object of each kind that the worlds edit, and three names among them.
const barrierManifests = `
apiVersion: zonesmith.dev/v1alpha1
kind: DNSZone
metadata: {name: barrier}
spec: {domain: barrier.example, allow: [{namespaceSelector: {matchLabels: {barrier: %[1]q}}}]}
---
apiVersion: v1
kind: Service
metadata: {name: barrier, namespace: barrier, annotations: {zonesmith.dev/hostname: service.barrier.example}}
spec: {type: ExternalName, externalName: lb.example.net}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: barrier, namespace: barrier, annotations: {zonesmith.dev/target: 192.0.2.1}}
spec: {rules: [{host: ingress.barrier.example}]}
---
apiVersion: zonesmith.dev/v1alpha1
kind: DNSName
metadata: {name: barrier, namespace: barrier}
spec: {hostnames: [dnsname.barrier.example], records: [{type: A, values: [192.0.2.1]}]}
`

// waitUntilEditsAreSeen returns once the leader has taken in all edits so far. Without it, a plan
// that foretells no change would be right merely because the leader is slow. A watch keeps the
// order within a kind, so this makes one more edit of each kind, and waits for their joint effect.
func (c *cluster) waitUntilEditsAreSeen() {
	c.barriers++
	label := fmt.Sprint(c.barriers)
	c.check(c.Apply(c.t.Context(), fmt.Appendf(nil, "apiVersion: v1\nkind: Namespace\nmetadata: {name: barrier, labels: {barrier: %q}}", label)))
	manifests := fmt.Appendf(nil, barrierManifests, label)
	c.check(c.Apply(c.t.Context(), manifests))
	c.waitForBarrierNames(3)

	objects, err := sandbox.Decode(manifests)
	c.check(err)
	for _, object := range objects[1:] { // The zone stays.
		c.check(c.Client.Delete(c.t.Context(), object))
	}
	c.waitForBarrierNames(0)
}

func (c *cluster) waitForBarrierNames(want float64) {
	c.check(rig.Eventually(c.t.Context(), func() error {
		metrics, err := rig.Scrape(c.listen.Metrics)
		if got := metrics.Sum("zonesmith_zone_owned_names", `zone="barrier"`); err == nil && got != want {
			return fmt.Errorf("the zone barrier has %v names, want %v", got, want)
		}
		return err
	}))
}
