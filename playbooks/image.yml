# Prepare each chroot or container of the group slurm_image as a node of the cluster. Nothing is started.

- name: Read the variables
  ansible.builtin.import_playbook: plays/variables.yml

- name: Find the images
  hosts: all
  gather_facts: false
  strategy: linear
  tasks:
    - name: Read the group slurm_image  # noqa: run-once[task]
      hpcops.slurm.image: {step: read}
      run_once: true

- name: Survey the images
  ansible.builtin.import_playbook: plays/stage.yml
  vars: {__slurm_stage: image.survey, __slurm_title: Survey the images}

- name: Plan
  hosts: "{{ query('hpcops.slurm.stage', 'image.planner', pattern=true) }}"
  gather_facts: false
  become: true
  ignore_errors: true
  ignore_unreachable: true
  vars:
    ansible_pipelining: true
  tasks:
    - name: Survey the controllers, if the inventory does not say enough
      hpcops.slurm.stage: {name: consult}
      loop: "{{ query('hpcops.slurm.stage', 'image.consult') }}"
      delegate_to: "{{ item }}"
    - name: Plan
      ansible.builtin.import_tasks: tasks/plan.yml
      ignore_errors: false
    - name: Fetch the RPMs that the images lack from the builder
      hpcops.slurm.rpm_export:
      loop: "{{ query('hpcops.slurm.stage', 'builders') }}"
      delegate_to: "{{ item }}"

- name: Install packages
  ansible.builtin.import_playbook: plays/stage.yml
  vars: {__slurm_stage: image.install, __slurm_title: Install packages}

- name: Plan again, with Slurm installed
  hosts: "{{ query('hpcops.slurm.stage', 'image.replan', pattern=true) }}"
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

- name: Get the Lua SPANK plugin
  ansible.builtin.import_playbook: plays/stage.yml
  vars: {__slurm_stage: image.compile, __slurm_title: Get the Lua SPANK plugin}

- name: Install the Lua SPANK plugin
  ansible.builtin.import_playbook: plays/stage.yml
  vars: {__slurm_stage: image.plugin, __slurm_title: Install the Lua SPANK plugin}

- name: Fetch the keys, if they are asked for
  hosts: "{{ query('hpcops.slurm.stage', 'image.secrets', pattern=true) }}"
  gather_facts: false
  become: true
  ignore_errors: true
  ignore_unreachable: true
  vars:
    ansible_pipelining: true
  tasks:
    - name: Bring the keys into memory
      hpcops.slurm.secrets:
      loop: "{{ query('hpcops.slurm.stage', 'image.key_sources') }}"
      delegate_to: "{{ item }}"
      register: __slurm_secrets
      no_log: true

- name: Write the files and enable the units
  ansible.builtin.import_playbook: plays/stage.yml
  vars: {__slurm_stage: image.apply, __slurm_title: Write the files and enable the units}

- name: Report
  hosts: "{{ query('hpcops.slurm.stage', 'image.planner', pattern=true) }}"
  gather_facts: false
  tasks:
    - name: Say how the run went
      hpcops.slurm.image: {step: report}
