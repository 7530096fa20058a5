ansible:
  env:
    LAB_INVENTORY: ${MOLECULE_PROJECT_DIRECTORY}/examples/lab/hosts.yml
  executor:
    args:
      ansible_playbook:
        - --inventory=${MOLECULE_PROJECT_DIRECTORY}/examples/lab/hosts.yml
        - --inventory=${MOLECULE_PROJECT_DIRECTORY}/.lab/safety/connections.yml
verifier:
  directory: ../../tests/cluster/safety
