# promtool test rules alerts_test.yml. Each rule has one port that must fire and one that must not.
rule_files: [alerts.yml]
tests:
  - interval: 1m
    input_series:
      - { series: 'pmad_link_downed_total{device="a",port="1"}', values: "0+1x30" }
      - { series: 'pmad_link_downed_total{device="b",port="1"}', values: "7x20 8x10" }
      - { series: 'pmad_symbol_error_total{device="a",port="1"}', values: "0+3x30" }
      - { series: 'pmad_symbol_error_total{device="b",port="1"}', values: "60000+1x30" }
      - { series: 'pmad_port_errors_received_total{device="a",port="1"}', values: "0+10x30" }
      - { series: 'pmad_port_packets_received_total{device="a",port="1"}', values: "0+1000000x30" }
      - { series: 'pmad_port_errors_received_total{device="b",port="1"}', values: "0+10x30" }
      - { series: 'pmad_port_packets_received_total{device="b",port="1"}', values: "0+100000000x30" }
      - { series: 'pmad_saturated{device="a",port="1",counter="VL15Dropped"}', values: "1x30" }
      - { series: 'pmad_saturated{device="b",port="1",counter="VL15Dropped"}', values: "0x27 1x2" }
      - { series: 'pmad_saturated{device="b",port="1",counter="PortXmitWait"}', values: "1x30" }
      - { series: 'pmad_config_error{instance="a"}', values: "1x30" }
      - { series: 'pmad_config_error{instance="b"}', values: "1x20 0x10" }
      - { series: 'pmad_thread_failures_total{device="a",port="1"}', values: "0x20 1x10" }
      - { series: 'pmad_thread_failures_total{device="b",port="1"}', values: "0x5 3x25" }
      - { series: 'pmad_port_serving{device="a",port="1"}', values: "0x30" }
      - { series: 'pmad_port_serving{device="b",port="1"}', values: "1x30" }
      - { series: 'pmad_link_state{device="a",port="1"}', values: "4x20 1x10" }
      - { series: 'pmad_link_has_been_active{device="a",port="1"}', values: "1x30" }
      - { series: 'pmad_link_state{device="a",port="2"}', values: "1x30" }
      - { series: 'pmad_link_has_been_active{device="a",port="2"}', values: "0x30" }
      - { series: 'pmad_link_state{device="b",port="1"}', values: "4x30" }
      - { series: 'pmad_link_has_been_active{device="b",port="1"}', values: "1x30" }
      - { series: 'pmad_link_rate_bytes_per_second{device="a",port="1"}', values: "50e9x20 25e9x10" }
      - { series: 'pmad_link_best_rate_bytes_per_second{device="a",port="1"}', values: "50e9x30" }
      - { series: 'pmad_link_rate_bytes_per_second{device="b",port="1"}', values: "25e9x30" }
      - { series: 'pmad_link_best_rate_bytes_per_second{device="b",port="1"}', values: "25e9x30" }
      - { series: 'pmad_metrics_timestamp_seconds{instance="a"}', values: "0+60x20 1200x10" }
      - { series: 'pmad_metrics_timestamp_seconds{instance="b"}', values: "0+60x30" }
    alert_rule_test:
      - eval_time: 30m
        alertname: InfinibandLinkDown
        exp_alerts:
          - exp_labels: { device: a, port: "1", severity: critical }
            exp_annotations: { summary: a/1 is no longer active; see pmactl events }
      - eval_time: 30m
        alertname: InfinibandLinkDegraded
        exp_alerts:
          - exp_labels: { device: a, port: "1", severity: warning }
            exp_annotations: { summary: a/1 is slower than it has been; check its cable }
      - eval_time: 30m
        alertname: PmadMetricsStale
        exp_alerts:
          - exp_labels: { instance: a, severity: warning }
            exp_annotations: { summary: pmad on a has not written its metrics for 5 minutes; run pmactl doctor }
      - eval_time: 30m
        alertname: InfinibandLinkFlapping
        exp_alerts:
          - exp_labels: { device: a, port: "1", severity: critical }
            exp_annotations: { summary: a/1 went down more than twice in 15 minutes }
      - eval_time: 30m
        alertname: InfinibandSymbolErrors
        exp_alerts:
          - exp_labels: { device: a, port: "1", severity: warning }
            exp_annotations: { summary: a/1 has over 120 symbol errors an hour; check its cable }
      - eval_time: 30m
        alertname: InfinibandReceiveErrors
        exp_alerts:
          - exp_labels: { device: a, port: "1", severity: warning }
            exp_annotations: { summary: a/1 receives more than one bad packet in a million }
      - eval_time: 30m
        alertname: InfinibandCounterSaturated
        exp_alerts:
          - exp_labels: { device: a, port: "1", counter: VL15Dropped, severity: warning }
            exp_annotations: { summary: VL15Dropped of a/1 is stuck at its maximum }
      - eval_time: 30m
        alertname: PmadPortNotServed
        exp_alerts:
          - exp_labels: { device: a, port: "1", severity: warning }
            exp_annotations: { summary: pmad cannot serve a/1; run pmactl doctor }
      - eval_time: 30m
        alertname: PmadConfigRejected
        exp_alerts:
          - exp_labels: { instance: a, severity: warning }
            exp_annotations: { summary: pmad on a runs on its last good configuration; run pmad --check-config }
      - eval_time: 30m
        alertname: PmadThreadFailing
        exp_alerts:
          - exp_labels: { device: a, port: "1", severity: warning }
            exp_annotations: { summary: pmad's thread for a/1 failed; see journalctl -u pmad }
