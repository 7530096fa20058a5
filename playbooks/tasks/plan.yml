- name: Work out the cluster
  hpcops.slurm.plan: {step: model}
  register: __slurm_cluster

- name: Gather the roles' declarations
  when: not __slurm_cluster.refused
  block:
    # Files are written in this order: a script comes before the setting that switches it on.
    - name: Declare munge
      ansible.builtin.import_role: {name: hpcops.slurm.munge, tasks_from: declare}
    - name: Declare sackd
      ansible.builtin.import_role: {name: hpcops.slurm.sackd, tasks_from: declare}
    - name: Declare database
      ansible.builtin.import_role: {name: hpcops.slurm.database, tasks_from: declare}
    - name: Declare job_submit
      ansible.builtin.import_role: {name: hpcops.slurm.job_submit, tasks_from: declare}
    - name: Declare spank
      ansible.builtin.import_role: {name: hpcops.slurm.spank, tasks_from: declare}
    - name: Declare scripts
      ansible.builtin.import_role: {name: hpcops.slurm.scripts, tasks_from: declare}
    - name: Declare config
      ansible.builtin.import_role: {name: hpcops.slurm.config, tasks_from: declare}
    - name: Declare controller
      ansible.builtin.import_role: {name: hpcops.slurm.controller, tasks_from: declare}
    - name: Declare compute
      ansible.builtin.import_role: {name: hpcops.slurm.compute, tasks_from: declare}
    - name: Declare rest
      ansible.builtin.import_role: {name: hpcops.slurm.rest, tasks_from: declare}
    - name: Declare access
      ansible.builtin.import_role: {name: hpcops.slurm.access, tasks_from: declare}
    - name: Compare the declarations with the hosts
      hpcops.slurm.plan: {step: compare}
