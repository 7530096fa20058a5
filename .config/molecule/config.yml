# What all scenarios share. Each names its inventory in LAB_INVENTORY and in the playbook's arguments.
prerun: false
dependency:
  enabled: false
ansible:
  cfg:
    defaults:
      forks: 16
  playbooks:
    create: ../shared/create.yml
    converge: ../../site.yml
    destroy: ../shared/destroy.yml
verifier:
  name: testinfra
scenario:
  test_sequence: [create, converge, idempotence, verify, destroy]
