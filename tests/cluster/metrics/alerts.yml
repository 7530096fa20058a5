# For `promtool test rules`. The input is what collectd exposes, so the recording rules are tested too.
rule_files: [../../../roles/metrics/files/slurm.rules.yml]
evaluation_interval: 30s
tests:
  - name: One of two clusters falls silent for 10 minutes
    interval: 1m
    input_series:
      - series: collectd_core_states_gauge{core_states="all-total", instance="mon1:9103", exported_instance="aurora"}
        values: 24x9 stale _x9 24x10
      - series: collectd_core_states_gauge{core_states="all-total", instance="borealis"}
        values: 8x30
    alert_rule_test:
      - {eval_time: 12m, alertname: SlurmControllerSilent}
      - eval_time: 14m
        alertname: SlurmControllerSilent
        exp_alerts:
          - exp_labels: {cluster: aurora, severity: critical}
            exp_annotations:
              summary: No values from the Slurm cluster aurora
              description: slurmctld is down or slow, or collectd is. On the metrics host, see journalctl -u collectd.
      - {eval_time: 22m, alertname: SlurmControllerSilent}
      - {eval_time: 19m, alertname: SlurmMetricsMissing}

  - name: Nothing has ever been scraped
    alert_rule_test:
      - eval_time: 11m
        alertname: SlurmMetricsMissing
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: No Slurm cluster has reported in a week, or ever
              description: Check that Prometheus scrapes the slurm_metrics hosts.

  - name: Nodes go down, as two hosts report, and a partition with a dash loses its last node
    interval: 1m
    input_series:
      - {series: 'collectd_node_states_gauge{node_states="all-down", instance="a", exported_instance="slurm"}', values: 0x4 2x20}
      - {series: 'collectd_node_states_gauge{node_states="all-down", instance="b", exported_instance="slurm"}', values: 0x4 2x20}
      - {series: 'collectd_node_states_gauge{node_states="all-unresponsive", instance="slurm"}', values: 0x4 1x20}
      - {series: 'collectd_node_states_gauge{node_states="all-drained", instance="slurm"}', values: 1x25}
      - {series: 'collectd_node_states_gauge{node_states="batch-down", instance="slurm"}', values: 0x4 2x20}
      - {series: 'collectd_node_states_gauge{node_states="batch-total", instance="slurm"}', values: 9x25}
      - {series: 'collectd_node_states_gauge{node_states="gpu-a100-down", instance="slurm"}', values: 0x4 1x20}
      - {series: 'collectd_node_states_gauge{node_states="gpu-a100-drained", instance="slurm"}', values: 1x25}
      - {series: 'collectd_node_states_gauge{node_states="gpu-a100-total", instance="slurm"}', values: 2x25}
    alert_rule_test:
      - {eval_time: 14m, alertname: SlurmNodesDown}
      - {eval_time: 14m, alertname: SlurmPartitionOutOfService}
      - eval_time: 16m
        alertname: SlurmNodesDown
        exp_alerts:
          - exp_labels: {cluster: slurm, severity: warning}
            exp_annotations: {summary: "Nodes down in slurm: 3", description: sinfo -R gives the reasons.}
      - eval_time: 16m
        alertname: SlurmPartitionOutOfService
        exp_alerts:
          - exp_labels: {cluster: slurm, partition: gpu-a100, severity: critical}
            exp_annotations:
              summary: Every node of the partition gpu-a100 in slurm is down or drained
              description: Its jobs cannot start. sinfo -R gives the reasons.
