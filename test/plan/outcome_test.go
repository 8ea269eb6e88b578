package plan

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/record"
)

// outcome is the state of one world, as plan foretells it or as it is found.
type outcome struct {
	// facts has a line for each record in the backend, with its holder; for each deletion that
	// the brake holds; and for each name that an object asks for and does not have.
	facts []string
	// token would release the braked deletions.
	token string
}

// anyMessage ends a foretold fact whose message plan has not given.
const anyMessage = "(any message)"

// difference returns the facts that only one side has, or "" if there are none.
func difference(foretold, found *outcome) string {
	var text strings.Builder
	onlyFound := slices.Clone(found.facts)
	for _, fact := range foretold.facts {
		start, open := strings.CutSuffix(fact, anyMessage)
		matches := func(other string) bool { return other == fact || open && strings.HasPrefix(other, start) }
		if i := slices.IndexFunc(onlyFound, matches); i >= 0 {
			onlyFound = slices.Delete(onlyFound, i, i+1)
		} else {
			fmt.Fprintln(&text, "only plan:  ", fact)
		}
	}
	for _, fact := range onlyFound {
		fmt.Fprintln(&text, "only leader:", fact)
	}
	return text.String()
}

// outcomes are by the world's name.
type outcomes map[string]*outcome

// of returns the outcome of the world that a zone or a namespace belongs to.
func (all outcomes) of(zoneOrNamespace string) *outcome {
	name, _, _ := strings.Cut(zoneOrNamespace, "-")
	if all[name] == nil {
		all[name] = &outcome{}
	}
	return all[name]
}

func brakedLine(name string) string { return "the deletion of " + name + " is braked" }

func recordLine(name string, ttl any, recordType, value, holder string) string {
	return fmt.Sprintf("%s %v %s %s held by %q", name, ttl, recordType, strings.TrimSuffix(value, "."), strings.ToLower(holder))
}

// verdict is what became of one name of one object.
type verdict struct{ v1alpha1.UnpublishedName }

// timestamp finds the end of a reservation, which counts from when plan or the leader started.
var timestamp = regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:]+Z`)

func (v verdict) String() string {
	message := timestamp.ReplaceAllString(v.Message, "TIME")
	return fmt.Sprintf("%s of %s %s/%s: %s %s: %s", v.Name, v.Object.Kind, v.Object.Namespace, v.Object.Name, v.Outcome, v.Cause, message)
}

// report is the output of "zonesmith plan -o json".
type report struct {
	Names   []verdict
	Changes []struct {
		Zone, Name string
		Old, New   []recordSet
		Braked     bool
	}
}

type recordSet struct {
	Type, Holder string
	TTL          int
	Values       []string
}

func recordLines(name string, sets []recordSet) (lines []string) {
	for _, set := range sets {
		for _, value := range set.Values {
			lines = append(lines, recordLine(name, set.TTL, set.Type, value, set.Holder))
		}
	}
	return lines
}

// plan runs "zonesmith plan --live", with the manifests as -f if there are any.
func (c *cluster) plan(manifests string, flags ...string) report {
	cmd := exec.CommandContext(c.t.Context(), string(c.binary), "plan", "--live", "--output=json", "--owner-id="+ownerID, "--kubeconfig="+c.Kubeconfig)
	if cmd.Args = append(cmd.Args, flags...); manifests != "" {
		cmd.Args, cmd.Stdin = append(cmd.Args, "--filename=-"), strings.NewReader(manifests)
	}
	var complaint bytes.Buffer
	cmd.Stderr = &complaint
	output, err := cmd.Output()
	// Status 1 says only that a name is refused.
	if exit, exited := errors.AsType[*exec.ExitError](err); err != nil && (!exited || exit.ExitCode() != 1) {
		c.t.Fatalf("zonesmith plan: %v: %s", err, &complaint)
	}
	var r report
	c.check(json.Unmarshal(output, &r))
	return r
}

// foretell returns the outcomes that a report leads to, from what the backends hold now.
func (c *cluster) foretell(r report) outcomes {
	all := outcomes{}
	c.readRecords(all)
	for _, change := range r.Changes {
		o := all.of(change.Zone)
		if change.Braked {
			o.facts = append(o.facts, brakedLine(change.Name))
			continue
		}
		for _, line := range recordLines(change.Name, change.Old) {
			i := slices.Index(o.facts, line)
			if i < 0 {
				c.t.Fatalf("plan would remove a record that is not there: %s\nThe zone has:\n%s", line, strings.Join(o.facts, "\n"))
			}
			o.facts = slices.Delete(o.facts, i, i+1)
		}
		o.facts = append(o.facts, recordLines(change.Name, change.New)...)
	}
	for _, v := range r.Names {
		if o := all.of(v.Object.Namespace); v.Outcome != v1alpha1.Published {
			o.facts = append(o.facts, v.String())
		}
	}
	return all
}

// observe reads the outcomes from the backends and from the statuses that the leader writes.
// It uses none of the commands, which share code with plan.
func (c *cluster) observe() outcomes {
	all := outcomes{}
	c.readRecords(all)
	for _, zone := range list[v1alpha1.DNSZone](c, "DNSZone") {
		if o, braked := all.of(zone.Name), zone.Status.BrakedDeletions; braked != nil {
			o.token = braked.Token
			for _, name := range braked.Names {
				o.facts = append(o.facts, brakedLine(name))
			}
		}
	}
	for _, access := range list[v1alpha1.DNSAccess](c, "DNSAccess") {
		for _, name := range access.Status.Unpublished {
			name.Object.Namespace = access.Namespace
			o := all.of(access.Namespace)
			o.facts = append(o.facts, verdict{name}.String())
		}
	}
	return all
}

var markerLine = regexp.MustCompile(`^_zs-(\w+)\.(\S+) \d+ TXT ".*resource=(\w+)/([^,"]+)`)

func (c *cluster) readRecords(all outcomes) {
	for _, w := range c.worlds {
		o := all.of(w.name)
		if w.bind == "" {
			continue
		}
		lines, err := c.bind.Dump(c.t.Context(), record.Name(w.domain))
		c.check(err)
		holders := map[[2]string]string{}
		for _, line := range lines {
			if m := markerLine.FindStringSubmatch(line); m != nil {
				name, recordType := strings.Replace(m[2], "_wildcard", "*", 1), strings.ToUpper(m[1])
				holders[[2]string{name, recordType}] = m[3] + " " + m[4]
			}
		}
		for _, line := range lines {
			if parts := strings.SplitN(line, " ", 4); !strings.HasPrefix(line, "_zs-") {
				name, ttl, recordType, value := parts[0], parts[1], parts[2], parts[3]
				o.facts = append(o.facts, recordLine(name, ttl, recordType, value, holders[[2]string{name, recordType}]))
			}
		}
	}
	for _, stored := range list[v1alpha1.DNSRecord](c, "DNSRecord") {
		o, spec := all.of(strings.TrimSuffix(stored.Spec.Domain, ".example")), stored.Spec
		for _, set := range spec.Sets {
			ref := cmp.Or(set.Holder, spec.Holder)
			holder := objectKey{ref.Kind, ref.Namespace, ref.Name}
			for _, target := range set.Targets {
				o.facts = append(o.facts, recordLine(spec.Name, set.TTL, string(set.Type), target.Value, holder.String()))
			}
		}
	}
}

func list[T any](c *cluster, kind string) []T {
	var objects unstructured.UnstructuredList
	objects.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind(kind + "List"))
	c.check(c.Client.List(c.t.Context(), &objects))
	typed := make([]T, len(objects.Items))
	for i, item := range objects.Items {
		c.check(runtime.DefaultUnstructuredConverter.FromUnstructured(item.Object, &typed[i]))
	}
	return typed
}
