"""Every public variable and inventory group. The reference in docs/ is generated from this file."""

from dataclasses import dataclass
from typing import Any

PREFIX = "slurm_"

# Role -> inventory group.
GROUPS = {role: PREFIX + role for role in ("controller", "compute", "login", "database", "rest", "metrics")}
BUILDER_GROUP = "slurm_builder"


@dataclass(frozen=True)
class Variable:
    name: str
    default: Any
    meaning: str
    example: str
    per_host: bool = False


_ALL = [
    Variable(
        "slurm_config",
        {},
        "Any slurm.conf key, over the defaults. `null` removes a default.",
        "{ClusterName: aurora, SchedulerParameters: [bf_continue, bf_max_job_test=500]}",
    ),
    Variable(
        "slurm_nodes",
        [],
        "Node lines: keys that override what was discovered, or nodes outside the inventory. "
        "An entry named `DEFAULT` applies to the entries after it. With `pinned: true`, no hardware is discovered.",
        '[{name: "gpu[01-04]", Features: a100, Weight: 10}]',
    ),
    Variable(
        "slurm_partitions",
        [],
        "Partition lines. `groups` takes the nodes from inventory groups; with neither it nor `Nodes`, a partition "
        "has all nodes. With no entry there is one default partition, `batch`.",
        '[{name: batch, Default: true, MaxTime: "2-00:00:00"}, {name: gpu, groups: [gpu_nodes]}]',
    ),
    Variable("slurm_cgroup_config", {}, "Any cgroup.conf key, over the defaults.", "{ConstrainSwapSpace: false}"),
    Variable(
        "slurm_gres_config",
        [],
        "The lines of gres.conf. State the nodes' `Gres` too.",
        '[{NodeName: "gpu[01-04]", Name: gpu, File: "/dev/nvidia[0-3]"}]',
    ),
    Variable(
        "slurm_gpus",
        True,
        "Find the nodes' NVIDIA and AMD GPUs and configure them: see [GPUs](gpus.md). With `false`, Slurm gets only "
        "what the variables state.",
        "false",
    ),
    Variable(
        "slurm_cgroups",
        True,
        "Confine jobs with cgroups. `false` is for hosts that cannot, such as containers.",
        "false",
    ),
    Variable(
        "slurm_user",
        {},
        "The account that slurmctld runs as: `name` (`slurm`, or `root`), and for hosts that lack it `uid`, `gid`, "
        "`group`, `home`, `shell` and `comment`. The UID is by default the one in use, else 64030. "
        "An account from LDAP is used, never shadowed.",
        "{name: slurm, uid: 450}",
    ),
    Variable(
        "slurm_munge_key",
        None,
        "A file with the munge key, vaulted or not. By default the cluster keeps its key, or gets a random one.",
        "files/munge.key",
    ),
    Variable("slurm_munge_key_base64", None, "The munge key itself, in base64.", '"{{ vault_munge_key }}"'),
    Variable(
        "slurm_auth_key",
        None,
        "The same for the key of auth/slurm, which `slurm_config.AuthType` switches on.",
        "files/slurm.key",
    ),
    Variable("slurm_auth_key_base64", None, "That key itself, in base64.", '"{{ vault_slurm_key }}"'),
    Variable(
        "slurm_jwt_key",
        None,
        "The same for the key that signs tokens. Giving one switches JWT on, as a `slurm_rest` host does.",
        "files/jwt.key",
    ),
    Variable("slurm_jwt_key_base64", None, "That key itself, in base64.", '"{{ vault_jwt_key }}"'),
    Variable(
        "slurmdbd_config",
        {},
        "Any slurmdbd.conf key, over the defaults: see [Accounting](accounting.md). `StorageHost` names an external "
        "database, and `StoragePass` is the same as `slurm_database_password`.",
        "{PurgeJobAfter: 24months}",
    ),
    Variable(
        "slurm_database_password",
        None,
        "slurmdbd's password for the database. By default the one in use is kept, or a random one is made.",
        '"{{ vault_database_password }}"',
    ),
    Variable(
        "slurm_mariadb_config",
        {},
        "Options of the MariaDB server, over the defaults. `null` removes a default.",
        "{innodb_buffer_pool_size: 16G}",
    ),
    Variable(
        "slurm_rest",
        {},
        "`listen` lists the addresses of [slurmrestd](rest.md), by default `127.0.0.1:6820`.",
        '{listen: ["0.0.0.0:6820"]}',
    ),
    Variable(
        "slurm_configless",
        False,
        "Compute and login hosts [take their config from the controller](configless.md).",
        "true",
    ),
    Variable(
        "slurm_job_submit",
        {},
        "The [submission policy](job-submit.md): `script` with its `modules`, `cli_filter`, `extra_fields` for a "
        "patched Slurm, and `tests` to pass before it goes live. The plugins are switched on with their scripts.",
        '{script: files/job_submit.lua, tests: [{sbatch: "--time=30-0", expect: reject}]}',
    ),
    Variable(
        "slurm_spank_plugins",
        [],
        "SPANK plugins that are installed on the submit and compute hosts: `name`, `path`, `required` (default "
        "`true`) and `args`. Each gets `plugstack.conf.d/NAME.conf`, so they load in the order of their names.",
        "[{name: pyxis, path: spank_pyxis.so, required: false}]",
    ),
    Variable(
        "slurm_spank_lua_scripts",
        [],
        "SPANK scripts in Lua: see [Lua SPANK scripts](spank.md). Each is a file or a `.j2` template, or a mapping "
        "of `script` with its own `args` and `failonerror`. The plugin that runs them comes with them.",
        "[files/project.lua, {script: files/tmpdir.lua, args: [base=/local/jobs]}]",
    ),
    Variable(
        "slurm_spank_lua",
        {},
        "For all Lua SPANK scripts: `args` and `failonerror`. `package` names your own package of lua.so, and "
        "`demo: true` switches on a script that logs each hook.",
        "{failonerror: true}",
    ),
    Variable(
        "slurm_ssh_adopt",
        False,
        "Users reach a node by SSH only while they have a job there, and land in it: see [Access](access.md). "
        "`true`, or a mapping with `admin_groups` and the options of pam_slurm_adopt.",
        "{admin_groups: [wheel]}",
    ),
    Variable(
        "slurm_scripts",
        {},
        "[Prologs and epilogs](scripts.md), each a list of scripts that run in order: `prolog`, `epilog`, their "
        "`task_`, `srun_` and `resv_` forms, `prolog_slurmctld` and `epilog_slurmctld`.",
        "{prolog: [files/mounts.sh, files/scratch.sh.j2], epilog: [files/clean.sh]}",
    ),
    Variable(
        "slurm_health_check",
        {},
        "A [health check](scripts.md#health-check) whose failure drains its node: a `script`, or a `program` that "
        "the nodes have, with `args`, `interval`, `states`, `timeout`, `drain` and `resume`.",
        "{program: /usr/sbin/nhc, interval: 300}",
    ),
    Variable(
        "slurm_topology",
        {},
        "The [network's topology](topology.md): `switches` for a tree, or `blocks` with `BlockSizes`. "
        "Just `tree` or `block` leaves it all to `slurm_switch` or `slurm_block`.",
        '{switches: [{name: spine, Switches: "leaf[1-2]"}, {name: leaf1, groups: [rack1]}]}',
    ),
    Variable(
        "slurm_power_saving",
        {},
        "[Power saving](topology.md#power-saving): the scripts `suspend`, `resume` and `resume_fail`, the "
        "`cloud_nodes` and inventory `groups` that they serve, and Slurm's keys, such as `SuspendTime`.",
        '{suspend: files/stop.sh, resume: files/start.sh, cloud_nodes: [{name: "c[1-8]", CPUs: 4, RealMemory: 7000}]}',
    ),
    Variable(
        "slurm_files",
        {},
        "[Any other file](files.md) beside slurm.conf, by name: a file, a `.j2` template, or its settings as data.",
        "{oci.conf: files/oci.conf, mpi.conf: {PMIxTimeout: 60}}",
    ),
    Variable(
        "slurm_version",
        None,
        "The Slurm to install on a new cluster, as a release, a version or a package's version. "
        "Hosts that join later get the controller's. Only the [upgrade](upgrade.md) playbook moves a cluster to it.",
        '"24.11"',
    ),
    Variable(
        "slurm_upgrade",
        {},
        "The upgrade playbook's batches, pause, backup, further packages and time-outs: see [Upgrades](upgrade.md).",
        '{first_batch: 2, batch: "20%", pause: true}',
    ),
    Variable(
        "slurm_repository",
        None,
        "A signed package repository: `url`, and `gpg_key` as a file, a URL or armored text. "
        'For apt, `url` is that of a flat repository, or "URL SUITE COMPONENT".',
        "{url: https://packages.example.org/slurm/el9, gpg_key: files/slurm.asc}",
    ),
    Variable("slurm_extra_packages", [], "Further packages for every host of the cluster.", "[libpmi2-0]"),
    Variable("slurm_build", {}, "How to build RPMs: see [Building RPMs](build.md).", '{release: "2"}'),
    Variable(
        "slurm_accounting",
        {},
        "`qos`, `accounts` and `users` with sacctmgr's keys, and `prune`: see [Accounts](accounts.md).",
        "{accounts: [{name: physics, Fairshare: 10}], users: [{name: alice, accounts: [physics]}]}",
    ),
    Variable(
        "slurm_metrics",
        {},
        "What collectd reports on the `slurm_metrics` hosts: see [Metrics](metrics.md).",
        "{prometheus: true, interval: 60}",
    ),
    Variable(
        "slurm_status",
        {},
        "Have the status playbook write `json` or `fail`: see [Status](status.md).",
        "{json: status.json, fail: true}",
    ),
    Variable(
        "slurm_backup",
        {},
        "The archives' `folder` on the control node, how many to `keep`, and the hosts' `scratch`: see "
        "[Backup](backup.md).",
        "{folder: /srv/backups, keep: 14}",
    ),
    Variable(
        "slurm_restore",
        {},
        "The `archive` to restore, `only` its state or database, and whether to `hold_all` waiting jobs.",
        "{archive: aurora-20270102T030000Z.tar, only: state}",
    ),
    Variable(
        "slurm_rotate_keys",
        {},
        "The `key` to replace (munge, auth or jwt), and the clocks' `margin`: see [Keys](keys.md).",
        "{key: jwt}",
    ),
    Variable(
        "slurm_new_nodes_drained",
        False,
        "Nodes that are added to a running cluster stay drained until you resume them.",
        "true",
    ),
    Variable(
        "slurm_retire",
        [],
        "The nodes that [the retire playbook](retire.md) takes out, by node or inventory name. Give it with `-e`.",
        '"n[07-09]"',
    ),
    Variable("slurm_retire_wait", "1:00:00", "How long it waits for their jobs, as a Slurm time.", '"2-00:00:00"'),
    Variable(
        "slurm_adopt",
        {},
        "For [the adopt playbook](adopt.md): the `folder` to write (`adopted`), and `slurm_conf` if that is in an "
        "unusual place.",
        "{folder: aurora}",
    ),
    Variable(
        "slurm_adopted",
        {},
        "Written by adopt: the `files` that site.yml may replace, and what is `unresolved` and stops it.",
        '{files: {/etc/slurm/slurm.conf: "3fa90c12be77"}}',
    ),
    Variable(
        "slurm_allow",
        [],
        "Consent to the very harm that a refusal printed. Give it with `-e`, for one run.",
        '["job_loss:node07"]',
    ),
    Variable("slurm_node_name", None, "The node's name; by default the short inventory name.", "c001", per_host=True),
    Variable(
        "slurm_address",
        None,
        "The name or address at which other hosts reach this node or controller.",
        "c001-ib",
        per_host=True,
    ),
    Variable("slurm_switch", None, "The node's leaf switch, if `slurm_topology` is a tree.", "leaf1", per_host=True),
    Variable("slurm_block", None, "The node's block, if `slurm_topology` has blocks.", "rack1", per_host=True),
    Variable(
        "slurm_firewall",
        True,
        "Where firewalld runs, open [Slurm's ports](network.md) in the zone by which the cluster's hosts arrive. "
        "Name a zone or a list of them instead, or leave the firewall alone with `false`.",
        "internal",
        per_host=True,
    ),
    Variable(
        "slurm_image",
        {},
        "For a host of the group `slurm_image`: its `role` (`compute` or `login`), whether it gets the `keys`, and "
        "`ask_controller`. See [Images](images.md).",
        "{role: login}",
        per_host=True,
    ),
    Variable(
        "slurm_node",
        {},
        "Keys for this host's node line. They win over `slurm_nodes`.",
        "{Features: rack7}",
        per_host=True,
    ),
]
VARIABLES = {variable.name: variable for variable in _ALL}
