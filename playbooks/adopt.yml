- name: Read the given hosts
  # With no host at all, a mistyped inventory would pass in silence.
  hosts: "{{ 'all' if groups.all else 'localhost' }}"
  gather_facts: false
  strategy: linear
  become: true
  vars:
    ansible_pipelining: true
  tasks:
    - name: Validate the variables  # noqa: run-once[task]
      hpcops.slurm.adopt: {step: begin}
      run_once: true
    - name: Read the host
      hpcops.slurm.adopt: {step: read}
    - name: Find the other hosts in the controller's config  # noqa: run-once[task]
      hpcops.slurm.adopt: {step: find}
      run_once: true
      register: __slurm_found
    - name: Reach them as the controller is reached  # noqa: run-once[task]
      ansible.builtin.add_host:
        name: "{{ item.name }}"
        groups: __slurm_sought
        ansible_connection: ssh
        ansible_host: "{{ item.ansible_host | default(omit) }}"
        ansible_port: "{{ item.ansible_port | default(omit) }}"
        ansible_user: "{{ item.ansible_user | default(omit) }}"
        ansible_ssh_private_key_file: "{{ item.ansible_ssh_private_key_file | default(omit) }}"
        ansible_ssh_common_args: "{{ item.ansible_ssh_common_args | default(omit) }}"
        ansible_control_path_dir: "{{ item.ansible_control_path_dir | default(omit) }}"
        ansible_become_method: "{{ item.ansible_become_method | default(omit) }}"
        ansible_python_interpreter: "{{ item.ansible_python_interpreter | default(omit) }}"
      loop: "{{ __slurm_found.hosts }}"
      loop_control:
        label: "{{ item.name }}"
      run_once: true
      changed_when: false

- name: Read the other hosts
  hosts: "{{ '__slurm_sought' if '__slurm_sought' in groups else '!all' }}"
  gather_facts: false
  become: true
  vars:
    ansible_pipelining: true
  tasks:
    - name: Read the host
      hpcops.slurm.adopt: {step: read}

- name: Write the inventory
  hosts: all
  gather_facts: false
  strategy: linear
  tasks:
    - name: Write the inventory and the variables  # noqa: run-once[task]
      hpcops.slurm.adopt: {step: write}
      run_once: true
