# Prometheus rules for the metrics in pmad's metrics_file. They follow the verdict of `pmactl check`, so the limits are
# set in pmad.toml and not here.
groups:
  - name: pmad
    rules:
      - record: pmad:fabric_sweep:fresh
        # A file that is no longer written speaks for no host.
        expr: time() - pmad_fabric_sweep_timestamp_seconds <= 600

      - record: pmad:port_switch:gone
        # 1 while a port's switch is gone, and 0 while the verdict can still hold that. It needs the switch's alert,
        # except in the 2 minutes that this may take to become pending.
        expr: >
          max by (instance, device, port) (pmad_port_info * on (guid) group_left () max by (guid) (
            (pmad_fabric_outage_port and on (instance, subnet, cause_guid) label_replace(
               ALERTS{alertname="InfinibandFabricSwitchDown"}
               or last_over_time(ALERTS{alertname="InfinibandFabricSwitchDown", alertstate="firing"}[10m]),
               "cause_guid", "$1", "guid", "(.+)")
             or pmad_fabric_outage_port unless pmad_fabric_outage_port offset 2m)
            and on (instance, subnet) pmad:fabric_sweep:fresh))

      - record: pmad:port_fault:of_switch
        # The same, for the ports whose faults are all the switch's: a link-down with its errors, and a dead link
        # until the switch is back.
        expr: >
          pmad:port_switch:gone unless on (instance, device, port) (
            pmad_finding{severity="fault", kind!~"link_down|errors|not_active"}
            or pmad_finding{kind="not_active"} and on (instance, device, port) pmad:port_switch:gone == 0)

      - alert: InfinibandPortUnhealthy
        # A fault stays in the verdict for 15 minutes, so a short flap alerts too. A port is left to the fabric's
        # recorder while that knows of its fault or its downtime, or alerts for its cable or its switch. The wait
        # gives the recorder time for a round and a scrape.
        expr: >
          pmad_check_status == 2
          unless on (instance, device, port) pmad:port_fault:of_switch
          unless on (instance, device, port) (pmad_port_info and on (guid) (
            (last_over_time(pmad_fabric_port_known[20m])
             or label_replace(last_over_time(ALERTS{alertname="InfinibandFabricCableFault", alertstate="firing"}[20m]),
                              "guid", "$1", "peer_guid", "(.+)"))
            and on (instance, subnet) pmad:fabric_sweep:fresh))
        for: 3m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.device }}/{{ $labels.port }} of {{ $labels.instance }} is unhealthy; run pmactl check -v"

      - alert: InfinibandHostUnhealthy
        # Some faults belong to no port, such as too few rails. A port whose switch is back does not explain those.
        expr: >
          pmad_host_check_status == 2
          unless on (instance) (pmad_check_status == 2 unless on (instance, device, port) (
            pmad:port_fault:of_switch == 0 and on (instance) pmad_finding{severity="fault", device=""}))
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
