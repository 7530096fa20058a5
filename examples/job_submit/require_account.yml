slurm_job_submit:
  script: require_account.lua
  tests:
    - {sbatch: "", expect: reject, message: "--account"}
    - {salloc: "", expect: reject, message: "--account"}
    - {sbatch: "", user: root, expect: accept}
    - {sbatch: "--account=physics", expect: accept, job: {Account: physics}}
    - {sbatch: "--account=physics", modify: Account=biology, expect: reject, job: {Account: physics}}
    - {sbatch: "--account=physics", modify: Account=biology, modify_user: root, expect: accept}
    - {sbatch: "--account=physics", modify: Comment=urgent, expect: accept, job: {Comment: urgent}}
