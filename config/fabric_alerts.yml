# Prometheus rules for the metrics of `pmactl sweep --prometheus`, which pmad-sweep.service writes. They follow the
# sweep's findings, so the limits are set with --threshold-file and not here. A fault that is acknowledged or in a
# downtime is in cable_fault_known, and raises no alert.
groups:
  - name: pmad-fabric
    rules:
      - alert: InfinibandFabricSwitchDown
        # The switch's links and hosts are part of this one finding. It counts for 7 minutes after the switch is back,
        # so that a short restart alerts too. The series of an earlier outage must not hide a second one.
        expr: >
          pmad_fabric_cable_fault{kind="outage", scope="fabric"} == 1
          or (pmad_fabric_cable_fault_ended{kind="outage", scope="fabric"} == 1
              unless (last_over_time(pmad_fabric_cable_fault_ended[1h] offset 7m)
                      unless last_over_time(pmad_fabric_cable_fault[7m]))
              unless last_over_time(pmad_fabric_cable_fault_known[10m]))
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.node }} is or was gone from subnet {{ $labels.subnet }}; run pmactl faults"

      - alert: InfinibandFabricLinkDown
        expr: pmad_fabric_cable_fault{kind="down", scope="fabric"} == 1
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "The link from {{ $labels.node }} port {{ $labels.port }} to {{ $labels.peer_node }} port {{ $labels.peer_port }} went down; run pmactl faults"

      - alert: InfinibandFabricHostDown
        # The host may have been switched off on purpose. A reboot takes less than this.
        expr: pmad_fabric_cable_fault{kind=~"down|outage", scope="host"} == 1
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.node }}{{ with $labels.peer_node }} to {{ . }}{{ end }} went down; is the host switched off?"

      - alert: InfinibandFabricNoSingleMaster
        # A standby takes over within a minute.
        expr: pmad_fabric_cable_fault{kind="manager"} == 1
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "Subnet {{ $labels.subnet }} has no master subnet manager, or several; run pmactl faults"

      - alert: InfinibandFabricHostsUnreachable
        # One wrong table or partition can show at many switches and hosts.
        expr: count by (instance, subnet, kind) (pmad_fabric_cable_fault{kind=~"routes|partition|address"} == 1)
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "Some hosts of subnet {{ $labels.subnet }} cannot reach each other ({{ $labels.kind }}); run pmactl faults"

      - alert: InfinibandFabricCableFault
        expr: pmad_fabric_cable_fault{kind!~"down|outage|manager|routes|partition|address"} == 1
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.node }} port {{ $labels.port }}{{ with $labels.peer_node }} to {{ . }} port {{ $labels.peer_port }}{{ end }}: {{ $labels.kind }}; run pmactl faults"

      - alert: InfinibandFabricCableUnknown
        expr: pmad_fabric_cable_unknown == 1
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.node }} port {{ $labels.port }} cannot be judged ({{ $labels.kind }}); run pmactl sweep"

      - alert: InfinibandFabricPortsUnread
        # Ports behind a dead link have that link's alert. A RoCE host has no link that the sweep could see.
        expr: >
          count by (instance, subnet) (pmad_fabric_port_up == 0 and (pmad_fabric_port_link_state == 4 or pmad_fabric_port_up{target!=""}))
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: "The counters of {{ $value }} ports cannot be read; run pmactl sweep"

      - alert: InfinibandFabricUnexplored
        expr: pmad_fabric_unexplored_ports > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $value }} ports lead to nodes that do not answer; run pmactl sweep"

      - alert: InfinibandFabricDiscoveryFailing
        # Links that were down keep their alerts meanwhile, and no new one can be seen.
        expr: pmad_fabric_discovery_failed == 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "The sweep on {{ $labels.instance }} cannot discover subnet {{ $labels.subnet }}; does it have the M_Key?"

      - alert: InfinibandFabricSweepStale
        expr: time() - pmad_fabric_sweep_timestamp_seconds > 600
        labels:
          severity: warning
        annotations:
          summary: "The sweep of {{ $labels.subnet }} on {{ $labels.instance }} has not ended a round for 10 minutes"

      - alert: InfinibandFabricSweepMissing
        expr: >
          (last_over_time(pmad_fabric_sweep_timestamp_seconds{subnet!=""}[1d]) unless pmad_fabric_sweep_timestamp_seconds)
          or absent_over_time(pmad_fabric_sweep_timestamp_seconds[1d])
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "The metrics of the sweep{{ with $labels.subnet }} of {{ . }}{{ end }}{{ with $labels.instance }} on {{ . }}{{ end }} are missing"
