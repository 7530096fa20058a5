# Each stage is a play of just the hosts that have a part in it, so a host with nothing to change is in none after
# the survey. A stage records its outcome instead of failing, so that the rollback and the report are always reached.

- name: Read the variables
  hosts: all
  gather_facts: false
  strategy: linear
  tasks:
    - name: Validate the variables  # noqa: run-once[task]
      hpcops.slurm.settings:
      run_once: true

- name: Build the RPMs, if there is a builder
  ansible.builtin.import_playbook: build.yml

- name: Survey
  hosts: "{{ query('hpcops.slurm.stage', 'survey', pattern=true) }}"
  <<: &stage
    gather_facts: false
    become: true
    ignore_unreachable: true
    vars:
      ansible_pipelining: true
  tasks:
    - name: Read the state of each host
      hpcops.slurm.stage: {name: survey}
      <<: &recorded
        ignore_errors: true  # noqa: ignore-errors

- name: Plan
  hosts: "{{ query('hpcops.slurm.stage', 'planner', pattern=true) }}"
  <<: *stage
  tasks:
    - name: Survey the controller, if --limit leaves it out
      hpcops.slurm.stage: {name: consult}
      loop: "{{ query('hpcops.slurm.stage', 'consult') }}"
      delegate_to: "{{ item }}"
      <<: *recorded
    - name: Ask a node what a reinstalled controller has forgotten
      hpcops.slurm.stage: {name: witness}
      loop: "{{ query('hpcops.slurm.stage', 'witness') }}"
      delegate_to: "{{ item }}"
      <<: *recorded
    - name: Plan
      ansible.builtin.import_tasks: tasks/plan.yml
    - name: Fetch the RPMs that hosts lack from the builder
      hpcops.slurm.rpm_export:
      loop: "{{ query('hpcops.slurm.stage', 'builders') }}"
      delegate_to: "{{ item }}"
      <<: *recorded
    - name: Lock the cluster
      hpcops.slurm.stage: {name: lock}
      loop: "{{ query('hpcops.slurm.stage', 'lock') }}"
      delegate_to: "{{ item }}"
      <<: *recorded

- name: Install
  hosts: "{{ query('hpcops.slurm.stage', 'install', pattern=true) }}"
  <<: *stage
  tasks:
    - name: Install packages, with their daemons held back
      hpcops.slurm.stage: {name: install}
      <<: *recorded

- name: Get the Lua SPANK plugin
  hosts: "{{ query('hpcops.slurm.stage', 'supplier', pattern=true) }}"
  <<: *stage
  tasks:
    - name: Find its package, or compile it once for each kind of host
      hpcops.slurm.stage: {name: compile}
      loop: "{{ query('hpcops.slurm.stage', 'compile') }}"
      delegate_to: "{{ item }}"
      <<: *recorded

- name: Install the Lua SPANK plugin
  hosts: "{{ query('hpcops.slurm.stage', 'plugin', pattern=true) }}"
  <<: *stage
  tasks:
    - name: Install it, once srun has loaded it
      hpcops.slurm.stage: {name: plugin}
      <<: *recorded

- name: Plan again, with Slurm installed
  hosts: "{{ query('hpcops.slurm.stage', 'replan', pattern=true) }}"
  <<: *stage
  tasks:
    - name: Plan
      ansible.builtin.import_tasks: tasks/plan.yml

- name: Rehearse
  hosts: "{{ query('hpcops.slurm.stage', 'rehearse', pattern=true) }}"
  <<: *stage
  tasks:
    - name: Try the new files on throw-away daemons
      hpcops.slurm.stage: {name: rehearse}
      <<: *recorded

- name: Hold
  hosts: "{{ query('hpcops.slurm.stage', 'hold', pattern=true) }}"
  <<: *stage
  tasks:
    - name: Keep new jobs off what will change, and rehearse again
      hpcops.slurm.stage: {name: hold}
      <<: *recorded

- name: Fetch secrets
  hosts: "{{ query('hpcops.slurm.stage', 'secrets', pattern=true) }}"
  <<: *stage
  tasks:
    - name: Bring the munge key into memory
      hpcops.slurm.secrets:
      delegate_to: "{{ lookup('hpcops.slurm.stage', 'key_source') }}"
      register: __slurm_secrets
      no_log: true
      <<: *recorded

- name: Apply to running nodes
  hosts: "{{ query('hpcops.slurm.stage', 'files', pattern=true) }}"
  <<: *stage
  tasks:
    - name: Write the files
      hpcops.slurm.stage: {name: files}
      <<: *recorded

- name: Apply to the controller
  hosts: "{{ query('hpcops.slurm.stage', 'controller', pattern=true) }}"
  <<: *stage
  tasks:
    - name: Write the files, and have slurmctld take them
      hpcops.slurm.stage: {name: controller}
      <<: *recorded

- name: Apply to the other hosts
  hosts: "{{ query('hpcops.slurm.stage', 'nodes', pattern=true) }}"
  <<: *stage
  tasks:
    - name: Write the files, and start the daemons
      hpcops.slurm.stage: {name: nodes}
      <<: *recorded

- name: Verify
  hosts: "{{ query('hpcops.slurm.stage', 'verifier', pattern=true) }}"
  <<: *stage
  tasks:
    - name: Ask Slurm whether the nodes have registered
      hpcops.slurm.stage: {name: verify}
      loop: "{{ query('hpcops.slurm.stage', 'verify') }}"
      delegate_to: "{{ item }}"
      <<: *recorded
    - name: Read the logs of those that have not
      hpcops.slurm.stage: {name: diagnose}
      loop: "{{ query('hpcops.slurm.stage', 'diagnose') }}"
      delegate_to: "{{ item }}"
      <<: *recorded

- name: Roll back the other hosts' files
  hosts: "{{ query('hpcops.slurm.stage', 'restore', pattern=true) }}"
  <<: *stage
  tasks:
    - name: Put the previous files back
      hpcops.slurm.stage: {name: restore}
      <<: *recorded

- name: Roll back the controller
  hosts: "{{ query('hpcops.slurm.stage', 'restore_controller', pattern=true) }}"
  <<: *stage
  tasks:
    - name: Put the previous files back, and restart slurmctld
      hpcops.slurm.stage: {name: restore_controller}
      <<: *recorded

- name: Roll back the other hosts' daemons
  hosts: "{{ query('hpcops.slurm.stage', 'revive', pattern=true) }}"
  <<: *stage
  tasks:
    - name: Restart the daemons
      hpcops.slurm.stage: {name: revive}
      <<: *recorded

- name: Report
  hosts: "{{ query('hpcops.slurm.stage', 'planner', pattern=true) }}"
  <<: *stage
  tasks:
    - name: Verify the rollback
      hpcops.slurm.stage: {name: reverify}
      loop: "{{ query('hpcops.slurm.stage', 'reverify') }}"
      delegate_to: "{{ item }}"
      <<: *recorded
    - name: Unlock the cluster
      hpcops.slurm.stage: {name: unlock}
      loop: "{{ query('hpcops.slurm.stage', 'unlock') }}"
      delegate_to: "{{ item }}"
      <<: *recorded
    - name: Say how the run went
      hpcops.slurm.report:
