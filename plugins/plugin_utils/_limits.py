"""What a run may do when --limit leaves hosts out."""

from ..module_utils._hostlist import fold
from ..module_utils._slurm import fault, is_asleep
from . import _configless
from ._declarations import Declarations
from ._model import Cluster
from ._refusal import Refusal
from ._settings import Settings
from ._surveys import Surveys


def refuse_partial_change(
    settings: Settings,
    surveys: Surveys,
    cluster: Cluster,
    shared: Declarations,
    digests: dict[str, str | None],
    in_run: set[str],
) -> None:
    """--limit may bring hosts up to the cluster's config, but not change it behind the backs of others."""
    cluster_has = surveys.controller["manifest"]["files"]
    changing = [
        file
        for file in shared.files
        if cluster_has.get(file.path) != digests[file.path] or (file.secret and not digests[file.path])
    ]
    # Slurm takes a served file to the nodes. The few hosts with a copy of their own can wait for a later run.
    fans_out = settings.control.configless and _configless.reaches_by_itself(
        settings, surveys, cluster.changes, cluster.for_roles["config_actions"]
    )
    readers = {
        role
        for file in changing
        for role in (file.hosts if file.hosts != ["configured"] else ["controller"] if fans_out else ["all"])
    }
    left_behind = [
        host.name
        for host in settings.hosts.values()
        if host.name not in in_run
        and not host.roles.isdisjoint(readers)
        and ("controller" in host.roles or not _is_dead(host.node_name, surveys, cluster))
    ]
    if left_behind:
        what = ", ".join(file.path for file in changing if not file.quiet) or "files of the cluster"
        raise Refusal(
            f"This run would change {what}, but --limit leaves out {fold(left_behind)}.\n"
            "Run it again without --limit; hosts that are unreachable do not stop it."
        )


def _is_dead(node: str, surveys: Surveys, cluster: Cluster) -> bool:
    if node in surveys.live_nodes:
        return fault(surveys.live_nodes[node]) == "not responding" or is_asleep(surveys.live_nodes[node])
    return bool(surveys.memory["record"]) and node in cluster.unseen
