# Example alert rules for a scrape job named "basalt". docs/api.md lists the metrics.
groups:
  - name: basalt
    rules:
      - alert: BasaltDown
        expr: up{job="basalt"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer"

      - alert: BasaltDatabaseAway
        expr: basalt_database_up == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot reach PostgreSQL, and waits for it"

      - alert: BasaltNotReady
        expr: basalt_ready == 0 and basalt_database_up == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} is not indexing; /readyz gives the reason"

      - alert: BasaltBehindTheTip
        expr: basalt_lag_blocks > 20
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is {{ $value }} blocks behind"

      - alert: BasaltDeadLetters
        expr: basalt_dead_letters{state="permanent"} > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} heights or jobs will not be retried; see basalt dead list"

      - alert: BasaltHeightsOnNoNode
        expr: basalt_heights{state="unreachable"} > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.handler }} lacks {{ $value }} heights that no node holds; add an archive node"

      - alert: BasaltEndpointDown
        expr: basalt_endpoint_up == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.endpoint }} takes no work"

      - alert: BasaltEndpointFailing
        expr: sum without (class) (rate(basalt_endpoint_errors_total[10m])) > 0.1 * rate(basalt_endpoint_requests_total[10m])
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.endpoint }} fails more than one request in ten"

      - alert: BasaltSnapshotsFailed
        expr: basalt_snapshot_dates{state="failed"} > 0
        for: 6h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.snapshotter }} has {{ $value }} failed dates; /api/snapshotters gives the reasons"
