package metrics

// Section is a part of the reference.
type Section struct {
	Title, Note string
	Families    []Family
}

// Sections lists every family.
func Sections() []Section {
	return []Section{
		{"Every replica", "", []Family{BuildInfo, Leader, ResyncInterval, WatchUp, WatchRewinds, DNSQueries, DNSLimited}},
		{"The leader", "These start afresh with each term, and a zone's go when the zone does.", []Family{
			Names, QueueDepth,
			ZoneInfo, ZoneReady, OwnedNames, QueuedNames, OldestQueued, BrakedNames, DanglingRecords, LastRead, SecondaryInSync,
			ZonePaused, PausedNames, PausedObjects,
			UnhealthyTargets, AllUnhealthyNames, ClusterAlive, Heartbeating, ProbedTargets, Probes,
			Changes, PublishDuration, BackendCalls, BackendErrors, BackendDuration,
		}},
		{"zonesmith-nodes", "It has `zonesmith_build_info` and the two of watches too.", []Family{NodesLookups}},
	}
}

// The metrics of every replica.
var (
	BuildInfo = Family{
		Name: "zonesmith_build_info", Type: Gauge, Labels: []string{"version", "goversion"},
		Help: "Always 1. The labels say which build runs.",
	}
	Leader = Family{
		Name: "zonesmith_leader", Type: Gauge,
		Help: "1 on the replica that writes, and 0 on a standby or a dry run.",
	}
	ResyncInterval = Family{
		Name: "zonesmith_resync_interval_seconds", Type: Gauge,
		Help: "The value of --resync: how often each zone should be read.",
	}
	WatchUp = Family{
		Name: "zonesmith_watch_up", Type: Gauge, Labels: []string{"resource"},
		Help: "0 if a kind that Zonesmith needs has not been listed and watched for ten seconds, and else 1.",
	}
	WatchRewinds = Family{
		Name: "zonesmith_watch_rewinds_total", Type: Counter,
		Help: "Watches that were found ahead of the API server, as after a restore of etcd, and were listed again.",
	}
	DNSQueries = Family{
		Name: "zonesmith_dns_queries_total", Type: Counter, Labels: []string{"code"},
		Help: "Queries that the built-in name server has answered, by response code, such as NOERROR or NXDOMAIN.",
	}
	DNSLimited = Family{
		Name: "zonesmith_dns_limited_total", Type: Counter, Labels: []string{"action"},
		Help: "UDP queries that met the rate limit, or found 32 updates or signed queries under way. The action is truncated or dropped.",
	}
)

