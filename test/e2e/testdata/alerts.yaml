# Cases for "promtool test rules". Each says which alerts fire, all of them, at a time.
rule_files: [../../../charts/zonesmith/files/alerts.yaml]
tests:
- name: A healthy pair is silent, whatever its tenants ask for
  interval: 1m
  input_series:
  - {series: 'zonesmith_leader{namespace="dns", job="zonesmith", instance="a"}', values: 1x60}
  - {series: 'zonesmith_leader{namespace="dns", job="zonesmith", instance="b"}', values: 0x60}
  - {series: 'zonesmith_resync_interval_seconds{namespace="dns", job="zonesmith", instance="a"}', values: 600x60}
  - {series: 'zonesmith_zone_ready{namespace="dns", job="zonesmith", instance="a", zone="z", reason="ZoneReady"}', values: 1x60}
  - {series: 'zonesmith_zone_braked_names{namespace="dns", job="zonesmith", instance="a", zone="z"}', values: 0x60}
  - {series: 'zonesmith_zone_last_read_timestamp_seconds{namespace="dns", job="zonesmith", instance="a", zone="z"}', values: 0+60x60}
  - {series: 'zonesmith_zone_queue_wait_seconds{namespace="dns", job="zonesmith", instance="a", zone="z"}', values: 1x60}
  - {series: 'zonesmith_status_queue_depth{namespace="dns", job="zonesmith", instance="a", queue="conditions"}', values: 3x60}
  - {series: 'zonesmith_names{namespace="dns", job="zonesmith", instance="a", zone="z", verdict="refused", cause="NameTaken"}', values: 50x60}
  - {series: 'zonesmith_backend_calls_total{namespace="dns", job="zonesmith", instance="a", zone="z", operation="write"}', values: 0+10x60}
  - {series: 'zonesmith_backend_errors_total{namespace="dns", job="zonesmith", instance="a", zone="z", operation="write", reason="Stale"}', values: 0+1x60}
  - {series: 'zonesmith_backend_errors_total{namespace="dns", job="zonesmith", instance="a", zone="z", operation="write", reason="Refused"}', values: 0+8x60}
  - {series: 'zonesmith_dns_queries_total{namespace="dns", job="zonesmith", instance="a", code="NOERROR"}', values: 0+600x60}
  - {series: 'zonesmith_dns_queries_total{namespace="dns", job="zonesmith", instance="a", code="SERVFAIL"}', values: 7x60}
  promql_expr_test:
  - eval_time: 50m
    expr: &firing 'count by (alertname, zone) (ALERTS{alertstate="firing"})'
    exp_samples: []

- name: Nothing is scraped
  interval: 1m
  input_series: []
  promql_expr_test:
  - {eval_time: 4m, expr: *firing, exp_samples: []}
  - {eval_time: 6m, expr: *firing, exp_samples: [{labels: '{alertname="ZonesmithAbsent"}', value: 1}]}

- name: Nobody leads, and then two do
  interval: 1m
  input_series:
  - {series: 'zonesmith_leader{namespace="dns", job="zonesmith", instance="a"}', values: 1 0 1 0x4 1x5}
  - {series: 'zonesmith_leader{namespace="dns", job="zonesmith", instance="b"}', values: 0x7 1x5}
  promql_expr_test:
  - {eval_time: 2m, expr: *firing, exp_samples: []}
  - {eval_time: 6m, expr: *firing, exp_samples: [{labels: '{alertname="ZonesmithNoLeader"}', value: 1}]}
  - {eval_time: 12m, expr: *firing, exp_samples: [{labels: '{alertname="ZonesmithSeveralLeaders"}', value: 1}]}

