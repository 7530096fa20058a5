# Each stage is a play of just the hosts that have a part in it, so a host with nothing to change is in none after
# the survey. A stage records its outcome instead of failing, so that the rollback and the report are always reached.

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
    - name: Survey the controllers that --limit leaves out
      hpcops.slurm.stage: {name: consult}
      loop: "{{ query('hpcops.slurm.stage', 'consult') }}"
      delegate_to: "{{ item }}"
    - name: Ask nodes what a reinstalled controller has forgotten, or to stand for those left out
      hpcops.slurm.stage: {name: witness}
      loop: "{{ query('hpcops.slurm.stage', 'witness') }}"
      delegate_to: "{{ item }}"
    - name: Compare the accounts with the database
      hpcops.slurm.stage: {name: accounting.survey}
      loop: "{{ query('hpcops.slurm.stage', 'accounting.survey') }}"
      delegate_to: "{{ item }}"
    - name: Plan
      ansible.builtin.import_tasks: tasks/plan.yml
      ignore_errors: false
    - name: Fetch the RPMs that hosts lack from the builder
      hpcops.slurm.rpm_export:
      loop: "{{ query('hpcops.slurm.stage', 'builders') }}"
      delegate_to: "{{ item }}"
    - name: Lock the cluster
      hpcops.slurm.stage: {name: lock}
      loop: "{{ query('hpcops.slurm.stage', 'lock') }}"
      delegate_to: "{{ item }}"

- name: Fetch for the nodes that missed an upgrade
  ansible.builtin.import_playbook: plays/catch_up.yml

- name: Install packages
  ansible.builtin.import_playbook: plays/stage.yml
  vars: {__slurm_stage: install, __slurm_title: Install packages}

- name: Get the Lua SPANK plugin
  hosts: "{{ query('hpcops.slurm.stage', 'supplier', pattern=true) }}"
  gather_facts: false
  become: true
  ignore_errors: true
  ignore_unreachable: true
  vars:
    ansible_pipelining: true
  tasks:
    - name: Find its package, or compile it once for each kind of host
      hpcops.slurm.stage: {name: compile}
      loop: "{{ query('hpcops.slurm.stage', 'compile') }}"
      delegate_to: "{{ item }}"

- name: Install the Lua SPANK plugin
  ansible.builtin.import_playbook: plays/stage.yml
  vars: {__slurm_stage: plugin, __slurm_title: Install the Lua SPANK plugin}

- name: Plan again, with Slurm installed
  hosts: "{{ query('hpcops.slurm.stage', 'replan', pattern=true) }}"
  gather_facts: false
  become: true
  ignore_errors: true
  ignore_unreachable: true
  vars:
    ansible_pipelining: true
  tasks:
    - name: Plan
      ansible.builtin.import_tasks: tasks/plan.yml
      ignore_errors: false

- name: Try what takes several hosts
  hosts: "{{ query('hpcops.slurm.stage', 'prover', pattern=true) }}"
  gather_facts: false
  become: true
  ignore_errors: true
  ignore_unreachable: true
  vars:
    ansible_pipelining: true
  tasks:
    - name: Leave a mark in the state folder
      hpcops.slurm.stage: {name: failover.mark}
      loop: "{{ query('hpcops.slurm.stage', 'failover.mark') }}"
      delegate_to: "{{ item }}"
    - name: Look for it from each new controller
      hpcops.slurm.stage: {name: failover.look}
      loop: "{{ query('hpcops.slurm.stage', 'failover.look') }}"
      delegate_to: "{{ item }}"
    - name: Take the mark away
      hpcops.slurm.stage: {name: failover.unmark}
      loop: "{{ query('hpcops.slurm.stage', 'failover.unmark') }}"
      delegate_to: "{{ item }}"
    - name: Rehearse on nodes that --limit leaves out
      hpcops.slurm.stage: {name: rehearse}
      loop: "{{ query('hpcops.slurm.stage', 'samples') }}"
      delegate_to: "{{ item }}"

- name: Rehearse
  ansible.builtin.import_playbook: plays/stage.yml
  vars: {__slurm_stage: rehearse, __slurm_title: Rehearse}

- name: Hold new jobs back and rehearse again
  ansible.builtin.import_playbook: plays/stage.yml
  vars: {__slurm_stage: hold, __slurm_title: Hold new jobs back and rehearse again}

