ansible:
  env:
    LAB_INVENTORY: ${MOLECULE_PROJECT_DIRECTORY}/examples/lab/hosts.yml
  executor:
    args:
      ansible_playbook:
        - --inventory=${MOLECULE_PROJECT_DIRECTORY}/examples/lab/hosts.yml
        - --inventory=${MOLECULE_PROJECT_DIRECTORY}/.lab/default/connections.yml
verifier:
  directory: ../../tests/cluster/default
