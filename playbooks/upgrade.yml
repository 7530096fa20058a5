# Move a cluster to slurm_version. As in site.yml, a stage records its outcome instead of failing: one that goes wrong
# leaves the later ones without hosts, and the report fails the run.

- name: Read the variables
  ansible.builtin.import_playbook: plays/variables.yml

- name: Build the RPMs, if there is a builder
  ansible.builtin.import_playbook: build.yml

- name: Survey
  ansible.builtin.import_playbook: plays/stage.yml
  vars: {__slurm_stage: survey, __slurm_title: Survey}

- name: Plan
  hosts: "{{ query('hpcops.slurm.stage', 'planner', pattern=true) }}"
  gather_facts: false
  become: true
  ignore_errors: true
  ignore_unreachable: true
  vars:
    ansible_pipelining: true
  tasks:
    - name: See whether the cluster can go to that version
      hpcops.slurm.upgrade: {step: scope}
    - name: Lock the cluster
      hpcops.slurm.stage: {name: lock}
      loop: "{{ query('hpcops.slurm.stage', 'upgrade.lock') }}"
      delegate_to: "{{ item }}"
    - name: Fetch the RPMs from the builder
      hpcops.slurm.rpm_export:
      loop: "{{ query('hpcops.slurm.stage', 'upgrade.builders') }}"
      delegate_to: "{{ item }}"

- name: Download the packages
  ansible.builtin.import_playbook: plays/stage.yml
  vars: {__slurm_stage: upgrade.fetch, __slurm_title: Download the packages}

- name: Check
  hosts: "{{ query('hpcops.slurm.stage', 'planner', pattern=true) }}"
  gather_facts: false
  become: true
  ignore_errors: true
  ignore_unreachable: true
  vars:
    ansible_pipelining: true
  tasks:
    - name: Check the config, the plugins and the running jobs against the new Slurm
      hpcops.slurm.upgrade: {step: check}
    - name: Compile the Lua SPANK plugin for it
      hpcops.slurm.stage: {name: upgrade.compile}
      loop: "{{ query('hpcops.slurm.stage', 'upgrade.compile') }}"
      delegate_to: "{{ item }}"

- name: Rehearse with the new daemons
  ansible.builtin.import_playbook: plays/stage.yml
  vars: {__slurm_stage: upgrade.rehearse, __slurm_title: Rehearse with the new daemons}

- name: Decide
  hosts: "{{ query('hpcops.slurm.stage', 'planner', pattern=true) }}"
  gather_facts: false
  become: true
  ignore_errors: true
  ignore_unreachable: true
  vars:
    ansible_pipelining: true
  tasks:
    - name: Judge the rehearsals
      hpcops.slurm.upgrade: {step: decide}

- name: Back up
  ansible.builtin.import_playbook: plays/backup.yml

- name: Open the journal and raise the time-outs
  ansible.builtin.import_playbook: plays/stage.yml
  vars: {__slurm_stage: upgrade.begin, __slurm_title: Open the journal and raise the time-outs}

- name: Upgrade the database host
  ansible.builtin.import_playbook: plays/stage.yml
  vars: {__slurm_stage: upgrade.database, __slurm_title: Upgrade the database host}

- name: Convert the database
  hosts: "{{ query('hpcops.slurm.stage', 'upgrade.convert', pattern=true) }}"
  serial: 1
  gather_facts: false
  become: true
  ignore_errors: true
  ignore_unreachable: true
  vars:
    ansible_pipelining: true
  tasks:
    - name: Start slurmdbd, and wait however long it takes
      hpcops.slurm.upgrade: {step: convert}

- name: Stop the controllers that stand by
  ansible.builtin.import_playbook: plays/stage.yml
  vars: {__slurm_stage: upgrade.halt_standbys, __slurm_title: Stop the controllers that stand by}

- name: Stop the primary controller
  ansible.builtin.import_playbook: plays/stage.yml
  vars: {__slurm_stage: upgrade.halt_primary, __slurm_title: Stop the primary controller}

