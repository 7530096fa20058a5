- name: Read the variables
  ansible.builtin.import_playbook: plays/variables.yml

- name: Survey the controllers and the database
  hosts: "{{ query('hpcops.slurm.stage', 'backup.survey', pattern=true) }}"
  gather_facts: false
  become: true
  ignore_errors: true
  ignore_unreachable: true
  vars:
    ansible_pipelining: true
  tasks:
    - name: Survey
      hpcops.slurm.stage: {name: survey}

- name: Plan
  # A --limit that leaves out every controller must not pass in silence.
  hosts: all
  gather_facts: false
  tasks:
    - name: See that there is a cluster to back up  # noqa: run-once[task]
      hpcops.slurm.decide: {name: backup.begin}
      run_once: true

- name: Back up
  ansible.builtin.import_playbook: plays/backup.yml

- name: Report
  ansible.builtin.import_playbook: plays/decide.yml
  vars: {__slurm_step: backup.report, __slurm_title: Report}
