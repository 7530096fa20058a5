slurm_cgroups: false  # containers cannot confine jobs
slurm_configless: true
slurm_config:
  ClusterName: aurora
  StateSaveLocation: /shared/state  # both controllers must see this folder
  SlurmctldTimeout: 10  # for a quick takeover in the lab; Slurm's default is 120 s
  AccountingStorageEnforce: [limits, qos]
slurm_accounting:
  qos:
    - {name: short, MaxWall: "01:00:00", Flags: DenyOnLimit}
  accounts:
    - {name: physics, Fairshare: 10, QOS: [normal, short]}
  users:
    - {name: alice, accounts: [physics]}
slurm_mariadb_config: {innodb_buffer_pool_size: 256M, innodb_log_file_size: 64M}
