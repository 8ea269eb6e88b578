package exposure_test

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
)

// One exposure that does not decode would fail the list of everyone's.
func testHugeNumbers(w world) {
	for spec, valid := range map[string]bool{
		`ports: [{port: 80, targetPort: 65535}, {port: 81, targetPort: web}]`: true,

		`ports: [{port: 80, targetPort: 8080808080}]`:                false,
		`ports: [{port: 80, targetPort: -8080808080}]`:               false,
		`ports: [{port: 90000}]`:                                     false,
		`ports: [{port: 80, nodePort: 90000}]`:                       false,
		`healthCheckNodePort: 90000`:                                 false,
		`sessionAffinityConfig: {clientIP: {timeoutSeconds: 90000}}`: false,
	} {
		var e unstructured.Unstructured
		w.must(yaml.Unmarshal(fmt.Appendf(nil, `{apiVersion: zonesmith.dev/v1alpha1, kind: ServiceExposure,
          metadata: {namespace: default, name: db}, spec: {template: {spec: {%s}}}}`, spec), &e))
		if err := w.Create(w.Context(), &e, client.DryRunAll); valid && err != nil || !valid && !apierrors.IsInvalid(err) {
			w.Errorf("%s: got %v, want valid=%t", spec, err, valid)
		}
	}
}

func (w world) awaitSynced(namespace, reason string) {
	w.Helper()
	w.eventually(func() error {
		_, err := w.synced(namespace, reason)
		return err
	})
}

func testBlockedReplacement(w world) {
	w.start(w.cluster.Config)
	w.expose("blocked")
	w.awaitSynced("blocked", v1alpha1.ReasonServiceSynced)
	w.must(w.cluster.Apply(w.Context(), []byte(`
apiVersion: v1
kind: Service
metadata: {namespace: blocked, name: db-0}
spec: {ports: [{port: 80}]}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {namespace: blocked, name: db}
spec:
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec: {containers: [{name: db, image: db}]}
`)))
	w.expose("blocked", `perPod: true`)
	w.awaitSynced("blocked", v1alpha1.ReasonServiceNotOwned)
	svc := &corev1.Service{}
	w.must(w.Get(w.Context(), client.ObjectKey{Namespace: "blocked", Name: "db"}, svc))

	svc.Name = "db-0"
	w.must(w.Delete(w.Context(), svc))
	w.awaitSynced("blocked", v1alpha1.ReasonServiceSynced)
	if err := w.Get(w.Context(), client.ObjectKey{Namespace: "blocked", Name: "db"}, svc); !apierrors.IsNotFound(err) {
		w.Errorf("looking for the replaced Service gives %v", err)
	}
}

func testEvents(w world) {
	stop := w.start(w.cluster.Config)
	var want []string
	step := func(layer, event string) {
		w.expose("events", layer)
		want = append(want, event)
		w.eventually(func() error {
			var list corev1.EventList
			w.must(w.List(w.Context(), &list, client.InNamespace("events"), client.MatchingFields{"involvedObject.kind": "ServiceExposure"}))
			var got []string
			for _, e := range list.Items {
				// A slow machine also hears of work under way.
				if cause := v1alpha1.Cause(e.Reason); cause != v1alpha1.CauseWriting && cause != v1alpha1.CauseSyncing {
					got = append(got, e.Type+" "+e.Reason)
				}
			}
			if !slices.Equal(got, want) {
				return fmt.Errorf("the Events are %q, want %q", got, want)
			}
			return nil
		})
	}
	step(``, "Normal ServiceSynced")
	step(`serviceRef: {name: missing}`, "Warning ServiceRefNotFound")
	stop()
	w.start(w.cluster.Config)
	step(`domainName: events.example.com`, "Normal Published")
}
