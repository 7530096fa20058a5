"""The upgrade playbook."""
