- name: Build the RPM repository
  # A pattern that names a missing group draws a warning.
  hosts: "{{ 'slurm_builder' if groups.get('slurm_builder') else '!all' }}"
  gather_facts: false
  become: true
  any_errors_fatal: true
  vars:
    ansible_pipelining: true
  roles:
    - hpcops.slurm.build
