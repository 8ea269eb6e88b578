package exposure

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/controller/status"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/ledger"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/core/source"
)

const (
	// maxMessage bounds a fault's message, which may quote the API server.
	maxMessage = 4096
	// maxHostnames bounds the names that the status lists for one Service.
	maxHostnames = 10
)

var exposureKind = metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: "ServiceExposure"}

// fault is why an exposure's Services are not as it asks.
type fault struct{ reason, message string }

func faultf(reason, format string, args ...any) *fault {
	return &fault{reason, fmt.Sprintf("%.*s", maxMessage, fmt.Sprintf(format, args...))}
}

func (f *fault) Error() string { return f.message }

// refusal reports whether a wanted Service could not be created or updated.
func (f *fault) refusal() bool {
	return f.reason == v1alpha1.ReasonInvalidSpec || f.reason == v1alpha1.ReasonAPIError || f.reason == v1alpha1.ReasonServiceNotOwned
}

func (p *pass) writeStatus(ctx context.Context) error {
	next := v1alpha1.ServiceExposureStatus{ObservedGeneration: p.exposure.Generation, Conditions: slices.Clone(p.exposure.Status.Conditions)}
	var all claim.Report
	for _, name := range slices.SortedFunc(maps.Keys(p.services), byOrdinal) {
		verdicts := p.verdicts(p.services[name])
		all.Verdicts = append(all.Verdicts, verdicts...)
		next.Services = append(next.Services,
			v1alpha1.ExposedService{Name: name, Addresses: addresses(p.services[name]), Hostnames: published(verdicts)})
	}
	if wait := p.delay.Remaining(all, time.Now()); wait > 0 {
		p.requeueAfter(wait)
		return nil
	}

	synced := p.synced()
	ready := synced
	if synced.Ready && len(all.Verdicts) > 0 {
		ready = all.Summary()
	}
	status.SetCondition(&next.Conditions, v1alpha1.ConditionSynced, synced, p.exposure.Generation)
	status.SetCondition(&next.Conditions, v1alpha1.ConditionReady, ready, p.exposure.Generation)
	if equality.Semantic.DeepEqual(next, p.exposure.Status) {
		return nil
	}
	key := client.ObjectKeyFromObject(p.exposure)
	if wait := p.pacer.Wait(key); wait > 0 {
		p.requeueAfter(wait)
		return nil
	}
	p.pacer.Spend(key, status.WriteCost)
	patch := client.MergeFromWithOptions(p.exposure.DeepCopy(), client.MergeFromWithOptimisticLock{})
	was := meta.FindStatusCondition(p.exposure.Status.Conditions, v1alpha1.ConditionReady)
	p.exposure.Status = next
	body, err := patch.Data(p.exposure)
	if err == nil {
		// Only metadata comes back, since the spec may be one that cannot be decoded.
		target := &metav1.PartialObjectMetadata{TypeMeta: exposureKind, ObjectMeta: metav1.ObjectMeta{Namespace: p.exposure.Namespace, Name: p.exposure.Name}}
		err = p.Client.Status().Patch(ctx, target, client.RawPatch(patch.Type(), body))
	}
	if err != nil {
		return client.IgnoreNotFound(fmt.Errorf("write the exposure's status: %w", err))
	}
	if was == nil || was.Reason != ready.Reason || was.Message != ready.Message {
		p.pacer.Spend(key, status.WriteCost)
		p.emit(ctx, ready, all)
	}
	return nil
}

// verdicts asks the ledger: a Service's own condition does not say which version of
// its annotations it is about.
func (p *pass) verdicts(svc *corev1.Service) []claim.Verdict {
	var report claim.Report
	object := record.Object{Kind: source.KindService, Namespace: svc.Namespace, Name: svc.Name}
	p.Engine.View(func(book ledger.Reader) { report = book.Report(object) })
	verdicts, hint := report.Verdicts, "if that lasts, check that Zonesmith's flags let it name Service "+svc.Name
	if len(report.Warnings) > 0 {
		hint = report.Warnings[0].Message
	}
	judged := map[record.Name]bool{}
	for _, v := range verdicts {
		judged[v.Name] = true
	}
	for _, name := range source.Hostnames(svc.Annotations) {
		if !judged[name] && !judged[""] {
			unseen := claim.Problemf(v1alpha1.CauseWriting, "hostname %q has not been judged yet; %s", name, hint)
			verdicts = append(verdicts, claim.Verdict{Name: name, Problem: unseen})
		}
	}
	return verdicts
}

func (p *pass) synced() claim.Summary {
	if len(p.faults) > 0 {
		s := claim.Summary{Reason: p.faults[0].reason, Message: p.faults[0].message}
		if len(p.faults) > 1 {
			s.Message += fmt.Sprintf(". And %d more", len(p.faults)-1)
		}
		return s
	}
	s := claim.Summary{Ready: true, Reason: v1alpha1.ReasonServiceSynced}
	if len(p.ignored) > 0 {
		s.Message = fmt.Sprintf("left out, as they do not apply to this kind of Service: %.*s", maxMessage, strings.Join(p.ignored, ", "))
	}
	return s
}

// emit creates the Event for a new Ready condition. A summary with a cause is that of the names.
func (p *pass) emit(ctx context.Context, ready claim.Summary, names claim.Report) {
	e := status.Event{Cause: v1alpha1.Cause(ready.Reason), Message: cmp.Or(ready.Message, "Every Service is as asked")}
	if ready.Cause != "" {
		e = status.EventsOf(names)[0]
	}
	p.Events.Emit(ctx, exposureKind, p.exposure, e)
}

// byOrdinal puts db-2 before db-10.
func byOrdinal(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) }

func addresses(svc *corev1.Service) []string {
	switch {
	case svc.Spec.Type == corev1.ServiceTypeLoadBalancer:
		var list []string
		for _, ingress := range svc.Status.LoadBalancer.Ingress {
			list = append(list, cmp.Or(ingress.IP, ingress.Hostname))
		}
		return list
	case svc.Spec.Type == corev1.ServiceTypeExternalName:
		return []string{svc.Spec.ExternalName}
	case svc.Spec.ClusterIP == corev1.ClusterIPNone:
		return nil
	default:
		return svc.Spec.ClusterIPs
	}
}

func published(verdicts []claim.Verdict) []string {
	var names []string
	for _, v := range verdicts {
		if v.None() && len(names) < maxHostnames {
			names = append(names, string(v.Name))
		}
	}
	return names
}