- name: A zone stays broken through a change of leader and of reason
  interval: 1m
  input_series:
  - {series: 'zonesmith_leader{namespace="dns", job="zonesmith", instance="a"}', values: 1x60}
  - {series: 'zonesmith_zone_ready{namespace="dns", job="zonesmith", instance="a", zone="z", reason="ServerUnreachable"}', values: 0 0 0 stale}
  - {series: 'zonesmith_zone_ready{namespace="dns", job="zonesmith", instance="b", zone="z", reason="BadCredentials"}', values: _ _ _ 0x5}
  promql_expr_test:
  - {eval_time: 4m, expr: *firing, exp_samples: []}
  - {eval_time: 6m, expr: *firing, exp_samples: [{labels: '{alertname="ZonesmithZoneNotReady", zone="z"}', value: 1}]}

- name: The brake gives one alert, and not two
  interval: 1m
  input_series:
  - {series: 'zonesmith_leader{namespace="dns", job="zonesmith", instance="a"}', values: 1x60}
  - {series: 'zonesmith_zone_ready{namespace="dns", job="zonesmith", instance="a", zone="z", reason="DeletionsBraked"}', values: 0x10}
  - {series: 'zonesmith_zone_braked_names{namespace="dns", job="zonesmith", instance="a", zone="z"}', values: 40x10}
  promql_expr_test:
  - {eval_time: 9m, expr: *firing, exp_samples: [{labels: '{alertname="ZonesmithDeletionsBraked", zone="z"}', value: 1}]}

- name: One secondary stays behind, and another catches up
  interval: 1m
  input_series:
  - {series: 'zonesmith_leader{namespace="dns", job="zonesmith", instance="a"}', values: 1x60}
  - {series: 'zonesmith_zone_secondary_in_sync{namespace="dns", job="zonesmith", instance="a", zone="z", secondary="192.0.2.1:53"}', values: 0x20}
  - {series: 'zonesmith_zone_secondary_in_sync{namespace="dns", job="zonesmith", instance="a", zone="z", secondary="192.0.2.2:53"}', values: 0x5 1x15}
  promql_expr_test:
  - {eval_time: 9m, expr: *firing, exp_samples: []}
  - {eval_time: 11m, expr: *firing, exp_samples: [{labels: '{alertname="ZonesmithSecondaryOutOfSync", zone="z"}', value: 1}]}

- name: A zone misses its resyncs
  interval: 1m
  input_series:
  - {series: 'zonesmith_leader{namespace="dns", job="zonesmith", instance="a"}', values: 1x60}
  - {series: 'zonesmith_resync_interval_seconds{namespace="dns", job="zonesmith", instance="a"}', values: 600x60}
  - {series: 'zonesmith_zone_last_read_timestamp_seconds{namespace="dns", job="zonesmith", instance="a", zone="z"}', values: 0x60}
  promql_expr_test:
  - {eval_time: 39m, expr: *firing, exp_samples: []}
  - {eval_time: 45m, expr: *firing, exp_samples: [{labels: '{alertname="ZonesmithZoneNotRead", zone="z"}', value: 1}]}

- name: A change is not written
  interval: 1m
  input_series:
  - {series: 'zonesmith_leader{namespace="dns", job="zonesmith", instance="a"}', values: 1x60}
  - {series: 'zonesmith_zone_queue_wait_seconds{namespace="dns", job="zonesmith", instance="a", zone="z"}', values: 0+60x10}
  promql_expr_test:
  - {eval_time: 6m, expr: *firing, exp_samples: []}
  - {eval_time: 9m, expr: *firing, exp_samples: [{labels: '{alertname="ZonesmithChangesDelayed", zone="z"}', value: 1}]}

- name: Half of the calls fail
  interval: 1m
  input_series:
  - {series: 'zonesmith_leader{namespace="dns", job="zonesmith", instance="a"}', values: 1x60}
  - {series: 'zonesmith_backend_calls_total{namespace="dns", job="zonesmith", instance="a", zone="z", operation="write"}', values: 0+10x30}
  - {series: 'zonesmith_backend_errors_total{namespace="dns", job="zonesmith", instance="a", zone="z", operation="write", reason="Throttled"}', values: 0+5x30}
  promql_expr_test:
  - {eval_time: 15m, expr: *firing, exp_samples: []}
  - {eval_time: 25m, expr: *firing, exp_samples: [{labels: '{alertname="ZonesmithBackendErrors", zone="z"}', value: 1}]}

