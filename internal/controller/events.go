package controller

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/core/claim"
)

// maxEventMessage is the limit of the Events API.
const maxEventMessage = 1024

type event struct {
	cause   v1alpha1.Cause
	message string
}

// eventsOf returns one event for the verdicts, and one for each warning.
func eventsOf(report claim.Report) []event {
	var events []event
	if summary := report.Summary(); summary.Cause == v1alpha1.CausePublished {
		// Endpoints come and go, and that is no news.
		var names []string
		for _, v := range report.Verdicts {
			if !v.Derived {
				names = append(names, string(v.Name))
			}
		}
		events = append(events, event{summary.Cause, "Published " + strings.Join(names, ", ")})
	} else if len(report.Verdicts) > 0 {
		events = append(events, event{summary.Cause, summary.Message})
	}
	for _, warning := range report.Warnings {
		events = append(events, event{warning.Cause, warning.Message})
	}
	for i, e := range events {
		events[i] = e.bounded()
	}
	return events
}

func (e event) bounded() event {
	if len(e.message) > maxEventMessage {
		e.message = strings.ToValidUTF8(e.message[:maxEventMessage-len("...")], "") + "..."
	}
	return e
}

// news is what tells one event from another. The progress of work under way does not.
func (e event) news() event {
	if (claim.Problem{Cause: e.cause}).InProgress() {
		e.message = ""
	}
	return e
}

// warns reports whether someone should look.
func (e event) warns() bool {
	switch e.cause {
	case v1alpha1.CausePublished, v1alpha1.CauseNoAddress, v1alpha1.CauseSyncing, v1alpha1.CauseWriting, v1alpha1.ReasonServiceSynced:
		return false
	default:
		return true
	}
}

// emit creates an Event. It does without client-go's recorder, which drops and
// merges the Events of an object that changes often. One that is lost is not
// worth a retry: the condition or the DNSAccess says the same.
func (r *reporter) emit(ctx context.Context, kind metav1.TypeMeta, obj client.Object, e event) {
	eventType, level := corev1.EventTypeNormal, slog.LevelDebug
	if e.warns() {
		eventType, level = corev1.EventTypeWarning, slog.LevelInfo
	}
	r.log.Log(ctx, level, "Told an object", "kind", kind.Kind, "object", client.ObjectKeyFromObject(obj),
		"cause", e.cause, "message", e.message)

	now := metav1.Now()
	err := r.cluster.client.Create(ctx, &corev1.Event{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: cmp.Or(obj.GetNamespace(), metav1.NamespaceDefault),
			Name:      fmt.Sprintf("%s.%x", strings.TrimRight(fmt.Sprintf("%.200s", obj.GetName()), ".-"), now.UnixNano()),
		},
		InvolvedObject: corev1.ObjectReference{
			APIVersion: kind.APIVersion,
			Kind:       kind.Kind,
			Namespace:  obj.GetNamespace(),
			Name:       obj.GetName(),
			UID:        obj.GetUID(),
		},
		Type:           eventType,
		Reason:         string(e.cause),
		Message:        e.message,
		Source:         corev1.EventSource{Component: fieldManager},
		FirstTimestamp: now,
		LastTimestamp:  now,
		Count:          1,
	})
	if err != nil && !namespaceGone(err) && ctx.Err() == nil {
		r.log.Warn("Cannot create an Event", "object", client.ObjectKeyFromObject(obj), "error", err)
	}
}

// namespaceGone reports whether a creation failed because its namespace is deleted.
func namespaceGone(err error) bool {
	return apierrors.IsNotFound(err) || apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause)
}
