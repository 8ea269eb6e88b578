package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/miekg/dns"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/test/rig"
)

// messageWidth keeps an indented message within 100 columns.
const messageWidth = 86

func (d *demo) walk(ctx context.Context) error {
	d.say("\nThe namespace test1 may use example.com. Its Services httpbin (192.0.2.14) and")
	d.say("curl (192.0.2.15) have no names yet. A third, storefront, has one:")
	if err := d.show(ctx, step{service: "storefront", ready: configured, answers: []answer{held}}); err != nil {
		return err
	}
	for i, step := range scenario {
		d.say("\n%d. %s.", i+1, step.title)
		err := d.annotate(ctx, step)
		if err == nil {
			err = d.show(ctx, step)
		}
		if err != nil {
			return fmt.Errorf("step %d: %w", i+1, err)
		}
	}
	d.say("\nAll %d steps went as expected.", len(scenario))
	return nil
}

func (d *demo) annotate(ctx context.Context, step step) error {
	if step.prepare != nil {
		return step.prepare(d, ctx)
	}
	value, shown := &step.hostnames, step.hostnames
	if step.hostnames == "" {
		value, shown = nil, "(removed)"
	}
	d.say("   %-10s %s: %s", step.service, hostnameKey, shown)
	return rig.SetMetadata(ctx, d.cluster.Client, service(step.service), "annotations", map[string]*string{hostnameKey: value})
}

// show waits for the step's outcome, and prints it as it was read.
func (d *demo) show(ctx context.Context, step step) error {
	ready, err := d.awaitCondition(ctx, step)
	if err != nil {
		return err
	}
	if ready == nil {
		d.say("   condition  none")
	} else {
		d.say("   condition  %s=%s %s", ready.Type, ready.Status, ready.Reason)
		for _, line := range wrap(ready.Message, messageWidth) {
			d.say("              %s", line)
		}
	}
	for _, want := range step.answers {
		question := rig.Question{Server: d.addresses.DNS, Name: want.name, Type: dns.TypeA}
		var got rig.Answer
		err := rig.Eventually(ctx, func() (err error) {
			got, err = question.Expect(ctx, want.value)
			return err
		})
		if err != nil {
			return err
		}
		d.say("   DNS        %s -> %s", want.name, got)
	}
	return nil
}

func (d *demo) awaitCondition(ctx context.Context, step step) (got *metav1.Condition, err error) {
	err = rig.Eventually(ctx, func() (err error) {
		object := service(step.service)
		if err := d.cluster.Client.Get(ctx, client.ObjectKeyFromObject(object), object); err != nil {
			return err
		}
		if step.ready != nil {
			got, err = step.ready.Check(object)
			return err
		}
		if got, _ = (rig.Condition{Type: "Ready"}).Check(object); got != nil {
			return errors.New("the Ready condition is still there")
		}
		return nil
	})
	return got, err
}

func service(name string) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "v1",
		"kind":       "Service",
		"metadata":   map[string]any{"namespace": namespace, "name": name},
	}}
}

func wrap(text string, width int) []string {
	var lines []string
	for word := range strings.FieldsSeq(text) {
		if last := len(lines) - 1; last >= 0 && len(lines[last])+1+len(word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}
