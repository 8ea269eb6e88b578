package cli

import (
	"context"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/internal/core/source"
)

func parseCommandFlags(t *testing.T, args ...string) *clusterFlags {
	var o clusterFlags
	f := pflag.NewFlagSet("status", pflag.ContinueOnError)
	o.registerRun(f)
	if err := f.Parse(args); err != nil {
		t.Fatal(err)
	}
	return &o
}

func TestEverySourceFlagReachesTheCommands(t *testing.T) {
	samples := map[string]string{
		"bool": "true", "string": "edge/proxy", "selector": "env in (a,b),!old", "strings": "one,two", "stringSlice": "node,service",
		"service-type-filter": "NodePort,LoadBalancer", "resolver": "192.0.2.53",
	}
	var want source.Options
	run := sourceFlagSet(new([]string), &want)
	run.VisitAll(func(flag *pflag.Flag) {
		sample, own := samples[flag.Name]
		if !own {
			sample = samples[flag.Value.Type()]
		}
		if err := run.Set(flag.Name, sample); err != nil {
			t.Fatal(err)
		}
	})
	published := publishedFlags(run, "system", want.Filter.Namespaces)
	got, err := parseCommandFlags(t).settingsWith(published("system"))
	if want.Resolver = ""; err != nil || !reflect.DeepEqual(got.Options, want) || len(got.Sources) != 2 {
		t.Errorf("got %+v (error: %v), want %+v", got, err, want)
	}
	for tenant, want := range map[string][]string{"one": nil, "unwatched": {"system"}} {
		if got, err := parseCommandFlags(t).settingsWith(published(tenant)); err != nil || !slices.Equal(got.Options.Filter.Namespaces, want) {
			t.Errorf("the namespace %s is told that %q are watched (error: %v), want %q", tenant, got.Options.Filter.Namespaces, err, want)
		}
	}
}

func TestAGivenFlagReplacesOnlyItsOwn(t *testing.T) {
	got, err := parseCommandFlags(t, "--watch-namespace=blog", "--strict-names=false").settingsWith([]string{"--namespace=shop", "--strict-names=true", "--read-pods=true"})
	if o := got.Options; err != nil || !slices.Equal(o.Filter.Namespaces, []string{"blog"}) || o.StrictNames || !o.ReadPods {
		t.Errorf("got %+v (error: %v)", o, err)
	}
}

// failingGets is a client whose every Get has one error.
type failingGets struct {
	client.Client
	err error
}

func (c failingGets) Get(context.Context, client.ObjectKey, client.Object, ...client.GetOption) error {
	return c.err
}

func TestAFailedRequestIsNotTakenForDefaultFlags(t *testing.T) {
	for getErr, fails := range map[error]bool{
		apierrors.NewServiceUnavailable("restarting"):                  true,
		apierrors.NewNotFound(schema.GroupResource{}, "default"):       false,
		apierrors.NewForbidden(schema.GroupResource{}, "default", nil): false,
		&meta.NoKindMatchError{}:                                       false,
	} {
		if _, err := parseCommandFlags(t).findSettings(t.Context(), failingGets{err: getErr}, "shop"); (err != nil) != fails {
			t.Errorf("%v gives the error %v", getErr, err)
		}
	}
}

func TestFlagsOfANewerController(t *testing.T) {
	for _, flag := range []string{"--newer=true", "--sources=newer"} {
		if _, err := parseCommandFlags(t).settingsWith([]string{flag}); err == nil || !strings.Contains(err.Error(), "--find-flags=false") {
			t.Errorf("%s gives the error %v", flag, err)
		}
	}
}
