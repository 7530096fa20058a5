# A stage that the key does not need has no hosts. See plugins/plugin_utils/_rotation/stages.py.

- name: Read the variables
  ansible.builtin.import_playbook: plays/variables.yml

- name: Survey
  ansible.builtin.import_playbook: plays/stage.yml
  vars: {__slurm_stage: survey, __slurm_title: Survey}

- name: Plan
  ansible.builtin.import_playbook: plays/decide.yml
  vars: {__slurm_step: rotation.plan, __slurm_title: Plan}

- name: Lock the cluster
  ansible.builtin.import_playbook: plays/stage.yml
  vars: {__slurm_stage: rotation.lock, __slurm_title: Lock the cluster}

- name: Get the new key
  hosts: "{{ query('hpcops.slurm.stage', 'rotation.key', pattern=true) }}"
  gather_facts: false
  become: true
  ignore_errors: true
  ignore_unreachable: true
  vars:
    ansible_pipelining: true
  tasks:
    - name: Bring the new key into memory
      hpcops.slurm.rotation_key:
      loop: [once]  # A stage finds its secrets among the results of a loop.
      register: __slurm_secrets
      no_log: true

- name: Note the rotation on the controller
  ansible.builtin.import_playbook: plays/stage.yml
  vars: {__slurm_stage: rotation.begin, __slurm_title: Note the rotation on the controller}

- name: Hand out the new key
  ansible.builtin.import_playbook: plays/stage.yml
  vars: {__slurm_stage: rotation.arm, __slurm_title: Hand out the new key}

- name: Switch all hosts at one moment
  ansible.builtin.import_playbook: plays/stage.yml
  vars: {__slurm_stage: rotation.commit, __slurm_title: Switch all hosts at one moment}

- name: See that every host has switched
  ansible.builtin.import_playbook: plays/stage.yml
  vars: {__slurm_stage: rotation.catch_up, __slurm_title: See that every host has switched}

- name: Accept the new key
  ansible.builtin.import_playbook: plays/stage.yml
  vars: {__slurm_stage: rotation.accept, __slurm_title: Accept the new key}

- name: Accept the new key on the controller
  ansible.builtin.import_playbook: plays/stage.yml
  vars: {__slurm_stage: rotation.accept_lead, __slurm_title: Accept the new key on the controller}

- name: Sign with the new key
  ansible.builtin.import_playbook: plays/stage.yml
  vars: {__slurm_stage: rotation.sign, __slurm_title: Sign with the new key}

- name: Sign with the new key on the controller
  ansible.builtin.import_playbook: plays/stage.yml
  vars: {__slurm_stage: rotation.sign_lead, __slurm_title: Sign with the new key on the controller}

- name: Forget the old key
  ansible.builtin.import_playbook: plays/stage.yml
  vars: {__slurm_stage: rotation.forget, __slurm_title: Forget the old key}

- name: Forget the old key on the controller
  ansible.builtin.import_playbook: plays/stage.yml
  vars: {__slurm_stage: rotation.forget_lead, __slurm_title: Forget the old key on the controller}

- name: Verify
  ansible.builtin.import_playbook: plays/stage.yml
  vars: {__slurm_stage: rotation.verify, __slurm_title: Verify}

- name: Tidy up
  ansible.builtin.import_playbook: plays/stage.yml
  vars: {__slurm_stage: rotation.end, __slurm_title: Tidy up}

- name: Tidy up the controller
  ansible.builtin.import_playbook: plays/stage.yml
  vars: {__slurm_stage: rotation.end_lead, __slurm_title: Tidy up the controller}

- name: Unlock the cluster
  ansible.builtin.import_playbook: plays/stage.yml
  vars: {__slurm_stage: rotation.unlock, __slurm_title: Unlock the cluster}

- name: Report
  ansible.builtin.import_playbook: plays/decide.yml
  vars: {__slurm_step: rotation.report, __slurm_title: Report}
