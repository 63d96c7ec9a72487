# promtool test rules fabric_alerts_test.yml. Port a must fire each rule, and port b none.
rule_files: [fabric_alerts.yml]
tests:
  - interval: 1m
    input_series:
      - { series: 'pmad_fabric_port_info{guid="0xa",port="1",node="a"}', values: "1x30" }
      - { series: 'pmad_fabric_port_info{guid="0xb",port="1",node="b"}', values: "1x30" }
      - { series: 'pmad_fabric_cable_fault{guid="0xc",port="1",node="leaf",peer_node="a",peer_port="1",kind="down"}', values: "1x30" }
      - { series: 'pmad_fabric_cable_fault{guid="0xc",port="2",node="leaf",peer_node="a",peer_port="1",kind="degraded"}', values: "1x30" }
      - { series: 'pmad_fabric_cable_fault{guid="0xc",port="3",node="leaf",peer_node="a",peer_port="1",kind="errors"}', values: "1x30" }
      - { series: 'pmad_fabric_link_downed_total{guid="0xa",port="1"}', values: "0+1x30" }
      - { series: 'pmad_fabric_link_downed_total{guid="0xb",port="1"}', values: "7x20 8x10" }
      - { series: 'pmad_fabric_symbol_error_total{guid="0xa",port="1"}', values: "0+3x30" }
      - { series: 'pmad_fabric_symbol_error_total{guid="0xb",port="1"}', values: "60000+1x30" }
      - { series: 'pmad_fabric_port_errors_received_total{guid="0xa",port="1"}', values: "0+10x30" }
      - { series: 'pmad_fabric_port_packets_received_total{guid="0xa",port="1"}', values: "0+1000000x30" }
      - { series: 'pmad_fabric_port_errors_received_total{guid="0xb",port="1"}', values: "0+10x30" }
      - { series: 'pmad_fabric_port_packets_received_total{guid="0xb",port="1"}', values: "0+100000000x30" }
      - { series: 'pmad_fabric_saturated{guid="0xa",port="1",counter="VL15Dropped"}', values: "1x30" }
      - { series: 'pmad_fabric_saturated{guid="0xb",port="1",counter="PortXmitWait"}', values: "1x30" }
      - { series: 'pmad_fabric_port_up{guid="0xa",port="1"}', values: "0x30" }
      - { series: 'pmad_fabric_port_link_state{guid="0xa",port="1"}', values: "4x30" }
      - { series: 'pmad_fabric_port_up{guid="0xb",port="1"}', values: "0x30" }
      - { series: 'pmad_fabric_port_link_state{guid="0xb",port="1"}', values: "1x30" }
      - { series: 'pmad_fabric_unexplored_ports{instance="a"}', values: "36x30" }
      - { series: 'pmad_fabric_unexplored_ports{instance="b"}', values: "0x30" }
      - { series: 'pmad_fabric_sweep_timestamp_seconds{instance="a"}', values: "60x30" }
      - { series: 'pmad_fabric_sweep_timestamp_seconds{instance="b"}', values: "0+60x30" }
    alert_rule_test:
      - eval_time: 30m
        alertname: InfinibandFabricLinkDown
        exp_alerts:
          - exp_labels: { guid: "0xc", port: "1", node: leaf, peer_node: a, peer_port: "1", kind: down, severity: critical }
            exp_annotations: { summary: The link from leaf port 1 to a port 1 is down }
      - eval_time: 30m
        alertname: InfinibandFabricLinkDegraded
        exp_alerts:
          - exp_labels: { guid: "0xc", port: "2", node: leaf, peer_node: a, peer_port: "1", kind: degraded, severity: warning }
            exp_annotations: { summary: The link from leaf port 2 to a port 1 runs below its rate }
      - eval_time: 30m
        alertname: InfinibandFabricLinkFlapping
        exp_alerts:
          - exp_labels: { guid: "0xa", port: "1", node: a, severity: critical }
            exp_annotations: { summary: a port 1 went down more than twice in 15 minutes }
      - eval_time: 30m
        alertname: InfinibandFabricSymbolErrors
        exp_alerts:
          - exp_labels: { guid: "0xa", port: "1", node: a, severity: warning }
            exp_annotations: { summary: a port 1 has over 120 symbol errors an hour; check its cable }
      - eval_time: 30m
        alertname: InfinibandFabricReceiveErrors
        exp_alerts:
          - exp_labels: { guid: "0xa", port: "1", node: a, severity: warning }
            exp_annotations: { summary: a port 1 receives more than one bad packet in a million }
      - eval_time: 30m
        alertname: InfinibandFabricCounterSaturated
        exp_alerts:
          - exp_labels: { guid: "0xa", port: "1", node: a, counter: VL15Dropped, severity: warning }
            exp_annotations: { summary: VL15Dropped of a port 1 is stuck at its maximum }
      - eval_time: 30m
        alertname: InfinibandFabricPortUnread
        exp_alerts:
          - exp_labels: { guid: "0xa", port: "1", node: a, severity: warning }
            exp_annotations: { summary: The counters of a port 1 cannot be read }
      - eval_time: 30m
        alertname: InfinibandFabricUnexplored
        exp_alerts:
          - exp_labels: { instance: a, severity: warning }
            exp_annotations: { summary: 36 ports lead to nodes that do not answer; run pmactl sweep }
      - eval_time: 30m
        alertname: InfinibandFabricSweepStale
        exp_alerts:
          - exp_labels: { instance: a, severity: warning }
            exp_annotations: { summary: The fabric has not been swept for 10 minutes }
