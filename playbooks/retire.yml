# The first plan changes nothing: it finds what would stop site.yml before any node is drained for it.
# The wait may take days, so it holds no lock, and site.yml surveys afresh after it.

- name: Read the variables
  ansible.builtin.import_playbook: plays/variables.yml
  vars: {__slurm_retiring: true}

- name: Survey
  ansible.builtin.import_playbook: plays/stage.yml
  vars: {__slurm_stage: survey, __slurm_title: Survey}

- name: Drain
  hosts: "{{ query('hpcops.slurm.stage', 'planner', pattern=true) }}"
  gather_facts: false
  become: true
  vars:
    ansible_pipelining: true
    __slurm_plan_quietly: true
  tasks:
    - name: Survey the controller, if --limit leaves it out  # noqa: ignore-errors
      hpcops.slurm.stage: {name: consult}
      loop: "{{ query('hpcops.slurm.stage', 'consult') }}"
      delegate_to: "{{ item }}"
      ignore_errors: true
      ignore_unreachable: true
    - name: Plan
      ansible.builtin.import_tasks: tasks/plan.yml
    - name: Drain the nodes and wait for their jobs
      hpcops.slurm.retire:
      delegate_to: "{{ lookup('hpcops.slurm.stage', 'retirement.drain') }}"

- name: Take the nodes out of the cluster
  ansible.builtin.import_playbook: site.yml
  vars: {__slurm_retiring: true}
