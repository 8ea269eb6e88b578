package inspect

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zonesmith/zonesmith/api/v1alpha1"
	"github.com/zonesmith/zonesmith/internal/cli/plan"
	"github.com/zonesmith/zonesmith/internal/core/history"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/kube"
)

const (
	maxChanges    = 10
	eventPageSize = 500
)

// Change is what one Event says of the name.
type Change struct {
	Time    metav1.Time        `json:"time"`
	Object  v1alpha1.ObjectRef `json:"object"`
	Reason  string             `json:"reason"`
	Message string             `json:"message,omitempty"`
}

// lastChanges returns the name's latest changes, oldest first, from the Events that the cluster
// still has. Unread says why there are none, if the Events cannot be listed.
func lastChanges(ctx context.Context, c plan.Cluster, name record.Name, namespace string) (changes []Change, unread string) {
	c.Progress("the Events")
	var events []corev1.Event
	for token, more := "", true; more; more = token != "" {
		var page corev1.EventList
		err := c.Client.List(ctx, &page, client.InNamespace(namespace), client.MatchingFields{"source": kube.Component},
			client.Limit(eventPageSize), client.Continue(token))
		if apierrors.IsForbidden(err) {
			return nil, "not read, since you may not list Events"
		} else if err != nil {
			return nil, fmt.Sprintf("cannot list the Events: %v", err)
		}
		for _, event := range page.Items {
			if message, ok := saysOf(event, name); ok {
				event.Message = message
				events = append(events, event)
			}
		}
		token = page.Continue
	}

	// A timestamp has whole seconds. An Event's name ends in its nanoseconds.
	nanoseconds := func(e corev1.Event) string { return e.Name[strings.LastIndexByte(e.Name, '.')+1:] }
	slices.SortFunc(events, func(a, b corev1.Event) int {
		return cmp.Or(a.LastTimestamp.Compare(b.LastTimestamp.Time), cmp.Compare(nanoseconds(a), nanoseconds(b)))
	})
	for _, e := range events[max(0, len(events)-maxChanges):] {
		o := e.InvolvedObject
		changes = append(changes, Change{e.LastTimestamp, v1alpha1.ObjectRef{Kind: o.Kind, Namespace: o.Namespace, Name: o.Name}, e.Reason, e.Message})
	}
	return changes, ""
}

func saysOf(event corev1.Event, name record.Name) (message string, ok bool) {
	switch event.Reason {
	case v1alpha1.ReasonRecordsChanged, v1alpha1.ReasonRecordsRepaired:
		return history.Concerns(event.Message, name)
	case string(v1alpha1.CausePublished):
		return "published", slices.Contains(strings.Split(strings.TrimPrefix(event.Message, "Published "), ", "), string(name))
	}
	return "", false
}
