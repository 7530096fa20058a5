- name: Do this role's part of the site playbook
  ansible.builtin.import_tasks: ../../../playbooks/tasks/role.yml

- name: Work alone, in a play with none of the cluster's roles
  ansible.builtin.import_tasks: work.yml
  when: __slurm_role.is_alone
