- name: Destroy the lab
  hosts: localhost
  connection: local
  gather_facts: false
  tasks:
    - name: Remove the containers, the network and the shared volume
      ansible.builtin.command:
        argv: ["{{ ansible_playbook_python }}", -m, lab, down, "{{ lookup('ansible.builtin.env', 'MOLECULE_SCENARIO_NAME') }}"]
        chdir: "{{ playbook_dir }}/../.."
      changed_when: true
