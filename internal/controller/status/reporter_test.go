package status

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/controller/sourcewatch"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
	"github.com/zonesmith/zonesmith/internal/kube"
	"github.com/zonesmith/zonesmith/internal/kube/lease"
)

var (
	published = claim.Report{Verdicts: []claim.Verdict{{Name: "web.example.com"}}}
	taken     = reportOf(v1alpha1.CauseNameTaken)
)

func reportOf(cause v1alpha1.Cause) claim.Report {
	return claim.Report{Verdicts: []claim.Verdict{{Name: "web.example.com", Problem: claim.Problemf(cause, "web.example.com is not published")}}}
}

// cluster has one object. It stands in for the API server, the watch and the ledger.
type cluster struct {
	client.Client
	object source.Object
	report claim.Report
	// failure is the answer to a write of the status.
	failure error
	// written has the reason of each condition and the cause of each Event, in order.
	written []string
}

type statusWriter struct {
	client.SubResourceWriter
	cluster *cluster
}

func (c *cluster) Status() client.SubResourceWriter { return statusWriter{cluster: c} }

func (c *cluster) Create(_ context.Context, obj client.Object, _ ...client.CreateOption) error {
	c.written = append(c.written, "event:"+obj.(*corev1.Event).Reason)
	return nil
}

// Patch applies a Service's status.
func (w statusWriter) Patch(_ context.Context, _ client.Object, patch client.Patch, _ ...client.SubResourcePatchOption) error {
	var applied corev1.Service
	body, err := patch.Data(nil)
	if err := errors.Join(w.cluster.failure, err, json.Unmarshal(body, &applied)); err != nil {
		return err
	}
	service, reason := w.cluster.object.(*corev1.Service), "removed"
	service.Status, service.ManagedFields = applied.Status, nil
	for _, c := range applied.Status.Conditions {
		service.ManagedFields, reason = []metav1.ManagedFieldsEntry{{Manager: kube.Component, Subresource: "status"}}, c.Reason
	}
	w.cluster.written = append(w.cluster.written, "condition:"+reason)
	return nil
}

func recorderOf(t testing.TB, c client.Client) Recorder {
	fenced, err := (*lease.Lease)(nil).Fence(&kube.Client{Client: c})
	if err != nil {
		t.Fatal(err)
	}
	return Recorder{fenced, slog.New(slog.DiscardHandler)}
}

// newReporter starts a term.
func (c *cluster) newReporter(t testing.TB) *Reporter {
	events := recorderOf(t, c)
	r := New(Config{
		Client: events.Client, Events: events, ServiceCondition: v1alpha1.ConditionReady, Log: events.Log,
		State: func(record.Object) (sourcewatch.State, bool) {
			return sourcewatch.State{Entry: source.Entry{Object: c.object}, Report: c.report}, true
		},
	})
	t.Cleanup(r.objects.ShutDown)
	t.Cleanup(r.accesses.ShutDown)
	t.Cleanup(r.events.waiting.ShutDown)
	return r
}

// expect reports on the object, and checks what that writes.
func (c *cluster) expect(t *testing.T, r *Reporter, report claim.Report, want string) (done bool) {
	t.Helper()
	object := record.Object{Kind: source.KindIngress, Namespace: "team", Name: "web"}
	if _, ok := c.object.(*corev1.Service); ok {
		object.Kind = source.KindService
	}
	c.report, c.written = report, nil
	done, err := r.report(t.Context(), object)
	if got := strings.Join(c.written, " "); got != want || !errors.Is(err, c.failure) {
		t.Errorf("wrote %q with error %v, want %q and %v", got, err, want, c.failure)
	}
	return done
}

// awaitRequeue returns how long it takes until the object is queued again.
func awaitRequeue(r *Reporter) time.Duration {
	start := time.Now()
	object, _ := r.objects.Get()
	r.objects.Done(object)
	return time.Since(start)
}

