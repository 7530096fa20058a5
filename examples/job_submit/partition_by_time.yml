slurm_partitions:
  - {name: short, Default: true, MaxTime: "04:00:00"}
  - {name: long, MaxTime: "7-00:00:00"}

slurm_job_submit:
  script: partition_by_time.lua
  tests:
    - {sbatch: "--time=4:00:00", expect: accept, job: {Partition: short, TimeLimit: "4:00:00"}}
    - {sbatch: "--time=4:01:00", expect: accept, job: {Partition: long}}
    - {sbatch: "--time=10 --partition=long", expect: accept, job: {Partition: long}}
    - {sbatch: "", expect: reject, message: "time limit with --time"}
    - {srun: "--time=10", expect: accept, job: {Partition: short}}
