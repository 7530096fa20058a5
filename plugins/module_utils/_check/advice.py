"""What to write in place of a name that Slurm has dropped. Its sources say this only in prose."""

_REPLACEMENTS = {
    "AccountingStoreJobComment": "use AccountingStoreFlags=job_comment",
    "AccountingStorageLoc": "remove it (the database's name is StorageLoc in slurmdbd.conf)",
    "BlockLevels": "use BlockSizes",
    "CgroupReleaseAgentDir": "remove it, as Slurm cleans up its cgroups itself",
    "DefaultStorageHost": "use AccountingStorageHost or JobCompHost",
    "DefaultStorageLoc": "use JobCompLoc",
    "DefaultStoragePass": "use AccountingStoragePass or JobCompPass",
    "DefaultStoragePort": "use AccountingStoragePort or JobCompPort",
    "DefaultStorageType": "use AccountingStorageType or JobCompType",
    "DefaultStorageUser": "use JobCompUser",
    "MemLimitEnforce": "use JobAcctGatherParams=OverMemoryKill, or ConstrainRAMSpace=yes in cgroup.conf",
    "SallocDefaultCommand": "use LaunchParameters=use_interactive_step",
    "SchedulerPort": "remove it, as no scheduler listens on it",
    "TaskAffinity": "add task/affinity to TaskPlugin in slurm.conf",
    "accounting_storage/filetxt": "use accounting_storage/slurmdbd, or JobCompType=jobcomp/filetxt",
    "select/cons_res": "use select/cons_tres",
    "select/serial": "use select/cons_tres",
    "topology/3d_torus": "use topology/tree, or topology/torus3d from 26.05",
    "topology/hypercube": "use topology/tree",
    "topology/node_rank": "use topology/tree",
    "default_gbytes": "remove it and give memory sizes with a unit",
    "kill_invalid_depend": "move it to DependencyParameters",
    "max_depend_depth": "move it to DependencyParameters",
    "FAIR_TREE": "remove it, as it is the default",
}

# Keys that Slurm still reads, but only to complain about or under a newer name, from the given release on.
OBSOLETE = {
    "AllowedDevicesFile": ("22.05", "remove it"),
    "BackupAddr": ("22.05", "use a second SlurmctldHost=name(address)"),
    "BackupController": ("22.05", "use a second SlurmctldHost"),
    "ControlAddr": ("22.05", "use SlurmctldHost=name(address)"),
    "ControlMachine": ("22.05", "use SlurmctldHost"),
    "CryptoType": ("22.05", "use CredType"),
    "JobContainerType": ("25.11", "use NamespaceType"),
    "KeepAliveTime": ("22.05", "use CommunicationParameters=keepalivetime=SECONDS"),
    "LaunchType": ("23.02", "remove it"),
    "RoutePlugin": ("23.11", "use TopologyParam=RouteTree, or remove it"),
    "SbcastParameters": ("22.05", "use BcastParameters"),
}


def replacement(name: str) -> str:
    return _REPLACEMENTS.get(name, "remove it")
