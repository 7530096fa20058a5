# Prometheus rules for the values of the hpcops.slurm metrics role. The dashboard needs the recording rules.
#
# collectd puts PARTITION-STATE in one label, and slurm_metrics.host in "instance", which a scrape without
# honor_labels renames to "exported_instance". The recorded series have the labels cluster, partition and state,
# and stay the same when several hosts report one cluster.
groups:
  - name: slurm
    interval: 30s
    rules:
      - record: slurm:cores
        expr: |
          max by (cluster, partition, state) (
            label_replace(label_replace(label_replace(label_replace(collectd_core_states_gauge,
              "partition", "$1", "core_states", "(.+)-[^-]+"),
              "state", "$1", "core_states", ".+-([^-]+)"),
              "cluster", "$1", "instance", "(.+)"),
              "cluster", "$1", "exported_instance", "(.+)"))
      - record: slurm:gpus
        expr: |
          max by (cluster, partition, state) (
            label_replace(label_replace(label_replace(label_replace(collectd_gpu_states_gauge,
              "partition", "$1", "gpu_states", "(.+)-[^-]+"),
              "state", "$1", "gpu_states", ".+-([^-]+)"),
              "cluster", "$1", "instance", "(.+)"),
              "cluster", "$1", "exported_instance", "(.+)"))
      - record: slurm:nodes
        expr: |
          max by (cluster, partition, state) (
            label_replace(label_replace(label_replace(label_replace(collectd_node_states_gauge,
              "partition", "$1", "node_states", "(.+)-[^-]+"),
              "state", "$1", "node_states", ".+-([^-]+)"),
              "cluster", "$1", "instance", "(.+)"),
              "cluster", "$1", "exported_instance", "(.+)"))
      - record: slurm:jobs
        expr: |
          max by (cluster, partition, state) (
            label_replace(label_replace(label_replace(label_replace(collectd_job_states_gauge,
              "partition", "$1", "job_states", "(.+)-[^-]+"),
              "state", "$1", "job_states", ".+-([^-]+)"),
              "cluster", "$1", "instance", "(.+)"),
              "cluster", "$1", "exported_instance", "(.+)"))

      - alert: SlurmControllerSilent
        expr: |
          group by (cluster) (max_over_time(slurm:cores{partition="all", state="total"}[1w]))
            unless on (cluster) slurm:cores{partition="all", state="total"}
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: "No values from the Slurm cluster {{ $labels.cluster }}"
          description: slurmctld is down or slow, or collectd is. On the metrics host, see journalctl -u collectd.
      - alert: SlurmMetricsMissing
        expr: absent_over_time(slurm:cores[1w])
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: No Slurm cluster has reported in a week, or ever
          description: Check that Prometheus scrapes the slurm_metrics hosts.
      - alert: SlurmNodesDown
        expr: sum by (cluster) (slurm:nodes{partition="all", state=~"down|unresponsive"}) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Nodes down in {{ $labels.cluster }}: {{ $value }}"
          description: sinfo -R gives the reasons.
      - alert: SlurmPartitionOutOfService
        expr: |
          sum by (cluster, partition) (slurm:nodes{partition!="all", state=~"down|unresponsive|drained"})
            == on (cluster, partition) slurm:nodes{state="total"}
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "Every node of the partition {{ $labels.partition }} in {{ $labels.cluster }} is down or drained"
          description: Its jobs cannot start. sinfo -R gives the reasons.
