- name: Deploy or change the cluster
  ansible.builtin.import_playbook: hpcops.slurm.site
