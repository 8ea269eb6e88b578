package nodes

import (
	"log/slog"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/record"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// reason is that of an Event.
type reason string

const (
	reasonInitialized    reason = "Initialized"
	reasonLabelled       reason = "Labelled"
	reasonNoCloud        reason = "NoCloud"
	reasonNotFound       reason = "InstanceNotFound"
	reasonLookupFailed   reason = "LookupFailed"
	reasonNoAddress      reason = "NoAddress"
	reasonStopped        reason = "InstanceStopped"
	reasonGone           reason = "InstanceGone"
	reasonMoved          reason = "InstanceMoved"
	reasonDeletionBraked reason = "DeletionBraked"
	reasonDeleted        reason = "Deleted"
)

// notice is something that the owner of an object should know. Its zero value is nothing.
type notice struct {
	reason  reason
	message string
}

// teller writes Events, each also a line in the log.
type teller struct {
	recorder record.EventRecorder
	log      *slog.Logger
	// warned has the reason of the standing warning, by UID.
	warned sync.Map
}

// did tells of a write.
func (t *teller) did(obj client.Object, n notice) {
	t.log.Info(n.message, "object", obj.GetName(), "reason", n.reason)
	t.recorder.Event(obj, corev1.EventTypeNormal, string(n.reason), n.message)
}

// warn sets or clears an object's standing warning, and tells only of a new one.
// It goes by reason, since a cloud's words differ with every request ID.
func (t *teller) warn(obj client.Object, n notice) {
	if n.reason == "" {
		t.warned.Delete(obj.GetUID())
	} else if before, _ := t.warned.Swap(obj.GetUID(), n.reason); before != n.reason {
		t.log.Warn(n.message, "object", obj.GetName(), "reason", n.reason)
		t.recorder.Eventf(obj, corev1.EventTypeWarning, string(n.reason), "%.1000s", n.message)
	}
}
