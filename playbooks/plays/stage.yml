# One stage, as a play of just the hosts that have a part in it.
- name: "{{ __slurm_title | default('Stage') }}"
  hosts: "{{ query('hpcops.slurm.stage', __slurm_stage | default(''), pattern=true) }}"
  gather_facts: false
  become: true
  ignore_errors: true
  ignore_unreachable: true
  vars:
    ansible_pipelining: true
  tasks:
    - name: Do each host's part
      hpcops.slurm.stage:
        name: "{{ __slurm_stage }}"