- name: The backend refuses names
  interval: 1m
  input_series:
  - {series: 'zonesmith_leader{namespace="dns", job="zonesmith", instance="a"}', values: 1x60}
  - {series: 'zonesmith_names{namespace="dns", job="zonesmith", instance="a", zone="z", verdict="refused", cause="BackendRefused"}', values: 2x20}
  promql_expr_test:
  - {eval_time: 10m, expr: *firing, exp_samples: []}
  - {eval_time: 16m, expr: *firing, exp_samples: [{labels: '{alertname="ZonesmithNamesRefusedByBackend", zone="z"}', value: 1}]}

- name: Conditions fall behind
  interval: 1m
  input_series:
  - {series: 'zonesmith_leader{namespace="dns", job="zonesmith", instance="a"}', values: 1x60}
  - {series: 'zonesmith_status_queue_depth{namespace="dns", job="zonesmith", instance="a", queue="conditions"}', values: 5000x20}
  promql_expr_test:
  - {eval_time: 10m, expr: *firing, exp_samples: []}
  - {eval_time: 16m, expr: *firing, exp_samples: [{labels: '{alertname="ZonesmithStatusBacklog"}', value: 1}]}

- name: One replica has not loaded its zones
  interval: 1m
  input_series:
  - {series: 'zonesmith_leader{namespace="dns", job="zonesmith", instance="a"}', values: 1x60}
  - {series: 'zonesmith_dns_queries_total{namespace="dns", job="zonesmith", instance="a", code="NOERROR"}', values: 0+60000x10}
  - {series: 'zonesmith_dns_queries_total{namespace="dns", job="zonesmith", instance="b", code="SERVFAIL"}', values: 0+60x10}
  promql_expr_test:
  - {eval_time: 4m, expr: *firing, exp_samples: []}
  - {eval_time: 9m, expr: *firing, exp_samples: [{labels: '{alertname="ZonesmithServerFailures"}', value: 1}]}

- name: A kind cannot be listed, and then etcd is restored
  interval: 1m
  input_series:
  - {series: 'zonesmith_leader{namespace="dns", job="zonesmith", instance="a"}', values: 1x90}
  - {series: 'zonesmith_watch_up{namespace="dns", job="zonesmith", instance="a", resource="services"}', values: 1x90}
  - {series: 'zonesmith_watch_up{namespace="dns", job="zonesmith", instance="a", resource="nodes"}', values: 0x8 1x80}
  - {series: 'zonesmith_watch_rewinds_total{namespace="dns", job="zonesmith", instance="a"}', values: 0x12 9x70}
  promql_expr_test:
  - {eval_time: 4m, expr: *firing, exp_samples: []}
  - {eval_time: 7m, expr: *firing, exp_samples: [{labels: '{alertname="ZonesmithKindUnread"}', value: 1}]}
  - {eval_time: 16m, expr: *firing, exp_samples: [{labels: '{alertname="ZonesmithClusterRewound"}', value: 1}]}
  - {eval_time: 80m, expr: *firing, exp_samples: []}

- name: An alert says what is wrong, and what to do
  interval: 1m
  input_series:
  - {series: 'zonesmith_zone_braked_names{namespace="dns", job="zonesmith", instance="a", zone="z"}', values: 40x10}
  alert_rule_test:
  - eval_time: 2m
    alertname: ZonesmithDeletionsBraked
    exp_alerts:
    - exp_labels: {severity: warning, namespace: dns, job: zonesmith, zone: z}
      exp_annotations:
        summary: The brake holds back 40 deletions in the DNSZone z.
        description: >-
          The names still answer. Run `kubectl describe dnszone z` to see them. Then either undo
          the cause, such as a withdrawn grant or a new flag, or allow it with the command in the condition.

