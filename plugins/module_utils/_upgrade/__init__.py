"""What the upgrade playbook does on hosts."""
