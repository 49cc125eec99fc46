# For `promtool test rules`. Each case has a machine that deserves the alert, and some that do not.
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: a flight is stuck, a runner is down, and probes lose
    interval: 1m
    input_series:
      - { series: 'ntap_stage_oldest_flight_seconds{instance="a",pipeline="p",profile="1",stage="s"}', values: 0+60x30 }
      - { series: 'ntap_stage_oldest_flight_seconds{instance="b",pipeline="p",profile="1",stage="s"}', values: 2x30 }
      - { series: 'up{instance="c",job="ntap"}', values: 0x30 }
      - { series: 'up{instance="b",job="ntap"}', values: 1x30 }
      - { series: 'ntap_losses_total{instance="d",kind="bad_reads"}', values: 0+1x30 }
      - { series: 'ntap_losses_total{instance="e",kind="missing_hook"}', values: 1x30 }
      - { series: 'ntap_losses_total{instance="b",kind="bad_reads"}', values: 7x30 }
    alert_rule_test:
      - eval_time: 20m
        alertname: NtapFlightsStuck
        exp_alerts:
          - exp_labels: { instance: a, pipeline: p, stage: s, severity: critical }
            exp_annotations: { summary: p on a has a flight that is 20m 0s old and waits in s }
    promql_expr_test:
      - expr: &firing count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - { labels: '{alertname="NtapFlightsStuck",instance="a"}', value: 1 }
          - { labels: '{alertname="NtapDown",instance="c"}', value: 1 }
          - { labels: '{alertname="NtapProbesLosing",instance="d"}', value: 1 }
          - { labels: '{alertname="NtapProbesLosing",instance="e"}', value: 1 }

  - name: failures come steadily, in one burst, before the first scrape, long ago, and never
    interval: 1m
    input_series:
      - { series: 'ntap_flights_failed_total{instance="a",pipeline="p",profile="1"}', values: 0+10x30 }
      - { series: 'ntap_flights_failed_total{instance="a",pipeline="p",profile="2"}', values: 0+4x30 }
      - { series: 'ntap_flights_failed_total{instance="b",pipeline="p",profile="1"}', values: 0x18 1x12 }
      - { series: 'ntap_flights_failed_total{instance="c",pipeline="p",profile="1"}', values: _x18 7x12 }
      - { series: 'ntap_flights_failed_total{instance="d",pipeline="p",profile="1"}', values: 0 9x30 }
      - { series: 'ntap_flights_failed_total{instance="e",pipeline="p",profile="1"}', values: _x18 0x12 }
      - { series: 'ntap_start_time_seconds{instance="c"}', values: _x18 1050x12 }
      - { series: 'ntap_start_time_seconds{instance="d"}', values: 0x30 }
      - { series: 'ntap_start_time_seconds{instance="e"}', values: _x18 1050x12 }
    alert_rule_test:
      - eval_time: 29m
        alertname: NtapFlightsFailing
        exp_alerts:
          - exp_labels: { instance: a, pipeline: p, severity: critical }
            exp_annotations: { summary: 50 flights of p on a failed in the last 5 minutes }
    promql_expr_test:
      - expr: *firing
        eval_time: 20m
        exp_samples:
          - { labels: '{alertname="NtapFlightsFailing",instance="a"}', value: 1 }
          - { labels: '{alertname="NtapFlightsFailing",instance="b"}', value: 1 }
          - { labels: '{alertname="NtapFlightsFailing",instance="c"}', value: 1 }

  - name: of three stages, one is steady, one grows but is tiny, and one grows and matters
    interval: 1m
    input_series:
      - { series: 'ntap_stage_duration_seconds_count{instance="a",pipeline="p",stage="steady"}', values: &count 0+6000x120 }
      - { series: 'ntap_stage_duration_seconds_count{instance="a",pipeline="p",stage="tiny"}', values: *count }
      - { series: 'ntap_stage_duration_seconds_count{instance="a",pipeline="p",stage="drive"}', values: *count }
      - { series: 'ntap_stage_duration_seconds_sum{instance="a",pipeline="p",stage="steady"}', values: 0+400x120 }
      - { series: 'ntap_stage_duration_seconds_sum{instance="a",pipeline="p",stage="tiny"}', values: 0+1x99 100+10x20 }
      - { series: 'ntap_stage_duration_seconds_sum{instance="a",pipeline="p",stage="drive"}', values: 0+100x99 10000+500x20 }
      - { series: 'ntap_flight_duration_seconds_sum{instance="a",pipeline="p"}', values: 0+501x99 50100+910x20 }
    alert_rule_test:
      - { eval_time: 99m, alertname: NtapStageSlowerThanBefore, exp_alerts: [] }
      - eval_time: 120m
        alertname: NtapStageSlowerThanBefore
        exp_alerts:
          - exp_labels: { instance: a, pipeline: p, stage: drive, severity: warning }
            exp_annotations: { summary: drive of p on a takes 5.0 times as long as it did }

  - name: one machine of three is slow, one loses flights, and one has too many groups
    interval: 1m
    input_series:
      - { series: 'ntap_flight_duration_seconds_bucket{instance="a",pipeline="p",profile="1",le="0.001"}', values: 0x30 }
      - { series: 'ntap_flight_duration_seconds_bucket{instance="a",pipeline="p",profile="1",le="0.01"}', values: *count }
      - { series: 'ntap_flight_duration_seconds_bucket{instance="a",pipeline="p",profile="1",le="+Inf"}', values: *count }
      - { series: 'ntap_flight_duration_seconds_bucket{instance="b",pipeline="p",profile="1",le="0.001"}', values: *count }
      - { series: 'ntap_flight_duration_seconds_bucket{instance="b",pipeline="p",profile="1",le="+Inf"}', values: *count }
      - { series: 'ntap_flight_duration_seconds_bucket{instance="c",pipeline="p",profile="1",le="0.001"}', values: *count }
      - { series: 'ntap_flight_duration_seconds_bucket{instance="c",pipeline="p",profile="1",le="+Inf"}', values: *count }
      - { series: 'ntap_flight_duration_seconds_count{instance="a",pipeline="p",profile="1"}', values: *count }
      - { series: 'ntap_flight_duration_seconds_count{instance="a",pipeline="p",profile="1",other="true"}', values: 0+60x30 }
      - { series: 'ntap_flight_duration_seconds_count{instance="b",pipeline="p",profile="1"}', values: *count }
      - { series: 'ntap_flight_duration_seconds_count{instance="c",pipeline="p",profile="1",other="true"}', values: *count }
      - { series: 'ntap_flights_started_total{instance="a",pipeline="p",profile="1"}', values: *count }
      - { series: 'ntap_flights_dropped_total{instance="a",pipeline="p",profile="1"}', values: 0x30 }
      - { series: 'ntap_flights_incomplete_total{instance="a",pipeline="p",profile="1",reason="restarted"}', values: 0+40x30 }
      - { series: 'ntap_flights_started_total{instance="b",pipeline="p",profile="1"}', values: *count }
      - { series: 'ntap_flights_dropped_total{instance="b",pipeline="p",profile="1"}', values: 0+40x30 }
      - { series: 'ntap_flights_incomplete_total{instance="b",pipeline="p",profile="1",reason="restarted"}', values: 0+40x30 }
    promql_expr_test:
      - expr: *firing
        eval_time: 20m
        exp_samples:
          - { labels: '{alertname="NtapMachineSlowerThanPeers",instance="a"}', value: 1 }
          - { labels: '{alertname="NtapFlightsUnmeasured",instance="b"}', value: 1 }
          - { labels: '{alertname="NtapTooManyGroups",instance="c"}', value: 1 }

  - name: one cause costs much, one little, and one did long ago
    interval: 1m
    input_series:
      - { series: 'ntap_flight_duration_seconds_sum{instance="a",pipeline="p",profile="1",op="read"}', values: 0+60x30 }
      - { series: 'ntap_flight_duration_seconds_sum{instance="a",pipeline="p",profile="1",op="write"}', values: 0+40x30 }
      - { series: 'ntap_cause_lost_seconds_total{instance="a",pipeline="p",profile="1",cause="much"}', values: 0+25x30 }
      - { series: 'ntap_cause_lost_seconds_total{instance="a",pipeline="p",profile="1",cause="little"}', values: 0+4x30 }
      - { series: 'ntap_cause_lost_seconds_total{instance="a",pipeline="p",profile="1",cause="past"}', values: 0 90x29 }
    alert_rule_test:
      - eval_time: 20m
        alertname: NtapCauseCostsTime
        exp_alerts:
          - exp_labels: { instance: a, pipeline: p, cause: much, severity: warning }
            exp_annotations: { summary: p on a loses 25% of its time to much }

  - name: an incident is new, one is old, one came before the first scrape, and one machine had none
    interval: 1m
    input_series:
      - { series: 'ntap_incidents_total{instance="new"}', values: 2x49 3x10 }
      - { series: 'ntap_incidents_total{instance="old"}', values: 0x9 1x50 }
      - { series: 'ntap_incidents_total{instance="young"}', values: _x55 1x5 }
      - { series: 'ntap_incidents_total{instance="quiet"}', values: _x55 0x5 }
      - { series: 'ntap_start_time_seconds{instance="new"}', values: 0x60 }
      - { series: 'ntap_start_time_seconds{instance="old"}', values: 0x60 }
      - { series: 'ntap_start_time_seconds{instance="young"}', values: _x55 3280x5 }
      - { series: 'ntap_start_time_seconds{instance="quiet"}', values: _x55 3280x5 }
    promql_expr_test:
      - expr: *firing
        eval_time: 58m
        exp_samples:
          - { labels: '{alertname="NtapIncident",instance="new"}', value: 1 }
          - { labels: '{alertname="NtapIncident",instance="young"}', value: 1 }

  - name: one machine waits for its modules for good, and one for half an hour
    interval: 1m
    input_series:
      - { series: 'ntap_start_time_seconds{instance="a"}', values: 0x70 }
      - { series: 'ntap_start_time_seconds{instance="b"}', values: 0x70 }
      - { series: 'ntap_flights_started_total{instance="b",pipeline="p",profile="1"}', values: _x30 0x40 }
    promql_expr_test:
      - expr: *firing
        eval_time: 50m
        exp_samples: []
      - expr: *firing
        eval_time: 65m
        exp_samples:
          - { labels: '{alertname="NtapTracesNothing",instance="a"}', value: 1 }
