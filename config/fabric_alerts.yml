# Example Prometheus rules for the metrics of `pmactl sweep --prometheus`, which pmad-sweep.service writes.
groups:
  - name: pmad-fabric
    rules:
      - alert: InfinibandFabricLinkDown
        expr: pmad_fabric_cable_fault{kind="down"} == 1
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "The link from {{ $labels.node }} port {{ $labels.port }} to {{ $labels.peer_node }} port {{ $labels.peer_port }} is down"

      - alert: InfinibandFabricOutage
        expr: pmad_fabric_cable_fault{kind="outage"} == 1
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.node }} is gone from the fabric; run pmactl sweep"

      - alert: InfinibandFabricMiswired
        expr: pmad_fabric_cable_fault{kind="miswired"} == 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "The cable from {{ $labels.node }} port {{ $labels.port }} to {{ $labels.peer_node }} port {{ $labels.peer_port }} is not as planned"

      - alert: InfinibandFabricLinkDegraded
        expr: pmad_fabric_cable_fault{kind="degraded"} == 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "The link from {{ $labels.node }} port {{ $labels.port }} to {{ $labels.peer_node }} port {{ $labels.peer_port }} runs below its rate"

      - alert: InfinibandFabricLinkFlapping
        expr: (increase(pmad_fabric_link_downed_total[15m]) > 2) * on (instance, guid, target, port) group_left (node) pmad_fabric_port_info
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.node }} port {{ $labels.port }} went down more than twice in 15 minutes"

      - alert: InfinibandFabricSymbolErrors
        expr: (rate(pmad_fabric_symbol_error_total[10m]) * 3600 > 120) * on (instance, guid, target, port) group_left (node) pmad_fabric_port_info
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.node }} port {{ $labels.port }} has over 120 symbol errors an hour; check its cable"

      - alert: InfinibandFabricReceiveErrors
        expr: >
          (rate(pmad_fabric_port_errors_received_total[10m]) / rate(pmad_fabric_port_packets_received_total[10m]) > 1e-6)
          * on (instance, guid, target, port) group_left (node) pmad_fabric_port_info
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.node }} port {{ $labels.port }} receives more than one bad packet in a million"

      # PortXmitWait and the 32-bit traffic counters fill on any busy link.
      - alert: InfinibandFabricCounterSaturated
        expr: >
          pmad_fabric_saturated{counter!~"PortXmitWait|Port(Xmit|Rcv)(Data|Pkts)"}
          * on (instance, guid, target, port) group_left (node) pmad_fabric_port_info
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.counter }} of {{ $labels.node }} port {{ $labels.port }} is stuck at its maximum"

      - alert: InfinibandFabricPortUnread
        expr: >
          (pmad_fabric_port_up == 0 unless pmad_fabric_port_link_state == 1)
          * on (instance, guid, target, port) group_left (node) pmad_fabric_port_info
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "The counters of {{ $labels.node }} port {{ $labels.port }} cannot be read"

      - alert: InfinibandFabricUnexplored
        expr: pmad_fabric_unexplored_ports > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $value }} ports lead to nodes that do not answer; run pmactl sweep"

      - alert: InfinibandFabricSweepStale
        expr: time() - pmad_fabric_sweep_timestamp_seconds > 600
        labels:
          severity: warning
        annotations:
          summary: "The fabric has not been swept for 10 minutes"
