package store_test

import (
	"context"
	"os"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/backend"
	"github.com/zonesmith/zonesmith/internal/backend/backendtest"
	"github.com/zonesmith/zonesmith/internal/builtin/store"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/nameserver"
	"github.com/zonesmith/zonesmith/internal/testkit/sandbox/sandboxtest"
)

const (
	web   = "web.example.com"
	other = "other.example.com"
)

// TestOnACluster shares one API server between tests that each have a namespace.
func TestOnACluster(t *testing.T) {
	crd, err := os.ReadFile("../../kube/crds/zonesmith.dev_dnsrecords.yaml")
	must(t, err)
	config := sandboxtest.Start(t, crd).Config
	for name, test := range map[string]func(*testing.T, *cluster){
		"exam":                                 testExam,
		"format is written":                    testFormatIsWritten,
		"format is read":                       testFormatIsRead,
		"tombstones carry the serial":          testTombstones,
		"a batch has one serial":               testBatch,
		"a latecomer passes a slow write":      testLatecomers,
		"a trickle does not keep a batch open": testTrickle,
		"a revived tombstone is kept":          testRevivedTombstone,
		"each set has its holder":              testHolders,
		"bad changes are refused":              testRefusals,
		"errors of the API server":             testAPIErrors,
		"replicas agree":                       testReplicasAgree,
		"damage is confined and mended":        testDamage,
		"strays are ignored":                   testStrays,
		"the head's format is written":         testHeadIsWritten,
		"the head's format is read":            testHeadIsRead,
		"replicas update at once":              testReplicasUpdateAtOnce,
		"an absurd serial does not overflow":   testAbsurdSerial,
	} {
		t.Run(name, func(t *testing.T) { test(t, newCluster(t, config)) })
	}
}

// cluster is a namespace for DNSRecords.
type cluster struct {
	config    *rest.Config
	client    client.Client
	namespace string
}

func newCluster(t *testing.T, config *rest.Config) *cluster {
	t.Helper()
	s := &cluster{config: config, client: newClient(t, config)}
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "store-"}}
	must(t, s.client.Create(t.Context(), namespace))
	s.namespace = namespace.Name
	return s
}

func newClient(t *testing.T, config *rest.Config) client.Client {
	t.Helper()
	scheme := runtime.NewScheme()
	must(t, corev1.AddToScheme(scheme))
	must(t, v1alpha1.AddToScheme(scheme))
	c, err := client.New(config, client.Options{Scheme: scheme})
	must(t, err)
	return c
}

func (s *cluster) open(view string) *store.Backend {
	return store.New(store.Config{
		Client: s.client, Namespace: s.namespace, Apex: store.Apex{Zone: nameserver.Zone{Domain: "example.com", View: view}}, OwnerID: backendtest.OwnerID,
	})
}

// objects returns the DNSRecords by the name in their spec.
func (s *cluster) objects(t *testing.T) map[record.Name]*v1alpha1.DNSRecord {
	t.Helper()
	var list v1alpha1.DNSRecordList
	must(t, s.client.List(t.Context(), &list, client.InNamespace(s.namespace)))
	objects := map[record.Name]*v1alpha1.DNSRecord{}
	for i, object := range list.Items {
		objects[record.Name(object.Spec.Name)] = &list.Items[i]
	}
	return objects
}

// leader writes a zone as the publisher does.
type leader struct {
	backend backend.Backend
	known   map[record.Name][]record.Set
}

func (s *cluster) lead(t *testing.T, view string) *leader {
	t.Helper()
	l := &leader{backend: s.open(view)}
	l.read(t)
	return l
}

func (l *leader) read(t *testing.T) {
	t.Helper()
	contents, err := l.backend.Read(t.Context(), "")
	must(t, err)
	l.known = record.ByName(contents.Sets)
}

func (l *leader) try(ctx context.Context, name record.Name, sets ...record.Set) error {
	return l.backend.Apply(ctx, []record.Change{{Name: name, Old: l.known[name], New: sets}})
}

func (l *leader) put(t *testing.T, name record.Name, sets ...record.Set) {
	t.Helper()
	must(t, l.try(t.Context(), name, sets...))
	l.backend.Traits().Tidy(t.Context())
	l.known[name] = sets
}

func set(name record.Name, typ record.Type, values ...string) record.Set {
	holder := record.Object{Kind: "Service", Namespace: "shop", Name: "web"}
	s := record.Set{Name: name, Type: typ, TTL: 60, Owner: record.Owner{ID: backendtest.OwnerID, Holder: holder}}
	for _, value := range values {
		s.Targets = append(s.Targets, record.Target{Value: value})
	}
	return s
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// eventually waits for get to return want.
func eventually[T comparable](t *testing.T, what string, want T, get func() T) {
	t.Helper()
	var got T
	err := wait.PollUntilContextTimeout(t.Context(), 2*time.Millisecond, 30*time.Second, true, func(context.Context) (bool, error) {
		got = get()
		return got == want, nil
	})
	if err != nil {
		t.Fatalf("%s is %v, want %v", what, got, want)
	}
}
