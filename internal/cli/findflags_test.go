package cli

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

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
	published := publishedFlags(run, "system")
	got, err := parseCommandFlags(t).settingsWith(published("system"))
	if want.Resolver = ""; err != nil || !reflect.DeepEqual(got.Options, want) || len(got.Sources) != 2 {
		t.Errorf("got %+v (error: %v), want %+v", got, err, want)
	}
	if slices.ContainsFunc(published("shop"), func(flag string) bool { return strings.HasPrefix(flag, "--namespace") }) {
		t.Errorf("a tenant learns the watched namespaces: %q", published("shop"))
	}
}

func TestAGivenFlagReplacesOnlyItsOwn(t *testing.T) {
	got, err := parseCommandFlags(t, "--watch-namespace=blog", "--strict-names=false").settingsWith([]string{"--namespace=shop", "--strict-names=true", "--read-pods=true"})
	if o := got.Options; err != nil || !slices.Equal(o.Filter.Namespaces, []string{"blog"}) || o.StrictNames || !o.ReadPods {
		t.Errorf("got %+v (error: %v)", o, err)
	}
}

func TestFlagsOfANewerController(t *testing.T) {
	for _, flag := range []string{"--newer=true", "--sources=newer"} {
		if _, err := parseCommandFlags(t).settingsWith([]string{flag}); err == nil || !strings.Contains(err.Error(), "--find-flags=false") {
			t.Errorf("%s gives the error %v", flag, err)
		}
	}
}
