package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/cli/plan"
	"github.com/zonesmith/zonesmith/internal/core/source"
)

// The controller writes its source flags to each DNSAccess, which even a tenant may read, and the
// commands read them there. This file has both sides.

// publishedFlags returns what `run` puts in the DNSAccess of a namespace. Watched is its --namespace.
func publishedFlags(run *pflag.FlagSet, systemNamespace string, watched []string) func(namespace string) []string {
	var all, forTenants []string
	sourceFlagSet(new([]string), new(source.Options)).VisitAll(func(known *pflag.Flag) {
		// The controller's resolver is seldom one that a user's machine can reach.
		if flag := run.Lookup(known.Name); flag.Changed && flag.Name != "resolver" {
			text := "--" + flag.Name + "=" + flagValue(flag)
			// The list of watched namespaces would tell each tenant the others' names.
			if all = append(all, text); flag.Name != "namespace" {
				forTenants = append(forTenants, text)
			}
		}
	})
	return func(namespace string) []string {
		switch {
		case namespace == systemNamespace:
			return slices.Clone(all)
		case len(watched) > 0 && !slices.Contains(watched, namespace):
			// Any list that lacks the namespace keeps its objects from being shown as published. It
			// must be said with this flag, since the commands of an older release refuse one that they do not know.
			return append(slices.Clone(forTenants), "--namespace="+systemNamespace)
		}
		return slices.Clone(forTenants)
	}
}

func sourceFlagSet(sources *[]string, options *source.Options) *pflag.FlagSet {
	f := pflag.NewFlagSet("sources", pflag.ContinueOnError)
	registerSourceFlags(f, sources, options)
	return f
}

// flagValue returns a text that sets a flag to the value that it has.
func flagValue(flag *pflag.Flag) string {
	if list, ok := flag.Value.(pflag.SliceValue); ok {
		return strings.Join(list.GetSlice(), ",")
	}
	return flag.Value.String()
}

// settingsInCluster is findSettings for a command that has yet to connect.
func (o *clusterFlags) settingsInCluster(cmd *cobra.Command, namespace string) (plan.Settings, error) {
	if settings, err := o.settings(); err != nil {
		return settings, err
	}
	conn, err := o.connect(cmd)
	if err != nil {
		return plan.Settings{}, err
	}
	return o.findSettings(cmd.Context(), conn.Client, namespace)
}

// findSettings returns the settings of the running controller, but for the flags that were given.
// A user who may not read the system namespace gets them from the namespace, or the context's.
func (o *clusterFlags) findSettings(ctx context.Context, c client.Client, namespace string) (plan.Settings, error) {
	if !o.findFlags {
		return o.settings()
	}
	for _, from := range []string{o.systemNamespace, cmp.Or(namespace, o.cluster.Namespace())} {
		var access v1alpha1.DNSAccess
		switch err := c.Get(ctx, client.ObjectKey{Namespace: from, Name: v1alpha1.DNSAccessName}, &access); {
		case err == nil:
			return o.settingsWith(access.Status.SourceFlags)
		case !apierrors.IsForbidden(err) && !apierrors.IsNotFound(err) && !meta.IsNoMatchError(err):
			// The listing that follows may well succeed, and would be judged by the wrong flags.
			return plan.Settings{}, fmt.Errorf("cannot read the DNSAccess of %s; check that the cluster is up, or name another with --kubeconfig: %w", from, err)
		}
	}
	return o.settings()
}

// settingsWith lays the flags that were given over those of the controller.
func (o *clusterFlags) settingsWith(published []string) (plan.Settings, error) {
	merged := clusterFlags{ownerID: o.ownerID}
	flags := sourceFlagSet(&merged.sources, &merged.options)
	values := map[string]string{}
	for _, text := range published {
		if name, value, _ := strings.Cut(strings.TrimPrefix(text, "--"), "="); name != "resolver" {
			values[name] = value
		}
	}
	var err error
	flags.VisitAll(func(flag *pflag.Flag) {
		if given := o.run.Lookup(flag.Name); given.Changed {
			values[flag.Name] = flagValue(given)
		}
		if value, set := values[flag.Name]; set {
			err = cmp.Or(err, flags.Set(flag.Name, value))
			delete(values, flag.Name)
		}
	})
	if err == nil && len(values) > 0 {
		err = fmt.Errorf("there is no flag --%.100s", slices.Min(slices.Collect(maps.Keys(values))))
	}
	settings, sourcesErr := merged.settings()
	if _, ownErr := o.settings(); ownErr != nil {
		return settings, ownErr
	}
	if err = cmp.Or(err, sourcesErr); err != nil {
		return settings, fmt.Errorf("cannot use the controller's flags; use its version of this command, or give the flags yourself with --find-flags=false: %w", err)
	}
	return settings, nil
}
