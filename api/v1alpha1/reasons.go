package v1alpha1

// ConditionReady is the type of the condition that Zonesmith writes on every kind.
const ConditionReady = "Ready"

// ConditionDNSRecordReady takes the place of Ready on Gateways and routes, where Ready has
// another meaning.
const ConditionDNSRecordReady = "DNSRecordReady"

// ConditionRestoring is on a DNSZone while records that it has inherited, as in a rebuilt
// cluster, are kept for holders that are not back.
const ConditionRestoring = "Restoring"

// ConditionWatching is on every DNSZone while Zonesmith cannot follow a kind, and for an hour
// after it has found the cluster put back to an earlier state.
const ConditionWatching = "Watching"

// ConditionSecondariesInSync is on a built-in DNSZone that notifies secondaries. It says whether
// they follow the zone, and has no bearing on Ready.
const ConditionSecondariesInSync = "SecondariesInSync"

// ConditionPaused is on a DNSZone, or on an object that asks for names, while that is paused. It
// says how many changes wait.
const ConditionPaused = "Paused"

// ConditionFailover is on a DNSZone with spec.failover. It says whether this cluster writes its
// heartbeat and sees those of the others, and has no bearing on Ready.
const ConditionFailover = "Failover"

// RouteController is the controllerName of our entry in a route's status.parents.
const RouteController = "zonesmith.dev/dns"

// Reasons of the condition on an object that asks for names.
const (
	// ReasonConfigured means that the backends have accepted every name.
	ReasonConfigured = "DNSRecordConfigured"
	// ReasonPending means that a name waits for something that needs no edit.
	ReasonPending = "DNSRecordPending"
	// ReasonFailed means that a name was refused.
	ReasonFailed = "DNSRecordFailed"
)

// Reasons of the Events that tell a holder of a change to its records.
const (
	// ReasonRecordsChanged means that records were changed or deleted. The message has the old and
	// the new values, the cause, and the field manager that made the edit.
	ReasonRecordsChanged = "RecordsChanged"
	// ReasonRecordsRepaired means that someone else had changed the records in the backend, and
	// Zonesmith has put them back.
	ReasonRecordsRepaired = "RecordsRepaired"
)

// Reasons of the condition on a DNSZone.
const (
	// ReasonZoneReady means that the zone has been read and takes writes.
	ReasonZoneReady = "ZoneReady"
	// ReasonInvalidSpec means that the spec has a fault that the schema let by.
	ReasonInvalidSpec = "InvalidSpec"
	// ReasonDuplicateZone means that an older zone has the same domain and view,
	// or the same place in a backend.
	ReasonDuplicateZone = "DuplicateZone"
	// ReasonSecretMissing means that a Secret, or a key in it, is not there.
	ReasonSecretMissing = "SecretMissing"
	// ReasonBadCredentials means that the key is malformed or was not accepted.
	ReasonBadCredentials = "BadCredentials"
	// ReasonTransferRefused means that the server will not let Zonesmith read the zone.
	ReasonTransferRefused = "TransferRefused"
	// ReasonServerUnreachable means that no server answers.
	ReasonServerUnreachable = "ServerUnreachable"
	// ReasonZoneNotFound means that the backend does not have the zone.
	ReasonZoneNotFound = "ZoneNotFound"
	// ReasonThrottled means that the backend asks Zonesmith to slow down.
	ReasonThrottled = "Throttled"
	// ReasonBackendError means any other failure of the backend.
	ReasonBackendError = "BackendError"
	// ReasonDeletionsBraked means that the brake has stopped a mass deletion.
	// Creations and updates go on.
	ReasonDeletionsBraked = "DeletionsBraked"
	// ReasonDeletionsRefused means that the backend will not delete some of this cluster's names.
	ReasonDeletionsRefused = "DeletionsRefused"
	// ReasonNameServerPending means that a Service which is to give a name server's
	// addresses has none.
	ReasonNameServerPending = "NameServerPending"
	// ReasonSecondariesInSync means, in the condition SecondariesInSync, that every secondary
	// which is notified follows the zone.
	ReasonSecondariesInSync = "InSync"
	// ReasonSecondaryBehind means, in the condition SecondariesInSync, that a secondary answers
	// from an outdated copy of the zone.
	ReasonSecondaryBehind = "SecondaryBehind"
	// ReasonSecondaryFailing means, in the condition SecondariesInSync, that a secondary does not
	// answer for the zone.
	ReasonSecondaryFailing = "SecondaryFailing"
	// ReasonHoldersAwaited means, in the condition Restoring, that the records which a new zone found wait
	// for their holders.
	ReasonHoldersAwaited = "HoldersAwaited"
	// ReasonPreviousOwnersLeft means, in the condition Restoring, that the only records
	// which still wait are those of previous owners. They are never swept.
	ReasonPreviousOwnersLeft = "PreviousOwnersLeft"
	// ReasonKindUnread means, in the condition Watching, that a kind cannot be listed or watched.
	ReasonKindUnread = "KindUnread"
	// ReasonClusterRewound means, in the condition Watching, that etcd was put back to an
	// older snapshot, and everything is listed again.
	ReasonClusterRewound = "ClusterRewound"
	// ReasonPaused means, in the condition Paused, that no change is written.
	ReasonPaused = "Paused"
	// ReasonClustersAlive means, in the condition Failover, that no heartbeat has stopped.
	ReasonClustersAlive = "ClustersAlive"
	// ReasonClusterDead means, in the condition Failover, that another cluster's heartbeat has stopped.
	ReasonClusterDead = "ClusterDead"
	// ReasonHeartbeatFailing means, in the condition Failover, that this cluster cannot write its
	// heartbeat, and so suspends no other.
	ReasonHeartbeatFailing = "HeartbeatFailing"
)