- name: Fetch secrets
  hosts: "{{ query('hpcops.slurm.stage', 'secrets', pattern=true) }}"
  gather_facts: false
  become: true
  ignore_errors: true
  ignore_unreachable: true
  vars:
    ansible_pipelining: true
  tasks:
    - name: Bring keys and passwords into memory
      hpcops.slurm.secrets:
      loop: "{{ query('hpcops.slurm.stage', 'key_sources') }}"
      delegate_to: "{{ item }}"
      register: __slurm_secrets
      no_log: true

- name: Open ports
  ansible.builtin.import_playbook: plays/stage.yml
  vars: {__slurm_stage: firewall.open, __slurm_title: Open ports}

- name: Apply to the database
  ansible.builtin.import_playbook: plays/stage.yml
  vars: {__slurm_stage: database, __slurm_title: Apply to the database}

- name: Add to the accounts
  hosts: "{{ query('hpcops.slurm.stage', 'accounting.adder', pattern=true) }}"
  gather_facts: false
  become: true
  ignore_errors: true
  ignore_unreachable: true
  vars:
    ansible_pipelining: true
  tasks:
    - name: Add the QOS, accounts and users that the controller's change may need
      hpcops.slurm.stage: {name: accounting.add}
      loop: "{{ query('hpcops.slurm.stage', 'accounting.add') }}"
      delegate_to: "{{ item }}"

- name: Apply to running nodes
  ansible.builtin.import_playbook: plays/stage.yml
  vars: {__slurm_stage: files, __slurm_title: Apply to running nodes}

- name: Apply to the controller
  ansible.builtin.import_playbook: plays/stage.yml
  vars: {__slurm_stage: controller, __slurm_title: Apply to the controller}

- name: Apply to the other hosts
  ansible.builtin.import_playbook: plays/stage.yml
  vars: {__slurm_stage: nodes, __slurm_title: Apply to the other hosts}

- name: Verify
  hosts: "{{ query('hpcops.slurm.stage', 'verifier', pattern=true) }}"
  gather_facts: false
  become: true
  ignore_errors: true
  ignore_unreachable: true
  vars:
    ansible_pipelining: true
  tasks:
    - name: Ask Slurm whether the nodes have registered
      hpcops.slurm.stage: {name: verify}
      loop: "{{ query('hpcops.slurm.stage', 'verify') }}"
      delegate_to: "{{ item }}"
    - name: Read the logs of those that have not
      hpcops.slurm.stage: {name: diagnose}
      loop: "{{ query('hpcops.slurm.stage', 'diagnose') }}"
      delegate_to: "{{ item }}"

- name: Close old ports
  ansible.builtin.import_playbook: plays/stage.yml
  vars: {__slurm_stage: firewall.close, __slurm_title: Close old ports}

- name: Roll back the other hosts' files
  ansible.builtin.import_playbook: plays/stage.yml
  vars: {__slurm_stage: restore, __slurm_title: Roll back the other hosts' files}

- name: Roll back the controller
  ansible.builtin.import_playbook: plays/stage.yml
  vars: {__slurm_stage: restore_controller, __slurm_title: Roll back the controller}

- name: Roll back the other hosts' daemons
  ansible.builtin.import_playbook: plays/stage.yml
  vars: {__slurm_stage: revive, __slurm_title: Roll back the other hosts' daemons}

- name: Change who may log in to the nodes
  ansible.builtin.import_playbook: plays/access.yml

- name: Take the keys off retired nodes
  ansible.builtin.import_playbook: plays/stage.yml
  vars: {__slurm_stage: retirement.release, __slurm_title: Take the keys off retired nodes}

- name: Report
  hosts: "{{ query('hpcops.slurm.stage', 'planner', pattern=true) }}"
  gather_facts: false
  become: true
  ignore_errors: true
  ignore_unreachable: true
  vars:
    ansible_pipelining: true
  tasks:
    - name: Verify the rollback
      hpcops.slurm.stage: {name: reverify}
      loop: "{{ query('hpcops.slurm.stage', 'reverify') }}"
      delegate_to: "{{ item }}"
    - name: Change and prune the accounts
      hpcops.slurm.stage: {name: accounting.finish}
      loop: "{{ query('hpcops.slurm.stage', 'accounting.finish') }}"
      delegate_to: "{{ item }}"
    - name: Unlock the cluster
      hpcops.slurm.stage: {name: unlock}
      loop: "{{ query('hpcops.slurm.stage', 'unlock') }}"
      delegate_to: "{{ item }}"
    - name: Set up collectd, which no change to Slurm waits for
      hpcops.slurm.stage: {name: metrics}
      loop: "{{ query('hpcops.slurm.stage', 'metrics') }}"
      delegate_to: "{{ item }}"
    - name: Say how the run went
      hpcops.slurm.report:
      ignore_errors: false
