package nodes

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"

	"github.com/zonesmith/zonesmith/internal/kube"
	"github.com/zonesmith/zonesmith/internal/kube/process"
	"github.com/zonesmith/zonesmith/internal/nodes/cloud"
	"github.com/zonesmith/zonesmith/internal/nodes/config"
)

// forecast is what a run would do to one Node.
type forecast struct {
	changes []string
	warning notice
	// leftAlone means that the Node is in no cloud, and unknown that its instance was not found.
	leftAlone, unknown bool
}

// Preview prints what Run would change on each Node, and only reads. It fails if some Node's
// instance was not found, since "no change" would then be a guess.
func Preview(ctx context.Context, cluster *rest.Config, options Options, out io.Writer) error {
	reader, err := kube.NewClient(cluster, component, true)
	if err != nil {
		return err
	}
	var list corev1.NodeList
	if err := reader.List(ctx, &list); err != nil {
		return fmt.Errorf("cannot list the Nodes of %s; check that the cluster is up, and this account's permissions: %w", cluster.Host, err)
	}
	return printForecasts(out, forecasts(ctx, options, list.Items))
}

// forecasts routes, looks up and plans as the reconciler does. The result is by Node name.
func forecasts(ctx context.Context, options Options, all []corev1.Node) map[string]forecast {
	var finders []*finder
	for i, c := range options.Config.Clouds {
		// A failed look-up is printed with each of its Nodes, so it is not logged too.
		finders = append(finders, &finder{config: c, cloud: options.Clouds[i], log: slog.New(slog.DiscardHandler)})
	}
	result, members := map[string]forecast{}, map[*finder][]*corev1.Node{}
	for i := range all {
		node := &all[i]
		f, warning := route(node, finders)
		if f != nil && node.DeletionTimestamp == nil {
			members[f] = append(members[f], node)
			continue
		}
		if f == nil && node.Spec.ProviderID != "" && !isUnmanaged(node) {
			// A run says nothing of an initialized Node of another cloud. Before a take-over,
			// such a Node more likely shows a mistyped region.
			warning = cmp.Or(warning, foreignIDWarning(node))
		}
		result[node.Name] = forecast{warning: warning, leftAlone: true}
	}
	for f, nodes := range members {
		for chunk := range slices.Chunk(nodes, maxBatch) {
			batch := make([]request, len(chunk))
			for i, node := range chunk {
				batch[i].Query = queryOf(node)
			}
			for i, instance := range f.lookUp(ctx, batch) {
				result[chunk[i].Name] = forecastOf(options.Config, f.config, chunk[i], instance)
			}
		}
	}
	return result
}

func forecastOf(file config.File, in config.Cloud, node *corev1.Node, instance cloud.Instance) forecast {
	wanted, warning := plan(file, in, node, instance)
	f := forecast{changes: differences(node, wanted), warning: warning}
	f.unknown = warning.reason == reasonNotFound || warning.reason == reasonLookupFailed
	if warning.reason == reasonGone && file.DeleteNodes.Enabled && !isReady(node) {
		f.changes = append(f.changes, "- the Node itself, once the conditions of deleteNodes are met")
	}
	return f
}

// differences leaves out annotationCloud: every Node that is found gets it, and only we read it.
func differences(before, after *corev1.Node) (lines []string) {
	compare := func(what, old, now string) {
		if old != now && old != "" {
			lines = append(lines, "- "+what+old)
		}
		if old != now && now != "" {
			lines = append(lines, "+ "+what+now)
		}
	}
	compare("providerID ", before.Spec.ProviderID, after.Spec.ProviderID)
	compare("addresses ", spellAddresses(before), spellAddresses(after))
	for _, key := range slices.Sorted(maps.Keys(after.Labels)) {
		compare("label "+key+"=", before.Labels[key], after.Labels[key])
	}
	for _, key := range []string{taintUninitialized, taintShutdown} {
		switch had, has := hasTaint(before, key), hasTaint(after, key); {
		case had && !has:
			lines = append(lines, "- taint "+key)
		case has && !had:
			lines = append(lines, "+ taint "+key)
		}
	}
	return lines
}

func spellAddresses(node *corev1.Node) string {
	var words []string
	for _, a := range node.Status.Addresses {
		words = append(words, string(a.Type)+"="+a.Address)
	}
	return strings.Join(words, " ")
}

func printForecasts(out io.Writer, byNode map[string]forecast) error {
	var text strings.Builder
	var changed, unchanged, leftAlone, unknown int
	for _, name := range slices.Sorted(maps.Keys(byNode)) {
		f := byNode[name]
		switch {
		case f.leftAlone:
			leftAlone++
		case f.unknown:
			unknown++
		case len(f.changes) > 0:
			changed++
		default:
			unchanged++
		}
		lines := f.changes
		if f.warning.reason != "" {
			lines = append(lines, fmt.Sprintf("! %s: %s", f.warning.reason, f.warning.message))
		}
		if len(lines) > 0 {
			text.WriteString(name + "\n")
		}
		for _, line := range lines {
			text.WriteString("  " + process.Printable(line) + "\n")
		}
	}
	_, err := fmt.Fprintf(out, "%sNodes: %d to change, %d unchanged, %d left alone, %d not found.\n", &text, changed, unchanged, leftAlone, unknown)
	if err == nil && unknown > 0 {
		return fmt.Errorf("the preview is incomplete: no instance was found for %d of the Nodes; the warnings above say why", unknown)
	}
	return err
}
