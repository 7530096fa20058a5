- name: Do this role's part of the site playbook
  ansible.builtin.import_tasks: ../../../playbooks/tasks/role.yml
