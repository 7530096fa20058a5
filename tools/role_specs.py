"""Write each role's meta/argument_specs.yml, which `ansible-doc` shows.

Every option is raw, with no default or choices. The collection's own readers judge the values: they take more forms
than Ansible's types do, and their errors never quote a secret.
"""

import json
import re
from pathlib import Path
from typing import Any

import yaml

from plugins.plugin_utils._roles.play import STANDALONE
from plugins.plugin_utils._variables import VARIABLES, Variable

from .yaml_text import generated

ROLES = Path(__file__).resolve().parent.parent / "roles"
# A variable belongs to the first role whose pattern matches the start of its name. None is for playbooks only.
_OWNERS = [
    (None, "slurm_(upgrade|backup|restore|rotate_keys|retire|adopt$|image)"),
    ("access", "slurm_ssh_adopt"),
    ("build", "slurm_build"),
    ("compute", "slurm_(node|gres_config|gpus|cgroup)"),
    ("controller", "slurm_(partitions|new_nodes_drained)"),
    ("database", "slurmdbd_|slurm_(database_|mariadb_|accounting)"),
    ("job_submit", "slurm_job_submit"),
    ("metrics", "slurm_metrics"),
    ("munge", "slurm_munge_"),
    ("rest", "slurm_(rest|jwt_)"),
    ("sackd", "slurm_auth_"),
    ("scripts", "slurm_(scripts|health_check|power_saving)"),
    ("spank", "slurm_spank_"),
    ("config", ""),
]
_TOGETHER = (
    "The first of this collection's roles in a play does the work of all that the play lists, with the checks and the "
    "rollback of the C(hpcops.slurm.site) playbook. The inventory's groups say what each host gets. "
    "If a role that is not listed has something to change, nothing is changed."
)
_ALONE = "With no other role of this collection in the play, it works on each of the play's hosts."


def files() -> dict[Path, str]:
    source = "plugins/plugin_utils/_variables.py"
    return {role / "meta" / "argument_specs.yml": generated(_specs(role), source) for role in sorted(ROLES.iterdir())}


def _specs(role: Path) -> dict[str, Any]:
    about = yaml.safe_load((role / "meta" / "main.yml").read_text())["galaxy_info"]
    main = {
        "short_description": about["description"],
        "description": [_TOGETHER, *[_ALONE] * (role.name in STANDALONE)],
        "author": about["author"],
        "options": {name: _option(variable) for name, variable in VARIABLES.items() if _owner(name) == role.name},
    }
    return {"argument_specs": {"main": main}}


def _owner(name: str) -> str | None:
    return next(role for role, pattern in _OWNERS if re.match(pattern, name))


def _option(variable: Variable) -> dict[str, Any]:
    meaning = re.sub(r"\[([^]]+)\]\(([\w-]+\.md)[^)]*\)", r"\1 (`docs/\2`)", variable.meaning)
    meaning = meaning.replace("The same for", "A file, vaulted or not, with")
    lines = [re.sub(r"`([^`]+)`", r"C(\1)", meaning)]
    if isinstance(variable.default, bool):
        lines.append(f"The default is C({json.dumps(variable.default)}).")
    # Ansible evaluates a spec's texts as templates.
    if "{{" not in variable.example:
        lines.append(f"For example, C({variable.example}).")
    if variable.per_host:
        lines.append("It may differ between hosts.")
    return {"type": "raw", "description": lines}
