- name: Create the lab
  hosts: localhost
  connection: local
  gather_facts: false
  tasks:
    - name: Start a bare container for each host
      ansible.builtin.command:
        argv:
          - "{{ ansible_playbook_python }}"
          - -m
          - lab
          - up
          - "{{ lookup('ansible.builtin.env', 'MOLECULE_SCENARIO_NAME') }}"
          - "{{ lookup('ansible.builtin.env', 'LAB_INVENTORY') }}"
        chdir: "{{ playbook_dir }}/../.."
      changed_when: true
