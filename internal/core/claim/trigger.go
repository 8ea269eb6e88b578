package claim

import "github.com/zonesmith/zonesmith/internal/core/record"

// Trigger is what led to a change of records. It is only ever reported: no decision depends on it.
type Trigger struct {
	Kind TriggerKind
	// Edit is set for the kinds that concern one object.
	Edit *Edit
}

// Edit is one watched change to an object, which may be the holder of the records, an input of its
// claim, or another claimant.
type Edit struct {
	Object record.Object
	// Manager returns the field manager that made the change, or "" if that is not known. It may be nil.
	Manager func() string
}

// TriggerKind tells triggers apart. The zero value is a trigger that is not known.
type TriggerKind uint8

// The kinds of trigger.
const (
	// ObjectCreated, ObjectEdited and ObjectDeleted come with an Edit.
	ObjectCreated TriggerKind = iota + 1
	ObjectEdited
	ObjectDeleted
	// ObjectsListed is a difference that a list has shown, and no watch.
	ObjectsListed
	// RulesChanged is a change to a DNSZone, a namespace or a grant.
	RulesChanged
	// FirstRead is a difference between the claims and a zone that was read for the first time.
	FirstRead
	// ZoneRead is a change to someone else's records that bears on ours.
	ZoneRead
	// Drift is a change that someone else has made to our records.
	Drift
	// TimeUp is the end of an address hold, of a reservation, or of a target's recovery.
	TimeUp
	// Swept is a sweep that the brake has let by.
	Swept
	// Probed is a change in what a probe finds.
	Probed
	// HeartbeatChanged is another cluster's heartbeat that has stopped or come back.
	HeartbeatChanged
	// ObjectsEdited is several watched changes that were taken in together.
	ObjectsEdited
)
