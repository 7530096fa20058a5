- name: Do nothing
  hosts: all
  gather_facts: false
