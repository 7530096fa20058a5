slurm_controller:
  hosts: {ctl: {}}
slurm_database:
  hosts: {db: {}}
slurm_compute:
  hosts: {n01: {}, n02: {}, n03: {}}
all:
  vars:
    slurm_cgroups: false
    # Room for many jobs at once, whatever the machine has.
    slurm_config: {SlurmdParameters: [config_overrides]}
    slurm_nodes: [{name: "n[01-03]", CPUs: 64, Sockets: 1, CoresPerSocket: 64, ThreadsPerCore: 1, RealMemory: 64000}]
    slurm_partitions: [{name: batch, Nodes: ALL, Default: true}, {name: closed, Nodes: ALL}]
