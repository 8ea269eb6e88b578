package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/internal/cli/manifest"
	"github.com/zonesmith/zonesmith/internal/cli/migrate"
)

// fleet is the ExternalDNSes that are to be translated, and the objects that they may refer to.
type fleet struct {
	installations []migrate.Installation
	files         []manifest.Object
	// cluster is nil if none is asked.
	cluster migrate.Lookup
}

// lookup tries the cluster, and then the files.
func (f *fleet) lookup(namespace, name string, into metav1.Object) bool {
	if f.cluster != nil && f.cluster(namespace, name, into) {
		return true
	}
	for _, obj := range f.files {
		var head metav1.PartialObjectMetadata
		if obj.Kind != reflect.TypeOf(into).Elem().Name() || json.Unmarshal(obj.JSON, &head) != nil ||
			head.Name != name || head.Namespace != namespace && head.Namespace != "" && namespace != "" {
			continue
		}
		if len(obj.Fill(into)) > 0 {
			return false // It may be encrypted, as by SOPS.
		}
		if secret, isSecret := into.(*corev1.Secret); isSecret && len(secret.StringData) > 0 {
			data := map[string][]byte{}
			maps.Copy(data, secret.Data)
			for key, text := range secret.StringData {
				data[key] = []byte(text)
			}
			secret.Data = data
		}
		return true
	}
	return false
}

// clusterLookup reads Secrets only for --live.
func (o *migrateFlags) clusterLookup(cmd *cobra.Command, conn *connection) migrate.Lookup {
	return func(namespace, name string, into metav1.Object) bool {
		_, isSecret := into.(*corev1.Secret)
		key := client.ObjectKey{Namespace: cmp.Or(namespace, o.namespace, o.cluster.Namespace()), Name: name}
		return (o.live || !isSecret) && conn.Client.Get(cmd.Context(), key, into.(client.Object)) == nil
	}
}

// findFleet returns the ExternalDNSes of the files, or else of the cluster. Names, if any, choose among them.
func (o *migrateFlags) findFleet(cmd *cobra.Command, names []string) (found *fleet, err error) {
	if len(o.paths) > 0 {
		found, err = o.readFleet(cmd)
	} else {
		found, err = o.listFleet(cmd)
	}
	if err != nil {
		return nil, err
	}
	all := slices.DeleteFunc(found.installations, func(in migrate.Installation) bool {
		return o.namespace != "" && in.Namespace != "" && in.Namespace != o.namespace
	})
	found.installations = nil
	for _, name := range names {
		if !slices.ContainsFunc(all, func(in migrate.Installation) bool { return o.isCalled(in, name) }) {
			return nil, fmt.Errorf("found no such Deployment of ExternalDNS as %.300q; leave the name out to take all", name)
		}
	}
	for _, in := range all {
		if len(names) == 0 || slices.ContainsFunc(names, func(name string) bool { return o.isCalled(in, name) }) {
			in.Namespace = cmp.Or(in.Namespace, o.namespace)
			found.installations = append(found.installations, in)
		}
	}
	if len(found.installations) == 0 {
		return nil, errors.New("found no such Deployment of ExternalDNS; give its manifest, HelmRelease, Application or values with -f, or its flags after --")
	}
	if len(found.installations) > maxInstallations {
		return nil, fmt.Errorf("found more than %d ExternalDNSes; give those of one cluster", maxInstallations)
	}
	if len(o.paths) > 0 {
		return found, nil
	}
	return found, o.refuseTenants(cmd, found.installations, names)
}

// isCalled reports whether an argument names an installation. Only those in the cluster are told apart by namespace.
func (o *migrateFlags) isCalled(in migrate.Installation, text string) bool {
	namespace, name := parseDeployment(text)
	return name == in.Name && (namespace == "" || namespace == in.Namespace || len(o.paths) > 0)
}

// parseDeployment reads NAME, NAMESPACE/NAME, or deployment/NAME as kubectl prints it.
func parseDeployment(text string) (namespace, name string) {
	namespace, _, _ = strings.Cut(strings.ToLower(path.Dir(text)), ".")
	if slices.Contains([]string{"deploy", "deployment", "deployments"}, namespace) {
		namespace = ""
	}
	return namespace, path.Base(text)
}

const maxInstallations = 200

func (f *fleet) addDeployment(d *appsv1.Deployment) {
	if migrate.RunsIn(d.Spec.Template.Spec) {
		f.installations = append(f.installations, migrate.Installation{Name: d.Name, Namespace: d.Namespace, Pod: d.Spec.Template})
	}
}

func (o *migrateFlags) listFleet(cmd *cobra.Command) (*fleet, error) {
	conn, err := o.connect(cmd)
	if err != nil {
		return nil, err
	}
	var list appsv1.DeploymentList
	if err := conn.Client.List(cmd.Context(), &list, client.InNamespace(o.namespace)); err != nil {
		return nil, fmt.Errorf("cannot list the Deployments; name a namespace with -n, or give the manifest with -f: %w", err)
	}
	found := &fleet{cluster: o.clusterLookup(cmd, conn)}
	for i := range list.Items {
		found.addDeployment(&list.Items[i])
	}
	return found, nil
}
