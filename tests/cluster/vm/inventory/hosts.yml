# Nothing here speaks of cgroups: the defaults confine jobs.
all:
  vars:
    slurm_gres_config:
      - {NodeName: vm, Name: fpga, File: "/dev/fpga[0-1]"}
    slurm_ssh_adopt: {admin_groups: [admins]}
slurm_controller:
  hosts:
    ctl:
slurm_compute:
  hosts:
    vm:
      ansible_user: operator1
      slurm_node: {Gres: "fpga:2"}
