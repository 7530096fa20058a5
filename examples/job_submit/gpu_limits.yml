# The tests need a node with two GPUs in the default partition.
slurm_job_submit:
  script: gpu_limits.lua
  modules: [gpus.lua]
  tests:
    - {sbatch: "--gres=gpu:2", expect: accept, job: {TimeLimit: "1-0"}}
    - {sbatch: "--gres=gpu --time=2-0", expect: reject, message: "at most a day"}
    - {sbatch: "--gpus=3", expect: reject, message: "asks for 3"}
    - {sbatch: "--nodes=2 --gpus-per-node=2", expect: reject, message: "asks for 4"}
    - {sbatch: "--ntasks=3 --gpus-per-task=1", expect: reject, message: "asks for 3"}
    - {sbatch: "--gpus=1 --time=10", modify: TimeLimit=2-0, expect: reject, job: {TimeLimit: 10}}
    - {sbatch: "--gpus=1 --time=10", modify: TimeLimit=20, expect: accept, job: {TimeLimit: 20}}
    - {sbatch: "--time=10", modify: Gres=gpu:2, expect: reject}
