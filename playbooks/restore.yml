# Put the backup's state, keys and dump in place. site.yml then does what it does for any host that lacks something.

- name: Read the variables
  ansible.builtin.import_playbook: plays/variables.yml

- name: Survey
  ansible.builtin.import_playbook: plays/stage.yml
  vars: {__slurm_stage: survey, __slurm_title: Survey}

- name: Ask a node what a reinstalled controller has forgotten
  ansible.builtin.import_playbook: plays/stage.yml
  vars: {__slurm_stage: witness, __slurm_title: Ask a node what a reinstalled controller has forgotten}

- name: Verify the archive
  ansible.builtin.import_playbook: plays/decide.yml
  vars: {__slurm_step: restore.begin, __slurm_title: Verify the archive}

- name: Look for jobs since the backup
  ansible.builtin.import_playbook: plays/stage.yml
  vars: {__slurm_stage: restore.look, __slurm_title: Look for jobs since the backup}

- name: Plan the restore
  ansible.builtin.import_playbook: plays/decide.yml
  vars: {__slurm_step: restore.plan, __slurm_title: Plan the restore}

- name: Lock the cluster
  ansible.builtin.import_playbook: plays/stage.yml
  vars: {__slurm_stage: restore.lock, __slurm_title: Lock the cluster}

- name: Keep new jobs from starting
  ansible.builtin.import_playbook: plays/stage.yml
  vars: {__slurm_stage: restore.hold, __slurm_title: Keep new jobs from starting}

- name: Check the jobs that have started
  ansible.builtin.import_playbook: plays/decide.yml
  vars: {__slurm_step: restore.plan_again, __slurm_title: Check the jobs that have started}

- name: Send the backup
  hosts: "{{ query('hpcops.slurm.stage', 'restore.send', pattern=true) }}"
  gather_facts: false
  become: true
  ignore_errors: true
  ignore_unreachable: true
  vars:
    ansible_pipelining: true
  tasks:
    - name: Send each host its parts
      hpcops.slurm.transfer: {name: restore.send}

- name: Stop the daemons
  ansible.builtin.import_playbook: plays/stage.yml
  vars: {__slurm_stage: restore.stop, __slurm_title: Stop the daemons}

- name: Look for jobs that have ended
  ansible.builtin.import_playbook: plays/stage.yml
  vars: {__slurm_stage: restore.look_again, __slurm_title: Look for jobs that have ended}

- name: Settle which jobs to hold
  ansible.builtin.import_playbook: plays/decide.yml
  vars: {__slurm_step: restore.plan_again, __slurm_title: Settle which jobs to hold}

- name: Put the backup in place
  ansible.builtin.import_playbook: plays/stage.yml
  vars: {__slurm_stage: restore.place, __slurm_title: Put the backup in place}

- name: Tidy up
  ansible.builtin.import_playbook: plays/stage.yml
  vars: {__slurm_stage: restore.end, __slurm_title: Tidy up}

- name: Unlock the cluster
  ansible.builtin.import_playbook: plays/stage.yml
  vars: {__slurm_stage: restore.unlock, __slurm_title: Unlock the cluster}

- name: Hand over to site.yml
  ansible.builtin.import_playbook: plays/decide.yml
  vars: {__slurm_step: restore.hand_over, __slurm_title: Hand over to site.yml}

- name: Install and start the daemons
  ansible.builtin.import_playbook: site.yml
  when: not ansible_check_mode
