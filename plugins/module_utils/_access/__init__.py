"""pam_slurm_adopt in sshd's PAM stack."""
