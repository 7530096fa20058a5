# For nodes that were down during an upgrade. The install stage then moves them to what they have fetched here.

- name: Catch up the nodes that missed an upgrade
  hosts: "{{ query('hpcops.slurm.stage', 'catch_up.planner', pattern=true) }}"
  gather_facts: false
  become: true
  ignore_errors: true
  ignore_unreachable: true
  vars:
    ansible_pipelining: true
  tasks:
    - name: Work out what they need
      hpcops.slurm.upgrade: {step: ask_behind}

- name: Download their packages
  hosts: "{{ query('hpcops.slurm.stage', 'catch_up.fetch', pattern=true) }}"
  gather_facts: false
  become: true
  ignore_errors: true
  ignore_unreachable: true
  vars:
    ansible_pipelining: true
  tasks:
    - name: Download and unpack
      hpcops.slurm.stage: {name: upgrade.fetch}

- name: Prepare their upgrade
  hosts: "{{ query('hpcops.slurm.stage', 'catch_up.planner', pattern=true) }}"
  gather_facts: false
  become: true
  ignore_errors: true
  ignore_unreachable: true
  vars:
    ansible_pipelining: true
  tasks:
    - name: See which need a new Lua SPANK plugin
      hpcops.slurm.upgrade: {step: plan_behind}
    - name: Get that plugin
      hpcops.slurm.stage: {name: upgrade.compile}
      loop: "{{ query('hpcops.slurm.stage', 'catch_up.compile') }}"
      delegate_to: "{{ item }}"
    - name: Keep new jobs off them
      hpcops.slurm.stage: {name: catch_up.hold}
      loop: "{{ query('hpcops.slurm.stage', 'catch_up.hold') }}"
      delegate_to: "{{ item }}"
