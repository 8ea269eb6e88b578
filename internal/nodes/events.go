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

// reporter writes Events, and logs each of them.
type reporter struct {
	recorder record.EventRecorder
	log      *slog.Logger
	// warned has the reason of each object's current warning, by UID.
	warned sync.Map
}

// info reports a write that was made.
func (r *reporter) info(obj client.Object, n notice) {
	r.log.Info(n.message, "object", obj.GetName(), "reason", n.reason)
	r.recorder.Event(obj, corev1.EventTypeNormal, string(n.reason), n.message)
}

// warn sets or clears an object's current warning, and writes an Event only for a new one. It
// compares reasons and not messages, since a cloud's errors contain request IDs.
func (r *reporter) warn(obj client.Object, n notice) {
	if n.reason == "" {
		r.warned.Delete(obj.GetUID())
	} else if before, _ := r.warned.Swap(obj.GetUID(), n.reason); before != n.reason {
		r.log.Warn(n.message, "object", obj.GetName(), "reason", n.reason)
		r.recorder.Eventf(obj, corev1.EventTypeWarning, string(n.reason), "%.1000s", n.message)
	}
}
