# For any playbook to import. See plugins/plugin_utils/_backup/taking.py.
- name: Back up
  hosts: "{{ query('hpcops.slurm.stage', 'backup.taker', pattern=true) }}"
  gather_facts: false
  become: true
  ignore_errors: true
  ignore_unreachable: true
  vars:
    ansible_pipelining: true
  tasks:
    - name: Copy the state, the database, the keys and the config
      hpcops.slurm.transfer: {name: backup.fetch}
      loop: "{{ query('hpcops.slurm.stage', 'backup.fetch') }}"
      delegate_to: "{{ item }}"
    - name: Remove the copies from the hosts
      hpcops.slurm.stage: {name: backup.clear}
      loop: "{{ query('hpcops.slurm.stage', 'backup.clear') }}"
      delegate_to: "{{ item }}"
    - name: Write the archive, and verify it
      hpcops.slurm.decide: {name: backup.seal}
