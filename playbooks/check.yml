- name: Check the variables, with no host contacted
  hosts: all
  gather_facts: false
  strategy: linear
  tasks:
    - name: Validate the variables and the config that they make  # noqa: run-once[task]
      hpcops.slurm.settings: {offline: true}
      run_once: true