// The metrics of the leader. The label zone is the name of a DNSZone.
var (
	Names = Family{
		Name: "zonesmith_names", Type: Gauge, Labels: []string{"zone", "verdict", "cause"},
		Help: "Names that objects ask for, by verdict (published, skipped, pending or refused) and its cause. " +
			"A name counts once for each object and view. The zone is empty for one that lies in none, and for an object that is refused as a whole.",
	}
	QueueDepth = Family{
		Name: "zonesmith_status_queue_depth", Type: Gauge, Labels: []string{"queue"},
		Help: "Objects whose status is due to be checked or written. The queue is conditions, access or zone-status.",
	}
	ZoneInfo = Family{
		Name: "zonesmith_zone_info", Type: Gauge, Labels: []string{"zone", "domain", "view", "backend"},
		Help: "Always 1. The labels describe the zone.",
	}
	ZoneReady = Family{
		Name: "zonesmith_zone_ready", Type: Gauge, Labels: []string{"zone", "reason"},
		Help: "1 if the zone is Ready, and else 0. The reason is that of its condition, or Syncing before its first read.",
	}
	OwnedNames = Family{
		Name: "zonesmith_zone_owned_names", Type: Gauge, Labels: []string{"zone"},
		Help: "Names that have this cluster's records in the backend.",
	}
	QueuedNames = Family{
		Name: "zonesmith_zone_queued_names", Type: Gauge, Labels: []string{"zone"},
		Help: "Names whose change waits to be written, or is being written. Braked, paused and refused ones do not count.",
	}
	OldestQueued = Family{
		Name: "zonesmith_zone_queue_wait_seconds", Type: Gauge, Labels: []string{"zone"},
		Help: "How long the first change in that queue has waited, or 0 if there is none.",
	}
	BrakedNames = Family{
		Name: "zonesmith_zone_braked_names", Type: Gauge, Labels: []string{"zone"},
		Help: "Names whose deletion the brake holds back.",
	}
	DanglingRecords = Family{
		Name: "zonesmith_zone_dangling_records", Type: Gauge, Labels: []string{"zone"},
		Help: "Records in the backend, this cluster's or foreign, whose target was given up by its owner. Always 0 for a zone without spec.dangling.",
	}
	ZonePaused = Family{
		Name: "zonesmith_zone_paused", Type: Gauge, Labels: []string{"zone"},
		Help: "1 if the zone has spec.paused, and else 0.",
	}
	PausedNames = Family{
		Name: "zonesmith_zone_paused_names", Type: Gauge, Labels: []string{"zone"},
		Help: "Names whose change the zone's pause holds back.",
	}
	PausedObjects = Family{
		Name: "zonesmith_paused_objects", Type: Gauge,
		Help: "Objects that have the annotation zonesmith.dev/paused. The changes that wait are in zonesmith_names, with the cause Paused.",
	}
	UnhealthyTargets = Family{
		Name: "zonesmith_zone_unhealthy_targets", Type: Gauge, Labels: []string{"zone"},
		Help: "Targets of this cluster that fail their health check. A target counts once for each name and object.",
	}
	AllUnhealthyNames = Family{
		Name: "zonesmith_zone_all_unhealthy_names", Type: Gauge, Labels: []string{"zone"},
		Help: "Names that have no healthy target in any cluster, and so are answered with unhealthy ones.",
	}
	ClusterAlive = Family{
		Name: "zonesmith_zone_cluster_alive", Type: Gauge, Labels: []string{"zone", "owner_id"},
		Help: "For each other cluster with a heartbeat in the zone, 0 if that has stopped, and else 1.",
	}
	Heartbeating = Family{
		Name: "zonesmith_zone_heartbeat_up", Type: Gauge, Labels: []string{"zone"},
		Help: "For a zone with spec.failover, 1 if this cluster's last heartbeat was written, and else 0.",
	}
	ProbedTargets = Family{
		Name: "zonesmith_probed_targets", Type: Gauge,
		Help: "Probes that are being repeated.",
	}
	Probes = Family{
		Name: "zonesmith_probes_total", Type: Counter, Labels: []string{"result"},
		Help: "Single probes, by their result, such as passed or timeout.",
	}
	SecondaryInSync = Family{
		Name: "zonesmith_zone_secondary_in_sync", Type: Gauge, Labels: []string{"zone", "secondary"},
		Help: "0 if a secondary that a built-in zone notifies has lacked a change, or given no serial, for 15 seconds, and else 1.",
	}
	LastRead = Family{
		Name: "zonesmith_zone_last_read_timestamp_seconds", Type: Gauge, Labels: []string{"zone"},
		Help: "When the zone was last read completely, or found unchanged since then. Absent before the first read.",
	}
	Changes = Family{
		Name: "zonesmith_changes_total", Type: Counter, Labels: []string{"zone", "action"},
		Help: "Changes to names that the backend has accepted. The action is create, update or delete.",
	}
	PublishDuration = Family{
		Name: "zonesmith_publish_duration_seconds", Type: Histogram, Labels: []string{"zone"},
		Help:    "Time from when Zonesmith found that a name must change until the backend accepted the change.",
		Buckets: []float64{.005, .01, .025, .05, .1, .25, .5, 1, 2.5, 5, 10, 30, 60, 300},
	}
	BackendCalls = Family{
		Name: "zonesmith_backend_calls_total", Type: Counter, Labels: []string{"zone", "operation"},
		Help: "Calls to the backend. The operation is read, of the whole zone, write, of one batch, check, of the serial, or heartbeat. One call may take several requests.",
	}
	BackendErrors = Family{
		Name: "zonesmith_backend_errors_total", Type: Counter, Labels: []string{"zone", "operation", "reason"},
		Help: "Calls that failed. The reason is one of a zone's condition, or Refused for a batch that was turned down, or Stale for one that met someone else's change.",
	}
	BackendDuration = Family{
		Name: "zonesmith_backend_call_duration_seconds", Type: Histogram, Labels: []string{"zone", "operation"},
		Help:    "How long calls to the backend took, failed ones too.",
		Buckets: []float64{.005, .025, .1, .25, 1, 2.5, 10, 60},
	}
)

// NodesLookups is the one metric that only zonesmith-nodes has.
var NodesLookups = Family{
	Name: "zonesmith_nodes_lookups_total", Type: Counter, Labels: []string{"cloud", "state"},
	Help: "Instances looked up, by cloud and by the state that was found.",
}
