# The first deploy's plan, from made-up surveys.
- name: Read the variables
  ansible.builtin.import_playbook: ../../playbooks/plays/variables.yml

- name: Plan
  hosts: ctl
  gather_facts: false
  tasks:
    - name: Make up the surveys
      ansible.builtin.command:
        argv: ["{{ ansible_playbook_python }}", -m, tests.bench.surveys, "{{ lookup('ansible.builtin.env', 'ANSIBLE_LOCAL_TEMP') }}"]
        chdir: "{{ playbook_dir }}/../.."
      environment: {PYTHONPATH: "{{ playbook_dir }}/../../collections"}
      delegate_to: localhost
      changed_when: false
    - name: Plan
      ansible.builtin.import_tasks: ../../playbooks/tasks/plan.yml
    - name: See that there is a plan for every host
      ansible.builtin.assert:
        that: query('hpcops.slurm.stage', 'nodes') | length == groups.slurm_compute | length
