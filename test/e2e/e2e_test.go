package e2e

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/rogpeppe/go-internal/txtar"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/zonesmith/zonesmith/internal/backend/rest/resttest"
	"github.com/zonesmith/zonesmith/internal/backend/route53/route53test"
	"github.com/zonesmith/zonesmith/internal/testkit/dnstest"
	"github.com/zonesmith/zonesmith/internal/testkit/loopback"
	"github.com/zonesmith/zonesmith/internal/testkit/sandbox"
	"github.com/zonesmith/zonesmith/internal/testkit/sandbox/sandboxtest"
	"github.com/zonesmith/zonesmith/test/rig"
)

var update = flag.Bool("update", false, "rewrite the files in scripts that cmp finds different, and the output that guides show")

func TestScripts(t *testing.T) {
	bin := t.TempDir()
	binary, err := rig.Build(t.Context(), bin)
	if err != nil {
		t.Fatal(err)
	}
	buildNodes := sync.OnceValues(func() (rig.NodesBinary, error) { return rig.BuildNodes(t.Context(), bin) })
	clusters := newPool(t, func(ctx context.Context, c *sandbox.Cluster) error {
		return errors.Join(binary.Install(ctx, c), installAccount(ctx, c, chartManifest), installOperatorKinds(ctx, c))
	})
	root, err := sandbox.CheckoutRoot()
	if err != nil {
		t.Fatal(err)
	}
	gatewayCRD, istioCRDs := sandboxtest.GatewayCRD(t), sandboxtest.IstioCRDs(t)

	testscript.Run(t, testscript.Params{
		Files:               scriptFiles(t),
		UpdateScripts:       *update,
		RequireExplicitExec: true,
		RequireUniqueNames:  true,
		Setup: func(env *testscript.Env) error {
			t := env.T().(testing.TB)
			s := &script{t: t, ctx: t.Context(), binary: binary, pool: clusters, cluster: clusters.borrow(t), replicas: map[string]*replica{}}
			s.buildNodes = buildNodes
			t.Cleanup(s.finish)
			env.Values[scriptKey{}] = s
			env.Setenv("PATH", bin+string(filepath.ListSeparator)+os.Getenv("PATH"))
			env.Setenv("KUBECONFIG", s.cluster.Kubeconfig)
			env.Setenv("ROOT", root)
			env.Setenv("GATEWAY_CRD", gatewayCRD)
			env.Setenv("ISTIO_CRDS", istioCRDs)
			_, err := s.replica("", env.Setenv)
			return err
		},
		// doc.go describes these.
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"apply":     refusable((*script).apply),
			"delete":    refusable((*script).delete),
			"patch":     refusable((*script).patch),
			"annotate":  refusable((*script).annotate),
			"label":     refusable((*script).label),
			"address":   refusable((*script).address),
			"service":   refusable((*script).service),
			"pod":       refusable((*script).pod),
			"accept":    refusable((*script).accept),
			"cluster":   plain((*script).switchCluster),
			"user":      plain((*script).user),
			"can":       negatable((*script).can),
			"bare":      plain((*script).bare),
			"helm":      negatable((*script).helm),
			"admitted":  refusable((*script).admitted),
			"health":    plain((*script).health),
			"start":     negatable((*script).start),
			"shutdown":  plain((*script).shutdown),
			"logged":    plain((*script).logged),
			"metric":    negatable((*script).metric),
			"monitored": plain((*script).monitored),
			"silent":    plain((*script).silent),
			"drain":     plain((*script).drain),
			"crash":     plain((*script).crash),
			"dig":       plain((*script).dig),
			"nsupdate":  negatable((*script).nsupdate),
			"secondary": plain((*script).secondary),
			"resolver":  plain((*script).resolver),
			"serial":    plain((*script).serial),
			"dnsserver": plain((*script).dnsserver),
			"nsx":       plain((*script).nsxCommand),
			"hosted":    plain((*script).hosted),
			"route53":   plain((*script).route53),
			"nodes":     plain((*script).nodes),
			"ec2":       plain((*script).ec2),
			"preview":   plain((*script).preview),
			"described": negatable((*script).described),
			"condition": negatable((*script).condition),
			"field":     negatable((*script).field),
			"object":    negatable((*script).object),
			"event":     negatable((*script).event),
			"endpoint":  plain((*script).endpoint),
			"target":    plain((*script).target),
			"split":     plain((*script).split),
			"link":      plain((*script).link),
			"resolves":  plain((*script).resolves),
			"probe":     plain((*script).probe),
			"probed":    plain((*script).probed),
			"guide":     plain((*script).openGuide),
			"steps":     plain((*script).runSteps),
			"snapshot":  plain((*script).snapshot),
			"unchanged": plain((*script).unchanged),
			"follow":    plain((*script).follow),
			"printed":   plain((*script).printed),
		},
	})
}