// Reasons of the condition on a DNSSource. Unless it is Ready, the records of its kind stay as they are.
const (
	// ReasonSourceReady means that the kind has been listed, and is watched.
	ReasonSourceReady = "SourceReady"
	// ReasonInvalidExpression means that an expression cannot be compiled.
	ReasonInvalidExpression = "InvalidExpression"
	// ReasonInvalidKind means that the kind is Secret, or Zonesmith or an older DNSSource reads it already.
	ReasonInvalidKind = "InvalidKind"
	// ReasonKindNotFound means that the cluster does not serve the kind.
	ReasonKindNotFound = "KindNotFound"
	// ReasonKindForbidden means that Zonesmith's account may not list and watch the kind.
	ReasonKindForbidden = "KindForbidden"
)

// Outcome is what became of one claimed name.
type Outcome string

// The outcomes.
const (
	// Published means that the backend has accepted the name's records.
	Published Outcome = "Published"
	// Skipped means that the name is left to whoever serves it.
	Skipped Outcome = "Skipped"
	// Pending means that the name waits for something that needs no edit.
	Pending Outcome = "Pending"
	// Refused means that the name waits for someone to change something.
	Refused Outcome = "Refused"
)

// Cause is why a name has its outcome, and the reason of the Event that says so.
type Cause string

// Causes of a name that is published or skipped.
const (
	// CausePublished means that nothing is in the way.
	CausePublished Cause = "Published"
	// CauseNoZone means that the name lies outside every zone.
	CauseNoZone Cause = "NoZone"
	// CauseNoListener means that no listener or server of the object's Gateways serves the name.
	CauseNoListener Cause = "NoListener"
	// CauseTargetsExcluded means that the zone's spec.targets leaves out all of the name's targets.
	CauseTargetsExcluded Cause = "TargetsExcluded"
)

// Causes of a name that is pending.
const (
	// CauseNoAddress means that the object has no address yet.
	CauseNoAddress Cause = "NoAddress"
	// CauseAddressHeld means that the address is gone, and the last one still answers.
	CauseAddressHeld Cause = "AddressHeld"
	// CauseSyncing means that the zone or the cluster has not been read yet.
	CauseSyncing Cause = "Syncing"
	// CauseWriting means that the records are on their way to the backend.
	CauseWriting Cause = "Writing"
	// CauseBackendError means that the zone's backend fails, and is tried again.
	CauseBackendError Cause = "BackendError"
	// CauseWithheld means that the name is free, but waits for another name of an
	// object that gets all or nothing.
	CauseWithheld Cause = "Withheld"
	// CauseDeletionPending means that old records at the name are in the way, and have yet to pass the brake.
	CauseDeletionPending Cause = "DeletionPending"
	// CauseTransferPending means that the name is offered to the object's namespace, and waits
	// for another of its holders or record types. Its holder gets a warning with this reason.
	CauseTransferPending Cause = "TransferPending"
	// CausePaused means that a change to the name waits for the end of a pause.
	CausePaused Cause = "Paused"
	// CauseWithdrawn means that a target of the name was given up, and is left out until its owner has it again.
	CauseWithdrawn Cause = "Withdrawn"
)

