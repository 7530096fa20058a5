- name: Build Slurm's RPMs, unless these inputs have been built
  hpcops.slurm.rpm_build:
    build: "{{ slurm_build | default({}) }}"