// testscript's own "stop" reads as if it stopped Zonesmith, but it ends the
// script there and passes it.
func TestNoScriptStopsEarly(t *testing.T) {
	files, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(files) == 0 {
		t.Fatalf("found no scripts (error: %v)", err)
	}
	stop := regexp.MustCompile(`(?m)^\s*(stop|kill)\b`)
	for _, file := range files {
		archive, err := txtar.ParseFile(file)
		if err != nil {
			t.Fatal(err)
		}
		if stop.Match(archive.Comment) {
			t.Errorf(`%s: use "shutdown" or "crash", not "stop" or "kill"`, file)
		}
	}
}

// script is the state of one running script. Its commands return what went
// wrong in the cluster, and end the script themselves if they are misused.
type script struct {
	targets map[string]*atomic.Int32
	links   map[string]*link
	*testscript.TestScript
	t        testing.TB
	ctx      context.Context
	binary   rig.Binary
	cluster  *cluster
	pool     *pool
	clusters map[string]*cluster
	replicas map[string]*replica
	ports    loopback.Ports
	server   *dnstest.Server
	nsx      *nsxServer
	standIn  resttest.Provider
	aws      *route53test.Server
	probes   []*probe
	writes   map[string]string
	followed string
	guide    *guide

	secondaries map[string]*dnstest.Server
	// buildNodes builds zonesmith-nodes once for all scripts.
	buildNodes func() (rig.NodesBinary, error)
}

type scriptKey struct{}

func (s *script) finish() {
	if len(s.probes) > 0 && !s.t.Failed() {
		s.t.Error(`a probe was started, but no "probed" checks it`)
	}
	s.finishReplicas()
	s.ports.Release()
}

// negatable makes a command of a function that knows what "!" means for it.
func negatable(command func(s *script, negated bool, args []string) error) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		s := ts.Value(scriptKey{}).(*script)
		s.TestScript = ts
		ts.Check(command(s, negated, args))
	}
}

// plain makes a command that takes no "!".
func plain(command func(*script, []string) error) func(*testscript.TestScript, bool, []string) {
	return negatable(func(s *script, negated bool, args []string) error {
		if negated {
			s.Fatalf(`this command takes no "!"`)
		}
		return command(s, args)
	})
}

// refusable makes a command for which "!" expects a refusal by the API server.
func refusable(command func(*script, []string) error) func(*testscript.TestScript, bool, []string) {
	return negatable(func(s *script, negated bool, args []string) error {
		err := command(s, args)
		if !negated {
			return err
		}
		var refusal apierrors.APIStatus
		if !errors.As(err, &refusal) {
			s.Fatalf("the API server did not refuse; the error is: %v", err)
		}
		_, err = fmt.Fprintln(s.Stderr(), err)
		return err
	})
}

// parse returns the arguments after the flags, of which there may be none, and
// ends the script if there are fewer than least or more than most.
func (s *script) parse(flags *flag.FlagSet, args []string, least, most int) []string {
	if flags != nil {
		flags.SetOutput(io.Discard)
		s.Check(flags.Parse(args))
		args = flags.Args()
	}
	if len(args) < least || len(args) > most {
		s.Fatalf("wrong number of arguments: see doc.go")
	}
	return args
}

// many is parse's limit for a command that has none.
const many = math.MaxInt

func newFlags() *flag.FlagSet { return flag.NewFlagSet("", flag.ContinueOnError) }

func (s *script) regexp(pattern string) *regexp.Regexp {
	compiled, err := regexp.Compile(pattern)
	s.Check(err)
	return compiled
}
