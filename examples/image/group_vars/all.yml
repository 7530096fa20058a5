slurm_configless: true
# These nodes boot from the image, so Ansible never sees their hardware.
slurm_nodes:
  - {name: "n[01-02]", CPUs: 1, RealMemory: 256}
