package config

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/labels"
)

const one = "clouds:\n- name: aws\n  aws: {region: us-west-2}\n"

func TestMistakesAreNamedWithTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"":                   "no cloud is configured",
		one + "relable: yes": `line 4: unknown key "relable"; the keys here are clouds, mode,`,
		"clouds:\n- name: a\n  aws:\n    Region: x":                                  `line 4: unknown key "Region"; the keys here are region,`,
		"clouds:\n- name: a\n  aws: {<<: {zone: x}}":                                 `line 3: unknown key "zone"`,
		one + "  nodeSelector: {matchLabel: {a: b}}":                                 `line 4: unknown key "matchLabel"`,
		one + "  nodeSelector: {a b: c}":                                             "line 4: nodeSelector:",
		one + "refresh: 60":                                                          "line 4: expected a duration with its unit",
		one + "volumes: 1":                                                           "line 4: expected true or false",
		one + "volumes: true\nvolumes: false":                                        `line 5: mapping key "volumes" already defined`,
		one + "deleteNodes: true":                                                    "line 4: expected `key: value`, with the keys enabled,",
		one + "---\n" + one:                                                          "line 4: a second document",
		one + "  gce: {project: p}":                                                  `line 2: cloud "aws" needs the settings of exactly one`,
		one + "  ipFamilies: [v4]":                                                   `ipFamilies has "v4"`,
		one + "- {name: aws, gce: {project: p}}":                                     `two clouds are named "aws"`,
		one + "mode: labels":                                                         "give Full or LabelsOnly",
		one + "mode: LabelsOnly\ndeleteNodes: {enabled: true}":                       "deletes no Nodes",
		"clouds: [{name: a, aws: {region: us-west-2, loadBalancers: true}}]":         "loadBalancers needs clusterID",
		"clouds: [{name: a, aws: {region: us-west-2, backendSecurityGroup: nodes}}]": "give an ID such as sg-",
		"clouds: [{name: a, aws: &x {region: us-west-2, clusterID: c, loadBalancers: true}}, {name: b, aws: *x}]": `"b" is the second with loadBalancers`,
		"clouds: {name: a}":                                                   "line 1: expected a list",
		"clouds:\n\t- name: a":                                                "line 2 has a tab",
		"clouds: [{name: a, aws: {region: us-west-2a}}]":                      `line 1: region is "us-west-2a"`,
		"clouds: [{name: a, azure: {subscriptionID: s}}]":                     "resourceGroup is missing",
		"clouds: [{name: a, gce: {project: p, endpoint: 'https://u:pw@x/'}}]": "with no user or password",
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestFilesAreReadAsEditorsSaveThem(t *testing.T) {
	for _, text := range []string{
		one, "\ufeff" + strings.ReplaceAll(one, "\n", "\r\n"), "---\n" + one + "---\n", one + "deleteNodes:\n",
		`{"clouds": [{"name": "aws", "aws": {"region": "us-west-2"}}]}`,
	} {
		f, err := Parse([]byte(text))
		if err != nil || f.Clouds[0].AWS.Region != "us-west-2" || f.DeleteNodes != Defaults().DeleteNodes || f.Refresh != 5*time.Minute {
			t.Errorf("%q: got %+v and %v", text, f, err)
		}
	}
}

func TestSelectorsInBothForms(t *testing.T) {
	for _, selector := range []string{"{pool: 1}", "{matchLabels: {pool: '1'}}", "{matchExpressions: [{key: pool, operator: In, values: [1]}]}"} {
		f, err := Parse([]byte(one + "  nodeSelector: " + selector))
		if err != nil {
			t.Fatal(err)
		}
		if s := f.Clouds[0].NodeSelector; !s.Matches(labels.Set{"pool": "1"}) || s.Matches(labels.Set{"pool": "2"}) {
			t.Errorf("%s selects %s", selector, s)
		}
	}
}

func TestTheExampleReadsBackAsItIsWritten(t *testing.T) {
	f, err := Load("../../../examples/nodes/config.yaml")
	var first, second bytes.Buffer
	if err != nil || len(f.Clouds) != 6 || f.Write(&first) != nil {
		t.Fatalf("got %d clouds and %v", len(f.Clouds), err)
	}
	if f, err = Parse(first.Bytes()); err != nil || f.Write(&second) != nil || first.String() != second.String() {
		t.Errorf("error: %v; first:\n%s\nsecond:\n%s", err, &first, &second)
	}
}
