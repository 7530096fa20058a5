# The read-only start of site.yml.

- name: Read the variables
  ansible.builtin.import_playbook: plays/variables.yml

- name: Survey
  ansible.builtin.import_playbook: plays/stage.yml
  vars: {__slurm_stage: survey, __slurm_title: Survey}

- name: Status
  hosts: "{{ query('hpcops.slurm.stage', 'planner', pattern=true) }}"
  gather_facts: false
  become: true
  ignore_unreachable: true
  vars:
    ansible_pipelining: true
    __slurm_plan_quietly: true
  tasks:
    - name: Survey the controllers that --limit leaves out  # noqa: ignore-errors
      hpcops.slurm.stage: {name: consult}
      loop: "{{ query('hpcops.slurm.stage', 'consult') }}"
      delegate_to: "{{ item }}"
      ignore_errors: true
    - name: Plan
      ansible.builtin.import_tasks: tasks/plan.yml
    - name: Show the cluster
      hpcops.slurm.status:
