# Prometheus's alert rules for `ntaprun --listen`. They suit any pipeline, and name no absolute
# latency: a stage is compared with its own past, and a machine with its peers.
groups:
  - name: ntap-latency
    rules:
      - alert: NtapFlightsStuck
        expr: max without (profile) (ntap_stage_oldest_flight_seconds) > 10
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: >-
            {{ $labels.pipeline }} on {{ $labels.instance }} has a flight that is
            {{ $value | humanizeDuration }} old and waits in {{ $labels.stage }}

      # Any failure counts: a disk that is well fails no I/O. The second term is for those that
      # came before the first scrape, in which increase() sees no rise.
      - alert: NtapFlightsFailing
        expr: |
          max without (profile) (
            increase(ntap_flights_failed_total[5m]) > 0
            or ntap_flights_failed_total > 0
              and on (job, instance) (time() - ntap_start_time_seconds < 300)
          )
        labels:
          severity: critical
        annotations:
          summary: >-
            {{ $value | printf "%.0f" }} flights of {{ $labels.pipeline }} on {{ $labels.instance }}
            failed in the last 5 minutes

      # The second term is for one that came before the first scrape.
      - alert: NtapIncident
        expr: |
          increase(ntap_incidents_total[15m]) > 0
          or ntap_incidents_total > 0
            and on (job, instance) (time() - ntap_start_time_seconds < 900)
        labels:
          severity: warning
        annotations:
          summary: >-
            The flight recorder on {{ $labels.instance }} was set off in the last 15 minutes;
            `ntap report` reads what it saved

      # The share at which a report makes a finding of it.
      - alert: NtapCauseCostsTime
        expr: |
          max without (profile) (
            rate(ntap_cause_lost_seconds_total[5m])
            / on (job, instance, pipeline, profile) group_left
            sum by (job, instance, pipeline, profile) (rate(ntap_flight_duration_seconds_sum[5m]))
          ) > 0.05
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: >-
            {{ $labels.pipeline }} on {{ $labels.instance }} loses
            {{ $value | humanizePercentage }} of its time to {{ $labels.cause }}

      # Each group is judged alone, so a shift to larger I/Os is no alarm. The stage must hold a
      # quarter of the group's time, and the group must see a flight a second.
      - alert: NtapStageSlowerThanBefore
        expr: |
          (
            rate(ntap_stage_duration_seconds_sum[5m]) / rate(ntap_stage_duration_seconds_count[5m])
          ) / (
            rate(ntap_stage_duration_seconds_sum[1h] offset 30m)
            / rate(ntap_stage_duration_seconds_count[1h] offset 30m)
          ) > 3
          and rate(ntap_stage_duration_seconds_count[5m]) > 1
          and rate(ntap_stage_duration_seconds_sum[5m])
            / ignoring (stage) group_left rate(ntap_flight_duration_seconds_sum[5m]) > 0.25
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: >-
            {{ $labels.stage }} of {{ $labels.pipeline }} on {{ $labels.instance }} takes
            {{ $value | printf "%.1f" }} times as long as it did

      - record: instance_pipeline:ntap_flight_duration_seconds:p99_5m
        expr: |
          histogram_quantile(0.99, sum by (instance, pipeline, le) (
            rate(ntap_flight_duration_seconds_bucket{profile="1"}[5m])))
          and sum by (instance, pipeline) (
            rate(ntap_flight_duration_seconds_count{profile="1"}[5m])) > 1

      - alert: NtapMachineSlowerThanPeers
        expr: |
          instance_pipeline:ntap_flight_duration_seconds:p99_5m
          / on (pipeline) group_left
          quantile by (pipeline) (0.5, instance_pipeline:ntap_flight_duration_seconds:p99_5m) > 3
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: >-
            The p99 of {{ $labels.pipeline }} on {{ $labels.instance }} is
            {{ $value | printf "%.1f" }} times that of the median machine

  - name: ntap-measuring
    rules:
      - alert: NtapDown
        expr: up{job="ntap"} == 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: ntap on {{ $labels.instance }} does not answer

      - alert: NtapTracesNothing
        expr: ntap_start_time_seconds unless on (job, instance) ntap_flights_started_total
        for: 1h
        labels:
          severity: info
        annotations:
          summary: ntap on {{ $labels.instance }} still waits for a module or a program to trace

      - alert: NtapFlightsUnmeasured
        expr: |
          (
            rate(ntap_flights_dropped_total{profile="1"}[5m])
            + sum without (reason) (rate(ntap_flights_incomplete_total[5m]))
          ) / rate(ntap_flights_started_total[5m]) > 0.01
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: >-
            {{ $value | humanizePercentage }} of the flights of {{ $labels.pipeline }} on
            {{ $labels.instance }} are dropped or incomplete, and in no histogram

      - alert: NtapProbesLosing
        expr: rate(ntap_losses_total[5m]) > 0 or ntap_losses_total{kind="missing_hook"} > 0
        for: 15m
        labels:
          severity: info
        annotations:
          summary: The probes on {{ $labels.instance }} have losses of the kind {{ $labels.kind }}

      - alert: NtapTooManyGroups
        expr: |
          sum by (instance, pipeline, profile) (
            rate(ntap_flight_duration_seconds_count{other="true"}[5m]))
          / sum by (instance, pipeline, profile) (rate(ntap_flight_duration_seconds_count[5m]))
          > 0.1
        for: 15m
        labels:
          severity: info
        annotations:
          summary: >-
            {{ $value | humanizePercentage }} of the flights of {{ $labels.pipeline }} on
            {{ $labels.instance }} are in the group 'other'; raise --max-groups
