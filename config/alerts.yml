# Example Prometheus rules for the metrics of pmad's metrics_file.
groups:
  - name: pmad
    rules:
      - alert: InfinibandLinkFlapping
        expr: increase(pmad_link_downed_total[15m]) > 2
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.device }}/{{ $labels.port }} went down more than twice in 15 minutes"

      - alert: InfinibandLinkDown
        # An empty second port has never been active.
        expr: pmad_link_state != 4 and pmad_link_has_been_active == 1
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.device }}/{{ $labels.port }} is no longer active; see pmactl events"

      - alert: InfinibandLinkDegraded
        expr: pmad_link_rate_bytes_per_second < pmad_link_best_rate_bytes_per_second
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.device }}/{{ $labels.port }} is slower than it has been; check its cable"

      - alert: InfinibandSymbolErrors
        expr: rate(pmad_symbol_error_total[10m]) * 3600 > 120
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.device }}/{{ $labels.port }} has over 120 symbol errors an hour; check its cable"

      - alert: InfinibandReceiveErrors
        expr: rate(pmad_port_errors_received_total[10m]) / rate(pmad_port_packets_received_total[10m]) > 1e-6
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.device }}/{{ $labels.port }} receives more than one bad packet in a million"

      - alert: InfinibandCounterSaturated
        # PortXmitWait fills in seconds on a busy, healthy link.
        expr: pmad_saturated{counter!="PortXmitWait"} == 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.counter }} of {{ $labels.device }}/{{ $labels.port }} is stuck at its maximum"

      - alert: PmadMetricsStale
        # node_exporter keeps serving the file of a dead daemon. Allow several times sample_period_ms.
        expr: time() - pmad_metrics_timestamp_seconds > 300
        labels:
          severity: warning
        annotations:
          summary: "pmad on {{ $labels.instance }} has not written its metrics for 5 minutes; run pmactl doctor"

      - alert: PmadPortNotServed
        expr: pmad_port_serving == 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "pmad cannot serve {{ $labels.device }}/{{ $labels.port }}; run pmactl doctor"

      - alert: PmadConfigRejected
        expr: pmad_config_error == 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "pmad on {{ $labels.instance }} runs on its last good configuration; run pmad --check-config"

      - alert: PmadThreadFailing
        expr: increase(pmad_thread_failures_total[15m]) > 0
        labels:
          severity: warning
        annotations:
          summary: "pmad's thread for {{ $labels.device }}/{{ $labels.port }} failed; see journalctl -u pmad"
