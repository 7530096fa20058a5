slurm_scripts:
  prolog: [files/make_scratch.sh.j2, files/hand_over.py.j2]
  epilog: [files/remove_scratch.sh.j2]
  task_prolog: [files/name_scratch.sh.j2]
  prolog_slurmctld: [{script: files/log.sh, args: [job]}]
scratch: /var/tmp/scratch

slurm_health_check:
  script: files/health.sh
  interval: 5  # for the tests; the default is 300

slurm_topology:
  switches:
    - {name: spine, Switches: "leaf[1-2]"}
    - {name: cloud, Nodes: "cloud[1-2]"}

slurm_power_saving:
  # A real site would call its provider's command here.
  suspend: {script: files/log.sh, args: [suspend]}
  resume: {script: files/log.sh, args: [resume]}
  cloud_nodes:
    - {name: "cloud[1-2]", CPUs: 2, RealMemory: 2000}

slurm_partitions:
  - {name: batch, groups: [slurm_compute], Default: true}
  - {name: cloud, Nodes: "cloud[1-2]"}

slurm_files:
  mpi.conf: {PMIxTimeout: 77}
  tuning.conf: files/tuning.conf
  # For the power saving scripts. A real one would be vaulted.
  cloud.env: {content: "TOKEN=example\n", secret: true, hosts: [controller]}
slurm_config:
  Include: tuning.conf

# Containers cannot confine jobs.
slurm_cgroups: false
