# What each role's main.yml runs. The first role of a play does the work of site.yml for all that the play lists.

- name: See whether this is the play's first Slurm role
  hpcops.slurm.roles: {step: join}
  register: __slurm_role
  ignore_errors: false

- name: Do the work of all of them
  ansible.builtin.include_tasks: "{{ role_path }}/../../playbooks/tasks/generated/site.yml"
  when: __slurm_role.is_first
