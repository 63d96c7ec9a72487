# Prometheus rules for the metrics in pmad's metrics_file. They follow the verdict of `pmactl check`, so the limits are
# set in pmad.toml and not here.
groups:
  - name: pmad
    rules:
      - alert: InfinibandPortUnhealthy
        # A fault stays in the verdict for 15 minutes, so a short flap alerts too. A port is left to the fabric's
        # recorder while that knows of its fault or its downtime, or alerts for its cable.
        expr: >
          pmad_check_status == 2
          unless on (instance, device, port) (pmad_port_info and on (guid) (
            last_over_time(pmad_fabric_port_known[20m])
            or label_replace(last_over_time(ALERTS{alertname="InfinibandFabricCableFault", alertstate="firing"}[20m]),
                             "guid", "$1", "peer_guid", "(.+)")))
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.device }}/{{ $labels.port }} of {{ $labels.instance }} is unhealthy; run pmactl check -v"

      - alert: InfinibandHostUnhealthy
        # Some faults belong to no port, such as too few rails.
        expr: pmad_host_check_status == 2 unless on (instance) pmad_check_status == 2
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} is unhealthy; run pmactl check -v"

      - alert: InfinibandVerdictUnknown
        expr: pmad_host_check_status == 3
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: "The links of {{ $labels.instance }} cannot be judged; run pmactl check -v"

      - alert: PmadMetricsStale
        # node_exporter keeps serving the file of a dead daemon. Allow several times sample_period_ms.
        expr: time() - pmad_metrics_timestamp_seconds > 300
        labels:
          severity: warning
        annotations:
          summary: "pmad on {{ $labels.instance }} has not written its metrics for 5 minutes; run pmactl doctor"

      - alert: PmadMetricsMissing
        # A host that is switched off is not scraped, and does not alert here.
        expr: >
          (last_over_time(pmad_host_check_status[1d]) unless pmad_host_check_status) and on (instance) up == 1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} is up, and its verdict is no longer in its metrics; run pmactl doctor"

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
