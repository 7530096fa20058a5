- name: Change who may log in to the nodes
  hosts: "{{ query('hpcops.slurm.stage', 'access.sshd', pattern=true) }}"
  gather_facts: false
  become: true
  ignore_errors: true
  ignore_unreachable: true
  vars:
    ansible_pipelining: true
  tasks:
    - name: Change sshd's PAM stack, and prove a new login
      hpcops.slurm.ssh_access: {name: access.sshd}
