- name: Read the variables
  # With no host at all, a mistyped inventory would pass in silence.
  hosts: "{{ 'all' if groups.all else 'localhost' }}"
  gather_facts: false
  strategy: linear
  tasks:
    - name: Validate the variables  # noqa: run-once[task]
      hpcops.slurm.settings:
        offline: "{{ __slurm_offline | default(false) }}"
      run_once: true
