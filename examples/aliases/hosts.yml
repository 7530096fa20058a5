# Inventory names, node names and hostnames may all differ. lab_hostname tells the tests what to call each machine.
all:
  vars:
    slurm_cgroups: false  # only because the tests run it in containers
    slurm_user: {name: root}
    slurm_config:
      ClusterName: aurora
      SchedulerParameters: [bf_continue, bf_max_job_test=500]
    slurm_partitions:
      - {name: batch, Default: true, MaxTime: "2-00:00:00"}
      - {name: big, groups: [big_nodes]}
  children:
    slurm_controller:
      hosts:
        head: {lab_hostname: vm-10}
    slurm_compute:
      hosts:
        c001.example.org:
        rack7-slot2: {slurm_node_name: c002, lab_hostname: vm-12}
      children:
        big_nodes:
          hosts:
            rack7-slot3: {slurm_node_name: c003, slurm_address: vm-13, lab_hostname: vm-13}
          vars:
            slurm_node: {Features: big}