- name: A zone's pause is forgotten through a change of leader, and another's ends in time
  interval: 1m
  input_series:
  - {series: 'zonesmith_leader{namespace="dns", job="zonesmith", instance="a"}', values: 1x300}
  - {series: 'zonesmith_zone_paused{namespace="dns", job="zonesmith", instance="a", zone="z"}', values: 1x100 stale}
  - {series: 'zonesmith_zone_paused{namespace="dns", job="zonesmith", instance="b", zone="z"}', values: _x103 1x200}
  - {series: 'zonesmith_zone_paused{namespace="dns", job="zonesmith", instance="a", zone="brief"}', values: 1x200 0x100}
  promql_expr_test:
  - {eval_time: 235m, expr: *firing, exp_samples: []}
  - {eval_time: 245m, expr: *firing, exp_samples: [{labels: '{alertname="ZonesmithZonePaused", zone="z"}', value: 1}]}

- name: A name has no healthy target
  interval: 1m
  input_series:
  - {series: 'zonesmith_leader{namespace="dns", job="zonesmith", instance="a"}', values: 1x30}
  - {series: 'zonesmith_zone_all_unhealthy_names{namespace="dns", job="zonesmith", instance="a", zone="z"}', values: 0x8 2x20}
  promql_expr_test:
  - {eval_time: 10m, expr: *firing, exp_samples: []}
  - {eval_time: 20m, expr: *firing, exp_samples: [{labels: '{alertname="ZonesmithAllTargetsUnhealthy", zone="z"}', value: 1}]}

- name: Another cluster dies
  interval: 1m
  input_series:
  - {series: 'zonesmith_leader{namespace="dns", job="zonesmith", instance="a"}', values: 1x30}
  - {series: 'zonesmith_zone_cluster_alive{namespace="dns", job="zonesmith", instance="a", zone="z", owner_id="west"}', values: 1x11 0x15}
  promql_expr_test:
  - {eval_time: 10m, expr: *firing, exp_samples: []}
  - {eval_time: 20m, expr: *firing, exp_samples: [{labels: '{alertname="ZonesmithClusterDead", zone="z"}', value: 1}]}

- name: The heartbeat cannot be written
  interval: 1m
  input_series:
  - {series: 'zonesmith_leader{namespace="dns", job="zonesmith", instance="a"}', values: 1x30}
  - {series: 'zonesmith_zone_heartbeat_up{namespace="dns", job="zonesmith", instance="a", zone="z"}', values: 1x8 0x20}
  promql_expr_test:
  - {eval_time: 10m, expr: *firing, exp_samples: []}
  - {eval_time: 20m, expr: *firing, exp_samples: [{labels: '{alertname="ZonesmithHeartbeatFailing", zone="z"}', value: 1}]}

- name: An object's pause is forgotten
  interval: 4m
  input_series:
  - {series: 'zonesmith_leader{namespace="dns", job="zonesmith", instance="a"}', values: 1x400}
  - {series: 'zonesmith_paused_objects{namespace="dns", job="zonesmith", instance="a"}', values: 0x14 1x385}
  promql_expr_test:
  - {eval_time: 24h, expr: *firing, exp_samples: []}
  - {eval_time: 26h, expr: *firing, exp_samples: [{labels: '{alertname="ZonesmithObjectsPaused"}', value: 1}]}

- name: A record dangles in one zone, and is mended soon in another
  interval: 1m
  input_series:
  - {series: 'zonesmith_leader{namespace="dns", job="zonesmith", instance="a"}', values: 1x20}
  - {series: 'zonesmith_zone_dangling_records{namespace="dns", job="zonesmith", instance="a", zone="z"}', values: 2x20}
  - {series: 'zonesmith_zone_dangling_records{namespace="dns", job="zonesmith", instance="a", zone="brief"}', values: 1x3 0x16}
  promql_expr_test:
  - {eval_time: 4m, expr: *firing, exp_samples: []}
  - {eval_time: 7m, expr: *firing, exp_samples: [{labels: '{alertname="ZonesmithDanglingRecords", zone="z"}', value: 1}]}
