- name: Check the variables and the config that they make, with no host contacted
  ansible.builtin.import_playbook: plays/variables.yml
  vars: {__slurm_offline: true}
