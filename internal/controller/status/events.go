package status

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/controller/sourcewatch"
	"github.com/zonesmith/zonesmith/internal/core/claim"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/kube"
	"github.com/zonesmith/zonesmith/internal/kube/lease"
)

// maxEventMessage is the limit of the Events API.
const maxEventMessage = 1024

// maxWarningEvents bounds the Events for one object's warnings, of which each of its names can have one.
const maxWarningEvents = 10

// Event is what a Kubernetes Event says.
type Event struct {
	Cause   v1alpha1.Cause
	Message string
}

// EventsOf returns one Event for the verdicts, and one for each of the first warnings.
func EventsOf(report claim.Report) []Event {
	var events []Event
	if summary := report.Summary(); summary.Cause == v1alpha1.CausePublished {
		// Endpoints come and go, and that is not worth an Event.
		var names []string
		for _, v := range report.Verdicts {
			if !v.Derived {
				names = append(names, string(v.Name))
			}
		}
		events = append(events, Event{summary.Cause, "Published " + strings.Join(names, ", ")})
	} else if len(report.Verdicts) > 0 {
		events = append(events, Event{summary.Cause, summary.Message})
	}
	for _, warning := range report.Warnings[:min(len(report.Warnings), maxWarningEvents)] {
		events = append(events, Event{warning.Cause, warning.Message})
	}
	return events
}

// truncated fits the Event's message to the API's limit.
func (e Event) truncated() Event {
	if len(e.Message) > maxEventMessage {
		e.Message = strings.ToValidUTF8(e.Message[:maxEventMessage-len("...")], "") + "..."
	}
	return e
}

// dedupKey is equal for two Events if the second is not worth creating. That is so if they
// differ only in the progress of work under way, or in what is truncated.
func (e Event) dedupKey() Event {
	if (claim.Problem{Cause: e.Cause}).InProgress() {
		e.Message = ""
	}
	return e.truncated()
}

// warns reports whether someone should look.
func (e Event) warns() bool {
	switch e.Cause {
	case v1alpha1.CausePublished, v1alpha1.CauseNoAddress, v1alpha1.CauseSyncing, v1alpha1.CauseWriting, v1alpha1.ReasonServiceSynced,
		v1alpha1.ReasonRecordsChanged:
		return false
	default:
		return true
	}
}

// Recorder creates Events. It does without client-go's recorder, which drops and
// merges the Events of an object that changes often.
type Recorder struct {
	Client lease.FencedClient
	Log    *slog.Logger
}

// Emit does not retry: the condition or the DNSAccess says the same as a lost Event.
func (r Recorder) Emit(ctx context.Context, kind metav1.TypeMeta, obj client.Object, e Event) {
	r.create(ctx, newOccurrence(kind, obj, e))
}

// occurrence is an Event that has yet to be created, with its object and its time.
type occurrence struct {
	Event
	object corev1.ObjectReference
	at     time.Time
}

func newOccurrence(kind metav1.TypeMeta, obj client.Object, e Event) *occurrence {
	object := corev1.ObjectReference{APIVersion: kind.APIVersion, Kind: kind.Kind, Namespace: obj.GetNamespace(), Name: obj.GetName(), UID: obj.GetUID()}
	return &occurrence{e.truncated(), object, time.Now()}
}

func (r Recorder) create(ctx context.Context, e *occurrence) {
	key := client.ObjectKey{Namespace: e.object.Namespace, Name: e.object.Name}
	eventType, level := corev1.EventTypeNormal, slog.LevelDebug
	if e.warns() {
		eventType, level = corev1.EventTypeWarning, slog.LevelInfo
	}
	r.Log.Log(ctx, level, "Told an object", "kind", e.object.Kind, "object", key, "cause", e.Cause, "message", e.Message)

	err := r.Client.Create(ctx, &corev1.Event{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: cmp.Or(key.Namespace, metav1.NamespaceDefault),
			Name:      fmt.Sprintf("%s.%x", strings.TrimRight(fmt.Sprintf("%.200s", key.Name), ".-"), e.at.UnixNano()),
		},
		InvolvedObject: e.object,
		Type:           eventType,
		Reason:         string(e.Cause),
		Message:        e.Message,
		Source:         corev1.EventSource{Component: kube.Component},
		FirstTimestamp: metav1.NewTime(e.at),
		LastTimestamp:  metav1.NewTime(e.at),
		Count:          1,
	})
	if err != nil && !namespaceGone(err) && ctx.Err() == nil {
		r.Log.Warn("Cannot create an Event", "object", key, "error", err)
	}
}

// namespaceGone reports whether a creation failed because its namespace is deleted.
func namespaceGone(err error) bool {
	return apierrors.IsNotFound(err) || apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause)
}

// earlierTerm is what the last leader left in the DNSAccesses, by namespace. For an
// object with no condition it is the only lasting trace of what was reported:
// Events expire.
type earlierTerm map[string]v1alpha1.DNSAccessStatus

// missed reports whether an Event is about a record that began to dangle while no leader ran. That
// changes no condition, so the condition does not show whether the Event was created.
func (e earlierTerm) missed(object record.Object, event Event) bool {
	listed := e[object.Namespace].Dangling
	return event.Cause == v1alpha1.CauseDangling && object.Namespace != "" && len(listed) < maxUnpublished &&
		!slices.ContainsFunc(listed, func(n v1alpha1.DanglingName) bool { return n.Message == event.Message })
}

// reported says whether an earlier leader has created the Events for an object's present verdicts.
func (e earlierTerm) reported(object record.Object, s sourcewatch.State) bool {
	// A Node has no DNSAccess, but any shows that there has been a leader.
	access, hadLeader := e[cmp.Or(object.Namespace, metav1.NamespaceDefault)]
	if !hadLeader || s.Changed || s.Report.Written {
		return false
	}
	if object.Namespace == "" || int(access.Refused+access.Pending+access.Skipped) > len(access.Unpublished) {
		return true
	}

	then := slices.DeleteFunc(slices.Clone(access.Unpublished), func(n v1alpha1.UnpublishedName) bool {
		return n.Object.Kind != string(object.Kind) || n.Object.Name != object.Name
	})
	now := slices.DeleteFunc(slices.Clone(s.Report.Verdicts), claim.Verdict.None)
	return len(then) == len(now) && !slices.ContainsFunc(now, func(v claim.Verdict) bool {
		return !slices.ContainsFunc(then, func(n v1alpha1.UnpublishedName) bool { return n.Message == v.Message })
	})
}