// Causes of a name that is refused.
const (
	// CauseInvalidName means that the text is not a host name.
	CauseInvalidName Cause = "InvalidName"
	// CauseInvalidTarget means that the name cannot point there.
	CauseInvalidTarget Cause = "InvalidTarget"
	// CauseInvalidSetting means that a provider's annotation has a bad value.
	CauseInvalidSetting Cause = "InvalidSetting"
	// CauseTooManyNames means that the object lists more than 1,000 names.
	CauseTooManyNames Cause = "TooManyNames"
	// CauseTooLarge means that the object has too many targets, listeners or record sets to work out, or its namespace has reached a limit.
	CauseTooLarge Cause = "TooLarge"
	// CauseUnreadable means that the object, or one that it depends on, cannot be read. It keeps its records.
	CauseUnreadable Cause = "Unreadable"
	// CauseExpressionFailed means that an expression of a DNSSource fails on the object. It keeps its records.
	CauseExpressionFailed Cause = "ExpressionFailed"
	// CauseNotAllowed means that no rule admits the name.
	CauseNotAllowed Cause = "NotAllowed"
	// CauseQuotaExceeded means that the namespace holds all the names it may.
	CauseQuotaExceeded Cause = "QuotaExceeded"
	// CauseNameTaken means that another object, or someone else's record, has the name.
	CauseNameTaken Cause = "NameTaken"
	// CauseNameReserved means that the name is kept for the namespace that last held it.
	CauseNameReserved Cause = "NameReserved"
	// CauseUnsupported means that the zone's backend cannot store the records, or the name has no room for them.
	CauseUnsupported Cause = "Unsupported"
	// CauseBackendRefused means that the zone's backend turned the records down.
	CauseBackendRefused Cause = "BackendRefused"
)

// Causes of a warning, which changes no outcome.
const (
	// CauseInvalidTTL means that the zone's default TTL is used instead.
	CauseInvalidTTL Cause = "InvalidTTL"
	// CauseInvalidAnnotation means that an annotation was ignored.
	CauseInvalidAnnotation Cause = "InvalidAnnotation"
	// CauseInvalidTemplate means that a zone's nameTemplate gives the object no name.
	CauseInvalidTemplate Cause = "InvalidTemplate"
	// CauseDangling means that the name points at an address or a name which its owner has given up.
	CauseDangling Cause = "Dangling"
	// CausePTRNotPublished means that an address of the object does not get its PTR record.
	CausePTRNotPublished Cause = "PTRNotPublished"
	// CauseTargetsDropped means that only some of the targets are published.
	CauseTargetsDropped Cause = "TargetsDropped"
	// CauseAllTargetsUnhealthy means that no target of a name is healthy, so it is answered as if all were.
	CauseAllTargetsUnhealthy Cause = "AllTargetsUnhealthy"
	// CauseProbeNotAllowed means that the zone's rules allow no probe of a target, which then counts as healthy.
	CauseProbeNotAllowed Cause = "ProbeNotAllowed"
	// CauseSteeringIgnored means that a backend, a set identifier or another cluster keeps health, priority or weight from having an effect.
	CauseSteeringIgnored Cause = "SteeringIgnored"
)

// Outcome returns what a cause makes of a name.
func (c Cause) Outcome() Outcome {
	switch c {
	case CausePublished, CauseInvalidTTL, CauseInvalidAnnotation, CauseInvalidTemplate, CauseTargetsDropped,
		CauseAllTargetsUnhealthy, CauseProbeNotAllowed, CauseSteeringIgnored, CauseDangling, CausePTRNotPublished:
		return Published
	case CauseNoZone, CauseNoListener, CauseTargetsExcluded:
		return Skipped
	case CauseNoAddress, CauseAddressHeld, CauseSyncing, CauseWriting, CauseBackendError, CauseWithheld,
		CauseDeletionPending, CauseTransferPending, CausePaused, CauseWithdrawn:
		return Pending
	case CauseInvalidName, CauseInvalidTarget, CauseInvalidSetting, CauseTooManyNames, CauseNotAllowed, CauseQuotaExceeded,
		CauseNameTaken, CauseNameReserved, CauseUnsupported, CauseBackendRefused, CauseTooLarge, CauseUnreadable,
		CauseExpressionFailed:
	}
	return Refused
}
