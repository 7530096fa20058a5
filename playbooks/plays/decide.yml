# One step on the control node. If it fails, the playbook ends.
- name: "{{ __slurm_title | default('Step') }}"
  hosts: "{{ query('hpcops.slurm.stage', 'planner', pattern=true) }}"
  gather_facts: false
  tasks:
    - name: Work it out on the control node
      hpcops.slurm.decide:
        name: "{{ __slurm_step }}"
