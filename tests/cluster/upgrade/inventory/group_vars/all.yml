slurm_cgroups: false
slurm_configless: true
slurm_config:
  StateSaveLocation: /shared/state
  # Shorter than any upgrade, which would lose jobs unless it raised this.
  SlurmdTimeout: 15
slurm_mariadb_config: {innodb_buffer_pool_size: 128M, innodb_log_file_size: 32M}
slurm_spank_lua_scripts: [files/greet.lua]
slurm_job_submit:
  script: files/job_submit.lua
  tests:
    - {sbatch: "--time=10", expect: accept, job: {Comment: seen}}
