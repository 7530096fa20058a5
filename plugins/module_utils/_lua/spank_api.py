"""What the Lua SPANK plugin offers a script, as spank-lua(8) describes it."""

from .flow import Known
from .program import Interface

_MOMENTS = """init slurmd_init job_prolog init_post_opt local_user_init user_init task_init_privileged task_init
    task_post_fork task_exit job_epilog slurmd_exit exit"""
HOOKS = tuple("slurm_spank_" + moment for moment in _MOMENTS.split())
SPANK = Interface("SPANK", dict.fromkeys(HOOKS, (Known("handle"),)))
CONSTANTS = ("SUCCESS", "FAILURE")
LOGGERS = ("log_error", "log_user", "log_info", "log_verbose", "log_debug", "log_debug2", "log_debug3")
HANDLE_FIELDS = ("args", "context", "slurm_version", "spank")
# Each with the number of arguments that it needs.
METHODS = {
    "get_item": 1,
    "getenv": 1,
    "setenv": 2,
    "unsetenv": 1,
    "job_control_getenv": 1,
    "job_control_setenv": 2,
    "job_control_unsetenv": 1,
    "register_option": 1,
    "getopt": 1,
    "remote": 0,
}
CONTEXTS = ("local", "allocator", "remote", "slurmd", "job_script", "error")
ITEMS_WITH_ID = (
    "S_JOB_PID_TO_GLOBAL_ID",
    "S_JOB_PID_TO_LOCAL_ID",
    "S_JOB_LOCAL_TO_GLOBAL_ID",
    "S_JOB_GLOBAL_TO_LOCAL_ID",
)
_PLAIN_ITEMS = """S_JOB_UID S_JOB_GID S_JOB_SUPPLEMENTARY_GIDS S_JOB_ID S_JOB_STEPID S_JOB_ARRAY_ID S_JOB_ARRAY_TASK_ID
    S_JOB_NNODES S_JOB_NODEID S_JOB_LOCAL_TASK_COUNT S_JOB_TOTAL_TASK_COUNT S_JOB_NCPUS S_JOB_ARGV S_JOB_ENV
    S_JOB_ALLOC_CORES S_JOB_ALLOC_MEM S_STEP_CPUS_PER_TASK S_STEP_ALLOC_CORES S_STEP_ALLOC_MEM S_TASK_ID
    S_TASK_GLOBAL_ID S_TASK_PID S_TASK_EXIT_STATUS S_SLURM_RESTART_COUNT S_SLURM_VERSION S_SLURM_VERSION_MAJOR
    S_SLURM_VERSION_MINOR S_SLURM_VERSION_MICRO"""
ITEMS = (*_PLAIN_ITEMS.split(), *ITEMS_WITH_ID)
OPTION_KEYS = ("name", "usage", "val", "has_arg", "arginfo", "cb")
MAX_OPTION_NAME = 75
