"""Turn the plays of site.yml into tasks, which the roles run in a play of the user's own.

Each play becomes one task that settles its hosts, and a file of its tasks that just those hosts include. A block
would not do: its `when` is evaluated again for each task, and only after that task's loop. Every host pays for each
include, so those of the plays that make changes stand in a file of their own, which a run with no work passes over.
"""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from .yaml_text import generated

PLAYBOOKS = Path(__file__).resolve().parent.parent / "playbooks"
FOLDER = PLAYBOOKS / "tasks" / "generated"
_IMPORT_PLAYBOOK, _IMPORT_TASKS = "ansible.builtin.import_playbook", "ansible.builtin.import_tasks"
_INCLUDE_TASKS = "ansible.builtin.include_tasks"
# Ansible tries a relative path in many folders, the user's among them.
_FROM_ROLE = "{{ role_path }}/../../playbooks/tasks/generated/"
# Always stated, so that what the user's play sets does not count.
_FAILURES = {"ignore_errors": False, "ignore_unreachable": False}
_BLOCK_KEYS = {*_FAILURES, "any_errors_fatal", "become", "vars", "no_log", "throttle"}
_PLAY_KEYS = {"name", "hosts", "tasks", "roles"}
_IMPLIED = {"gather_facts": False, "strategy": "linear"}
_ONCE = {"run_once": True, "ignore_errors": False}
# The stage of the plays that begin and end the changes.
_PLANNER, _CHANGES = "planner", "changes"
Task = dict[str, Any]


class Play(NamedTuple):
    source: Path
    title: str
    keys: dict[str, Any]
    # Those that the imports on the way to it set.
    variables: dict[str, Any]


def files(site: Path = PLAYBOOKS / "site.yml") -> dict[Path, str]:
    order: list[Task] = [{"name": "Check the play", "hpcops.slurm.roles": {"step": "begin"}, **_ONCE}]
    texts: dict[Path, str] = {}
    plays = list(_plays(site, {}))
    for play in plays:
        path = FOLDER / f"{_slug(play)}.yml"
        text = _text([_block(play)], os.path.relpath(play.source, site.parent.parent))
        if texts.setdefault(path, text) != text:
            raise SystemExit(f"{play.source}: two plays would share {path.name}; give them different names.")
    first, last = (index for index, play in enumerate(plays) if _stage(play) == _PLANNER)
    changes = plays[first + 1 : last]
    stages = ", ".join(dict.fromkeys(repr(_stage(play)) for play in changes))
    everyone = f"{{{{ ansible_play_hosts if query('hpcops.slurm.stage', {stages}) else [] }}}}"
    gate = Play(site, "Make the changes", {"name": _CHANGES, "hosts": everyone}, {})
    order += _turns([*plays[: first + 1], gate, *plays[last:]])
    lists = {"site": order, _CHANGES: _turns(changes)}
    return texts | {FOLDER / f"{name}.yml": _text(tasks, "playbooks/site.yml") for name, tasks in lists.items()}


def _plays(source: Path, variables: dict[str, Any], title: str | None = None) -> Iterator[Play]:
    entries = yaml.safe_load(source.read_text())
    for entry in entries:
        is_import = _IMPORT_PLAYBOOK in entry
        known = {"name", "vars", _IMPORT_PLAYBOOK} if is_import else _PLAY_KEYS | _BLOCK_KEYS
        if unknown := [key for key in entry if key not in known and (key, entry[key]) not in _IMPLIED.items()]:
            raise SystemExit(f"{source}: {entry['name']!r} sets {unknown[0]}, which {__name__} cannot turn into tasks.")
        if is_import:
            imported = source.parent / entry[_IMPORT_PLAYBOOK]
            yield from _plays(imported, variables | entry.get("vars", {}), entry["name"])
        else:
            yield Play(source, title if title and len(entries) == 1 else entry["name"], entry, variables)


def _slug(play: Play) -> str:
    name = play.source.stem if "{{" in play.keys["name"] else play.keys["name"]
    return "_".join(re.findall(r"[a-z0-9]+", name.lower()))


def _stage(play: Play) -> str | None:
    named = re.search(r"stage', '([\w.]+)'", play.keys["hosts"])
    return named[1] if named else play.variables.get("__slurm_stage")


def _turns(plays: list[Play]) -> list[Task]:
    return [task for play in plays for task in _turn(play)]


def _turn(play: Play) -> list[Task]:
    variables = {"vars": play.variables} if play.variables else {}
    arguments = {"step": "turn", "hosts": play.keys["hosts"]} | {
        key: play.keys[key] for key in {"roles"} & {*play.keys}
    }
    return [
        {"name": f"Find the hosts - {play.title}", "hpcops.slurm.roles": arguments, **_ONCE, **variables},
        {
            "name": play.title,
            _INCLUDE_TASKS: f"{_FROM_ROLE}{_slug(play)}.yml",
            "when": "inventory_hostname is hpcops.slurm.in_turn",
            **variables,
        },
    ]


def _block(play: Play) -> Task:
    # A role's main.yml would only find that it is not the first.
    roles = [
        {"name": f"Run {role}", "ansible.builtin.import_role": {"name": role, "tasks_from": "work"}}
        for role in play.keys.get("roles", [])
    ]
    keywords = _FAILURES | {key: value for key, value in play.keys.items() if key in _BLOCK_KEYS}
    tasks = [_inlined(task, play.source.parent) for task in play.keys.get("tasks", [])]
    return {"name": play.keys["name"], **keywords, **_fatality(keywords), "block": roles + tasks}


def _inlined(task: Task, folder: Path) -> Task:
    """With the tasks that it imports in place, as a block."""
    if _INCLUDE_TASKS in task:
        raise SystemExit(f"{task['name']!r} includes tasks, which {__name__} cannot follow; import them.")
    if _IMPORT_TASKS in task:
        source = folder / task[_IMPORT_TASKS]
        keywords = {key: value for key, value in task.items() if key != _IMPORT_TASKS}
        return _inlined(keywords | {"block": yaml.safe_load(source.read_text())}, source.parent)
    blocks = {key: [_inlined(one, folder) for one in task[key]] for key in ("block", "rescue", "always") if key in task}
    return {key: value for key, value in task.items() if key not in blocks} | _fatality(task) | blocks


def _fatality(keywords: Task) -> Task:
    """A failure that would end site.yml ends the user's play for all its hosts, and no other does."""
    return {"any_errors_fatal": not keywords["ignore_errors"]} if "ignore_errors" in keywords else {}


def _text(tasks: list[Task], source: str) -> str:
    text = generated(tasks, source).replace("\n- name:", "\n\n- name:")
    for keyword, rule in (("run_once", "run-once[task]"), ("ignore_errors", "ignore-errors")):
        text = text.replace(f"{keyword}: true", f"{keyword}: true  # noqa: {rule}")
    return text
