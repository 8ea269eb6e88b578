package main

import (
	"context"
	"errors"
	"regexp"
	"slices"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/test/rig"
)

const (
	namespace   = "test1"
	hostnameKey = "nsx.vmware.com/hostname"
)

// step is one edit of a Service's annotation, and what must come of it.
type step struct {
	title   string
	service string
	// hostnames is the annotation's new value; empty removes the annotation.
	hostnames string
	// prepare, if set, is done in place of that edit.
	prepare func(*demo, context.Context) error
	// ready is the Service's condition afterwards; nil means that it has none.
	ready   *rig.Condition
	answers []answer
}

type answer struct{ name, value string }

var configured = &rig.Condition{Type: "Ready", Status: "True", Reason: "DNSRecordConfigured"}

func failed(message string) *rig.Condition {
	return &rig.Condition{Type: "Ready", Status: "False", Reason: "DNSRecordFailed", Message: regexp.MustCompile(regexp.QuoteMeta(message))}
}

// held is the name that examples/quickstart gives to the Service storefront.
var held = answer{"httpbin.example.com", "192.0.2.13"}

var scenario = []step{{
	title:   "Annotate a Service, and its name answers",
	service: "httpbin", hostnames: "my-svc.example.com",
	ready:   configured,
	answers: []answer{{"my-svc.example.com", "192.0.2.14"}},
}, {
	title:   "A name outside the allowed domains is refused",
	service: "httpbin", hostnames: "my-svc.example1.com",
	ready:   failed(`hostname "my-svc.example1.com" does not match any allowed DNS domain in the namespace`),
	answers: []answer{{"my-svc.example1.com", "REFUSED"}},
}, {
	title:   "Correct the name, and it is back",
	service: "httpbin", hostnames: "my-svc.example.com",
	ready:   configured,
	answers: []answer{{"my-svc.example.com", "192.0.2.14"}},
}, {
	title:   "Remove the annotation, and the name and the condition go",
	service: "httpbin",
	answers: []answer{{"my-svc.example.com", "NXDOMAIN"}},
}, {
	title:   "A name that another Service holds stays with its holder",
	service: "httpbin", hostnames: held.name,
	ready:   failed("FQDN httpbin.example.com is configured with different values in DNS zone"),
	answers: []answer{held},
}, {
	title:   "A list of names is admitted all or nothing",
	service: "httpbin", hostnames: "my-svc.example.com,public-svc.example1.com",
	ready:   failed(`hostname "public-svc.example1.com" does not match`),
	answers: []answer{{"my-svc.example.com", "NXDOMAIN"}, {"public-svc.example1.com", "REFUSED"}},
}, {
	title:   "The refused list reserved nothing, so another Service can have the name",
	service: "curl", hostnames: "my-svc.example.com",
	ready:   configured,
	answers: []answer{{"my-svc.example.com", "192.0.2.15"}},
}, {
	title:   "A mistyped second name does not take the first one down",
	service: "curl", hostnames: "my-svc.example.com,api.example.con",
	ready:   failed(`hostname "api.example.con" does not match`),
	answers: []answer{{"my-svc.example.com", "192.0.2.15"}},
}, {
	title:   "Make httpbin a standby for storefront, and it waits",
	service: "httpbin", prepare: (*demo).addStandby,
	ready:   configured,
	answers: []answer{held},
}, {
	title:   "The last Pod of storefront fails, and the standby answers",
	service: "storefront", prepare: (*demo).failActive,
	ready:   configured,
	answers: []answer{{held.name, "192.0.2.14"}},
}}

func (d *demo) addStandby(ctx context.Context) error {
	set := func(name string, pairs ...string) error {
		annotations := map[string]*string{}
		for pair := range slices.Chunk(pairs, 2) {
			d.say("   %-10s %s: %s", name, pair[0], pair[1])
			annotations[pair[0]] = &pair[1]
		}
		return rig.SetMetadata(ctx, d.cluster.Client, service(name), "annotations", annotations)
	}
	return errors.Join(
		rig.SetEndpoint(ctx, d.cluster.Client, namespace, "storefront", true),
		set("storefront", v1alpha1.AnnotationShared, "true", v1alpha1.AnnotationHealth, "endpoints"),
		set("httpbin", hostnameKey, held.name, v1alpha1.AnnotationShared, "true", v1alpha1.AnnotationPriority, "1"),
	)
}

func (d *demo) failActive(ctx context.Context) error {
	d.say("   %-10s has no ready endpoint", "storefront")
	return rig.SetEndpoint(ctx, d.cluster.Client, namespace, "storefront", false)
}
