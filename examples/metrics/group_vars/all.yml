slurm_metrics:
  prometheus: true
  interval: 2  # for the tests; the default is 30

# The rest makes a cluster that is awkward to count, out of containers.
slurm_cgroups: false
slurm_config:
  SlurmdParameters: [config_overrides]
slurm_nodes:
  - {name: DEFAULT, CPUs: 8, Sockets: 1, CoresPerSocket: 8, ThreadsPerCore: 1}
  - {name: n01}
  - {name: "n[02-03]", Gres: "gpu:a100:2"}
slurm_gres_config:
  - {NodeName: "n[02-03]", Name: gpu, Type: a100, File: /dev/zero}
  - {NodeName: "n[02-03]", Name: gpu, Type: a100, File: /dev/full}
slurm_partitions:
  - {name: batch, Nodes: "n[01-03]", Default: true}
  - {name: gpu-a100, Nodes: "n[02-03]"}
  - {name: staff_2.0, Nodes: "n[01-02]", Hidden: true}
  - {name: all, Nodes: n01}
