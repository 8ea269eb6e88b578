package expose_test

import (
	"errors"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/expose"
	"github.com/zonesmith/zonesmith/test/rig"
)

// onlyIPv4 overrules the family of Services that select "overruled".
const onlyIPv4 = `
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicy
metadata: {name: only-ipv4}
spec:
  reinvocationPolicy: Never
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [services]}]
  matchConditions:
  - {name: chosen, expression: "has(object.spec.selector) && 'overruled' in object.spec.selector"}
  mutations:
  - patchType: JSONPatch
    jsonPatch: {expression: '[JSONPatch{op: "add", path: "/spec/ipFamilies", value: ["IPv4"]}]'}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicyBinding
metadata: {name: only-ipv4}
spec: {policyName: only-ipv4}
`

func TestNoRecreationIfAdmissionOverrulesTheFamily(t *testing.T) {
	const overruled, ipv6 = `spec: {selector: {overruled: "yes"}}`, `spec: {ipFamilies: [IPv6]}`
	o := newOperator(t)
	o.must(cluster.Apply(t.Context(), []byte(onlyIPv4)))
	o.must(rig.Eventually(t.Context(), func() error {
		probe := o.build(overruled, ipv6)
		if err := cluster.Client.Create(t.Context(), probe, client.DryRunAll); err != nil || probe.Spec.IPFamilies[0] == "IPv4" {
			return err
		}
		return errors.New("the policy is not in force")
	}))

	o.Recreate = true
	before := o.sync(overruled)
	_, err := o.try(overruled, ipv6)
	if _, ok := errors.AsType[*expose.ImmutableError](err); !ok {
		t.Errorf("got %v, want an ImmutableError", err)
	}
	expectEqual(t, "UID", before.UID, o.get().UID)
}

// Only a headless Service can do without ports, so the old one cannot take the rest.
func TestRecreationWhenTheRestNeedsItToo(t *testing.T) {
	const portless = `spec: {clusterIP: None, ports: []}`
	o := newOperator(t)
	o.Recreate = true
	o.sync()
	o.sync(portless)
	o.expectFresh(portless)
}