- name: Upgrade the controllers
  ansible.builtin.import_playbook: plays/stage.yml
  vars: {__slurm_stage: upgrade.controllers, __slurm_title: Upgrade the controllers}

- name: Convert the database that is on a controller
  hosts: "{{ query('hpcops.slurm.stage', 'upgrade.convert_late', pattern=true) }}"
  serial: 1
  gather_facts: false
  become: true
  ignore_errors: true
  ignore_unreachable: true
  vars:
    ansible_pipelining: true
  tasks:
    - name: Start slurmdbd, and wait however long it takes
      hpcops.slurm.upgrade: {step: convert_late}

- name: Start the primary controller
  ansible.builtin.import_playbook: plays/stage.yml
  vars: {__slurm_stage: upgrade.start_primary, __slurm_title: Start the primary controller}

- name: Start the other daemons of these hosts
  ansible.builtin.import_playbook: plays/stage.yml
  vars: {__slurm_stage: upgrade.start_core, __slurm_title: Start the other daemons of these hosts}

- name: Wait for the nodes among these hosts
  ansible.builtin.import_playbook: plays/stage.yml
  vars: {__slurm_stage: upgrade.admit_core, __slurm_title: Wait for the nodes among these hosts}

- name: Upgrade a batch of nodes
  hosts: "{{ query('hpcops.slurm.stage', 'upgrade.nodes', pattern=true) }}"
  serial: "{{ query('hpcops.slurm.stage', 'upgrade.batch_sizes') }}"
  strategy: linear
  gather_facts: false
  become: true
  ignore_errors: true
  ignore_unreachable: true
  vars:
    ansible_pipelining: true
  tasks:
    - name: Begin the batch  # noqa: run-once[task]
      hpcops.slurm.upgrade: {step: begin_batch}
      run_once: true
    - name: Keep new jobs off its nodes  # noqa: run-once[task]
      hpcops.slurm.stage: {name: upgrade.hold}
      delegate_to: "{{ lookup('hpcops.slurm.stage', 'upgrade.primary') }}"
      run_once: true
    - name: Upgrade each node
      hpcops.slurm.stage: {name: upgrade.nodes}
    - name: Return the nodes to service once they have registered  # noqa: run-once[task]
      hpcops.slurm.stage: {name: upgrade.admit}
      delegate_to: "{{ lookup('hpcops.slurm.stage', 'upgrade.primary') }}"
      run_once: true
    - name: Judge the batch  # noqa: run-once[task]
      hpcops.slurm.upgrade: {step: end_batch}
      run_once: true
    - name: Stop at a bad batch, or pause
      ansible.builtin.meta: end_play
      when: not query('hpcops.slurm.stage', 'upgrade.nodes')

- name: Upgrade the login and REST hosts
  ansible.builtin.import_playbook: plays/stage.yml
  vars: {__slurm_stage: upgrade.others, __slurm_title: Upgrade the login and REST hosts}

- name: Restore the time-outs
  ansible.builtin.import_playbook: plays/stage.yml
  vars: {__slurm_stage: upgrade.restore, __slurm_title: Restore the time-outs}

- name: Close the journal
  ansible.builtin.import_playbook: plays/stage.yml
  vars: {__slurm_stage: upgrade.close, __slurm_title: Close the journal}

- name: Remove unused downloads
  ansible.builtin.import_playbook: plays/stage.yml
  vars: {__slurm_stage: upgrade.discard, __slurm_title: Remove unused downloads}

- name: Report
  hosts: "{{ query('hpcops.slurm.stage', 'planner', pattern=true) }}"
  gather_facts: false
  become: true
  ignore_errors: true
  ignore_unreachable: true
  vars:
    ansible_pipelining: true
  tasks:
    - name: Unlock the cluster
      hpcops.slurm.stage: {name: unlock}
      loop: "{{ query('hpcops.slurm.stage', 'unlock') }}"
      delegate_to: "{{ item }}"
    - name: Say how the upgrade went
      hpcops.slurm.upgrade: {step: report}
      ignore_errors: false
