- name: The floor
  hosts: slurm_controller:slurm_compute
  gather_facts: false
  tasks:
    - name: Ping
      ansible.builtin.ping:
