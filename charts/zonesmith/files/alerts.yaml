# Alerts for Zonesmith. They expect the target labels job and namespace, which a
# ServiceMonitor gives. Most add up over the replicas, so that a change of leader
# does not start their clocks again.
groups:
- name: zonesmith
  rules:
  - alert: ZonesmithAbsent
    expr: absent(zonesmith_leader)
    for: 5m
    labels: {severity: critical}
    annotations:
      summary: No Zonesmith is being scraped.
      description: >-
        No name is being changed, and built-in zones may not answer. Check that the pods run, and
        read their logs. If they do run, check the target in Prometheus and --metrics-address.

  - alert: ZonesmithNoLeader
    expr: max by (namespace, job) (zonesmith_leader) == 0
    for: 2m
    labels: {severity: critical}
    annotations:
      summary: No replica of Zonesmith writes.
      description: >-
        Names keep their records but follow no change. Run `kubectl -n {{ $labels.namespace }} get lease zonesmith`,
        and look in the logs for why it cannot be taken: the API server, or a missing permission.
        With --dry-run this is expected.

  - alert: ZonesmithSeveralLeaders
    expr: sum by (namespace, job) (zonesmith_leader) > 1
    for: 2m
    labels: {severity: critical}
    annotations:
      summary: "{{ $value }} replicas of Zonesmith write at once."
      description: >-
        They may undo each other's changes. Remove --leader-elect=false, or run one replica.

  - alert: ZonesmithZoneNotReady
    expr: max by (namespace, job, zone) (zonesmith_zone_ready{reason!="DeletionsBraked"}) == 0
    for: 5m
    labels: {severity: critical}
    annotations:
      summary: The DNSZone {{ $labels.zone }} is not Ready.
      description: >-
        Its names may not follow their objects. Run `kubectl describe dnszone {{ $labels.zone }}`:
        the condition gives the cause and the remedy.

  - alert: ZonesmithSecondaryOutOfSync
    expr: max by (namespace, job, zone, secondary) (zonesmith_zone_secondary_in_sync) == 0
    for: 10m
    labels: {severity: warning}
    annotations:
      summary: The secondary {{ $labels.secondary }} does not follow DNSZone {{ $labels.zone }}.
      description: >-
        Its clients get outdated answers, or none. Run `kubectl describe dnszone {{ $labels.zone }}`:
        the condition SecondariesInSync gives the cause.

  - alert: ZonesmithDeletionsBraked
    expr: max by (namespace, job, zone) (zonesmith_zone_braked_names) > 0
    for: 1m
    labels: {severity: warning}
    annotations:
      summary: The brake holds back {{ $value }} deletions in the DNSZone {{ $labels.zone }}.
      description: >-
        The names still answer. Run `kubectl describe dnszone {{ $labels.zone }}` to see them. Then either undo
        the cause, such as a withdrawn grant or a new flag, or allow it with the command in the condition.

  - alert: ZonesmithAllTargetsUnhealthy
    expr: max by (namespace, job, zone) (zonesmith_zone_all_unhealthy_names) > 0
    for: 5m
    labels: {severity: warning}
    annotations:
      summary: '{{ $value }} names in the DNSZone {{ $labels.zone }} have no healthy target.'
      description: >-
        They are answered as if all their targets were healthy. Run `zonesmith status -A` to see the targets
        and what fails, and tell their teams.

  - alert: ZonesmithClusterDead
    expr: min by (namespace, job, zone, owner_id) (zonesmith_zone_cluster_alive) == 0
    for: 1m
    labels: {severity: critical}
    annotations:
      summary: The cluster {{ $labels.owner_id }} has no heartbeat in the DNSZone {{ $labels.zone }}.
      description: >-
        Its shares are suspended, and come back when it does. If it is gone for good, run
        `zonesmith cleanup {{ $labels.zone }} --owner {{ $labels.owner_id }}`.

  - alert: ZonesmithHeartbeatFailing
    expr: max by (namespace, job, zone) (zonesmith_zone_heartbeat_up) == 0
    for: 5m
    labels: {severity: warning}
    annotations:
      summary: This cluster writes no heartbeat in the DNSZone {{ $labels.zone }}.
      description: >-
        It suspends no dead cluster, and the others may suspend it. Run `kubectl describe dnszone {{ $labels.zone }}`
        and see the condition Failover.

  - alert: ZonesmithDanglingRecords
    expr: max by (namespace, job, zone) (zonesmith_zone_dangling_records) > 0
    for: 5m
    labels: {severity: warning}
    annotations:
      summary: "{{ $value }} records in the DNSZone {{ $labels.zone }} point at an address or a name that was given up."
      description: >-
        Whoever gets that target gets their traffic. Run `zonesmith audit` to see them, and have each
        one changed or removed.

  - alert: ZonesmithZonePaused
    expr: max by (namespace, job, zone) (max_over_time(zonesmith_zone_paused[5m])) == 1
    for: 4h
    labels: {severity: warning}
    annotations:
      summary: The DNSZone {{ $labels.zone }} has been paused for four hours.
      description: >-
        Its names do not follow their objects. Run `zonesmith plan --live` to see the changes that wait,
        and remove spec.paused to make them.

  - alert: ZonesmithObjectsPaused
    expr: max by (namespace, job) (max_over_time(zonesmith_paused_objects[5m])) > 0
    for: 24h
    labels: {severity: warning}
    annotations:
      summary: Objects have been paused for a day, {{ $value }} of them now.
      description: >-
        Their names do not follow their addresses. Run `zonesmith plan --live` to see the objects and the
        changes that wait, and ask their teams to remove the annotation zonesmith.dev/paused.

  - alert: ZonesmithZoneNotRead
    expr: >-
      time() - max by (namespace, job, zone) (zonesmith_zone_last_read_timestamp_seconds)
      > on (namespace, job) group_left () 3 * max by (namespace, job) (zonesmith_resync_interval_seconds)
    for: 10m
    labels: {severity: warning}
    annotations:
      summary: The DNSZone {{ $labels.zone }} was last read {{ $value | humanizeDuration }} ago.
      description: >-
        What others have changed in it is neither seen nor repaired. Run `kubectl describe dnszone {{ $labels.zone }}`,
        and check that the backend lets Zonesmith list or transfer the zone.

  - alert: ZonesmithChangesDelayed
    expr: max by (namespace, job, zone) (zonesmith_zone_queue_wait_seconds) > 120
    for: 5m
    labels: {severity: warning}
    annotations:
      summary: A change to the DNSZone {{ $labels.zone }} has waited for {{ $value | humanizeDuration }}.
      description: >-
        Run `kubectl describe dnszone {{ $labels.zone }}`. If the zone is Ready, its backend is slower than the
        changes come: look in the log for a name that changes again and again, or raise the provider's quota.

  - alert: ZonesmithBackendErrors
    expr: >-
      sum by (namespace, job, zone) (rate(zonesmith_backend_errors_total{reason!="Refused"}[15m]))
      / sum by (namespace, job, zone) (rate(zonesmith_backend_calls_total[15m])) > 0.25
    for: 20m
    labels: {severity: warning}
    annotations:
      summary: "{{ $value | humanizePercentage }} of the calls to the backend of the DNSZone {{ $labels.zone }} fail."
      description: >-
        Look at zonesmith_backend_errors_total by reason. For Throttled, raise the provider's quota or --resync.
        For Stale, find who else writes these names. For the others, read the leader's log.

  - alert: ZonesmithNamesRefusedByBackend
    expr: max by (namespace, job, zone) (zonesmith_names{cause="BackendRefused"}) > 0
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: The backend of the DNSZone {{ $labels.zone }} refuses {{ $value }} names.
      description: >-
        The zone's rules allow them, and the server does not. Run `zonesmith status -A` for its words, and
        widen its update policy or quota, or narrow the zone's rules to match.

  - alert: ZonesmithStatusBacklog
    expr: max by (namespace, job, queue) (zonesmith_status_queue_depth) > 100
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: "{{ $value }} objects wait for their status in the queue {{ $labels.queue }}."
      description: >-
        DNS is not held up, but conditions are behind. Check the API server's latency, and whether its
        priority and fairness rules throttle Zonesmith's service account.

  - alert: ZonesmithServerFailures
    expr: >-
      sum by (namespace, job, instance) (rate(zonesmith_dns_queries_total{code="SERVFAIL"}[5m]))
      / sum by (namespace, job, instance) (rate(zonesmith_dns_queries_total[5m])) > 0.05
    for: 5m
    labels: {severity: critical}
    annotations:
      summary: The name server at {{ $labels.instance }} fails {{ $value | humanizePercentage }} of its queries.
      description: >-
        It answers SERVFAIL until it has loaded its zones. Check its /readyz and its log, and that it may
        list DNSZones and DNSRecords.

  - alert: ZonesmithKindUnread
    expr: min by (namespace, job, resource) (zonesmith_watch_up) == 0
    for: 5m
    labels: {severity: warning}
    annotations:
      summary: Zonesmith cannot list or watch {{ $labels.resource }}.
      description: >-
        Changes to them go unseen, and the names that depend on them stay as they are. Run
        `kubectl describe dnszones` and read the condition Watching, or else Zonesmith's log.

  - alert: ZonesmithClusterRewound
    expr: sum by (namespace, job) (increase(zonesmith_watch_rewinds_total[1h])) > 0
    for: 1m
    labels: {severity: warning}
    annotations:
      summary: The cluster has gone back to an earlier state, as after a restore of etcd.
      description: >-
        Zonesmith has noticed, and lists everything again. The names of objects that were lost are deleted,
        unless the brake holds them back. Run `kubectl get dnszones`, and apply the lost objects again.
