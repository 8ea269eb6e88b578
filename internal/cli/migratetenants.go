package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	authorizationv1 "k8s.io/api/authorization/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/internal/cli/migrate"
	"github.com/zonesmith/zonesmith/internal/core/source"
)

// Any tenant can create a Deployment that looks like ExternalDNS. Its translation would put the tenant's
// sidecars and variables in Zonesmith's Pod, and --live would take the admin's credentials to its endpoints.

// refuseTenants fails if Deployments are in several namespaces, and one of them has neither been named
// with its namespace nor been given rights in the whole cluster, which only an admin can do.
func (o *migrateFlags) refuseTenants(cmd *cobra.Command, installations []migrate.Installation, names []string) error {
	if !slices.ContainsFunc(installations, func(in migrate.Installation) bool { return in.Namespace != installations[0].Namespace }) {
		return nil
	}
	conn, err := o.connect(cmd)
	if err != nil {
		return err
	}
	var all, doubtful []string
	for _, in := range installations {
		named := slices.ContainsFunc(names, func(text string) bool {
			namespace, name := parseDeployment(text)
			return namespace == in.Namespace && name == in.Name
		})
		if all = append(all, in.Title()); !named && !readsWholeCluster(cmd.Context(), conn.Client, in) {
			doubtful = append(doubtful, in.Title())
		}
	}
	if len(doubtful) == 0 {
		return nil
	}
	return fmt.Errorf("several namespaces run ExternalDNS, and %.500s may be a tenant's, since no rights in the whole cluster could be found for it; "+
		"give one namespace with -n, or as arguments those that you trust of: %.1000s", strings.Join(doubtful, " and "), strings.Join(all, " "))
}

// readsWholeCluster reports whether an installation's own service account may list one of ExternalDNS's sources
// in all namespaces. The rights of its groups do not count. It is false if the API server does not say.
func readsWholeCluster(ctx context.Context, c client.Client, in migrate.Installation) bool {
	user := fmt.Sprintf("system:serviceaccount:%s:%s", in.Namespace, cmp.Or(in.Pod.Spec.ServiceAccountName, "default"))
	for _, kind := range source.Kinds() {
		if kind.ExternalDNSFlag == "" {
			continue
		}
		review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
			User: user, ResourceAttributes: &authorizationv1.ResourceAttributes{Verb: "list", Group: kind.Group, Resource: kind.Resource},
		}}
		if err := c.Create(ctx, review); err != nil || review.Status.Allowed {
			return err == nil
		}
	}
	return false
}