func TestReport(t *testing.T) {
	const (
		ready   = "condition:DNSRecordConfigured event:Published"
		refused = "condition:DNSRecordFailed event:NameTaken"
	)
	for name, test := range map[string]func(*testing.T, *cluster, *Reporter){
		"each change of verdict is written once": func(t *testing.T, c *cluster, r *Reporter) {
			c.expect(t, r, published, ready)
			c.expect(t, r, published, "")
			c.expect(t, r, taken, refused)
			c.expect(t, r, published, ready)
		},
		"an object that asks for nothing loses its condition and is forgotten": func(t *testing.T, c *cluster, r *Reporter) {
			c.expect(t, r, claim.Report{}, "")
			c.expect(t, r, published, ready)
			c.expect(t, r, claim.Report{}, "condition:removed")
			if len(r.last) > 0 {
				t.Error("the object is still remembered")
			}
		},
		"work under way is reported only if it lasts": func(t *testing.T, c *cluster, r *Reporter) {
			c.expect(t, r, published, ready)
			early := c.expect(t, r, reportOf(v1alpha1.CauseWriting), "")
			awaitRequeue(r)
			if late := c.expect(t, r, reportOf(v1alpha1.CauseWriting), "condition:DNSRecordPending event:Writing"); early || late {
				t.Error("the object is done before its names are written")
			}
			if !c.expect(t, r, published, ready) {
				t.Error("the object is not done when its names are published")
			}
		},
		"a condition that is taken away comes back after a pause, with no Event": func(t *testing.T, c *cluster, r *Reporter) {
			c.expect(t, r, published, ready)
			c.object = &corev1.Service{}
			c.expect(t, r, published, "")
			if wait := awaitRequeue(r); wait != repairInterval {
				t.Errorf("the pause is %s, want %s", wait, repairInterval)
			}
			c.expect(t, r, published, "condition:DNSRecordConfigured")
		},
		"a new object of the same name starts afresh": func(t *testing.T, c *cluster, r *Reporter) {
			c.expect(t, r, published, ready)
			c.object = &corev1.Service{ObjectMeta: metav1.ObjectMeta{UID: "another"}}
			c.expect(t, r, published, ready)
		},
		"the Event waits for a condition that cannot be written": func(t *testing.T, c *cluster, r *Reporter) {
			c.failure = errors.New("the API server is down")
			c.expect(t, r, published, "")
			c.failure = nil
			c.expect(t, r, published, ready)
		},
		"an object that flaps is slowed down, and gets its last verdict": func(t *testing.T, c *cluster, r *Reporter) {
			for range Burst / (4 * WriteCost) {
				c.expect(t, r, published, ready)
				c.expect(t, r, taken, refused)
			}
			c.expect(t, r, published, ready)
			c.expect(t, r, taken, "")
			if wait := awaitRequeue(r); wait != 2*WriteCost {
				t.Errorf("the pause is %s, want %s", wait, 2*WriteCost)
			}
			c.expect(t, r, taken, refused)
		},
		"a thousand warnings are not a thousand Events": func(t *testing.T, c *cluster, r *Reporter) {
			warned := published
			for i := range 1000 {
				warned.Warnings = append(warned.Warnings, claim.Problemf(v1alpha1.CauseTargetsDropped, "name %d", i))
			}
			c.expect(t, r, warned, ready+strings.Repeat(" event:TargetsDropped", maxWarningEvents))
		},
		"the verdicts that are read while names are written follow their number": func(t *testing.T, c *cluster, _ *Reporter) {
			read := func(names int) (verdicts int) {
				r := c.newReporter(t)
				state := r.State
				r.State = func(object record.Object) (sourcewatch.State, bool) {
					verdicts += names
					return state(object)
				}
				c.report = claim.Report{Verdicts: make([]claim.Verdict, names)}
				for range names {
					if _, err := r.report(t.Context(), record.Object{Kind: source.KindService}); err != nil {
						t.Fatal(err)
					}
					time.Sleep(time.Millisecond) // The clock is synctest's.
				}
				return verdicts
			}
			if few, many := read(500), read(5000); many > 12*few {
				t.Errorf("%d verdicts are read for 500 names, and %d for 5,000", few, many)
			}
		},
		"a new leader goes by the condition": func(t *testing.T, c *cluster, r *Reporter) {
			c.expect(t, r, taken, refused)
			c.expect(t, c.newReporter(t), taken, "")
			c.expect(t, c.newReporter(t), published, ready)
		},
		"a new leader repeats no warning about a reverse zone that it reads late": func(t *testing.T, c *cluster, r *Reporter) {
			unread, warned := published, published
			unread.PTRUnknown, warned.Warnings = true, []claim.Problem{claim.Problemf(v1alpha1.CausePTRNotPublished, "it is taken")}
			c.expect(t, r, warned, ready+" event:PTRNotPublished")
			next := c.newReporter(t)
			c.expect(t, next, unread, "")
			c.expect(t, next, warned, "")
			c.expect(t, next, published, "")
			c.expect(t, next, warned, "event:PTRNotPublished")
		},
		"without a condition, a new leader goes by the DNSAccess": func(t *testing.T, c *cluster, r *Reporter) {
			c.object = &networkingv1.Ingress{}
			c.expect(t, r, taken, "event:NameTaken")
			next := func() *Reporter {
				r := c.newReporter(t)
				r.earlier["team"] = v1alpha1.DNSAccessStatus{Refused: 1, Unpublished: []v1alpha1.UnpublishedName{
					{Object: v1alpha1.ObjectRef{Kind: "Ingress", Name: "web"}, Message: taken.Verdicts[0].Message},
				}}
				return r
			}
			c.expect(t, next(), taken, "")
			c.expect(t, next(), published, "event:Published")
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				c := &cluster{object: &corev1.Service{}}
				test(t, c, c.newReporter(t))
			})
		})
	}
}

// BenchmarkMemory reports the heap that a reporter keeps for 10,000 published Services.
func BenchmarkMemory(b *testing.B) {
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc) / (1 << 20)
	}
	for b.Loop() {
		c := &cluster{}
		r, before := c.newReporter(b), heap()
		for i := range 10_000 {
			name := fmt.Sprint("service-", i)
			c.object = &corev1.Service{ObjectMeta: metav1.ObjectMeta{UID: types.UID(fmt.Sprintf("%036d", i))}}
			c.report, c.written = claim.Report{Verdicts: []claim.Verdict{{Name: record.Name(name + ".example.com")}}}, nil
			if _, err := r.report(b.Context(), record.Object{Kind: source.KindService, Namespace: "team", Name: name}); err != nil {
				b.Fatal(err)
			}
		}
		b.ReportMetric(heap()-before, "MiB")
		runtime.KeepAlive(r)
	}
}
