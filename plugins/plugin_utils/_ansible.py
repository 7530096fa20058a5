"""What the action plugins share: the only code here that knows Ansible's classes."""

import gc
import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ansible import constants
from ansible.errors import AnsibleError
from ansible.plugins.action import ActionBase
from ansible.plugins.loader import lookup_loader
from ansible.utils.display import Display

from ._input import Files
from ._refusal import BadInput
from ._run import Run
from ._variables import GROUPS, VARIABLES

display = Display()
_TEMPLATE = re.compile(r"\{[{%#]")
_OBJECTS_PER_COLLECTION = 200_000


def current_run() -> Run:
    return Run(constants.DEFAULT_LOCAL_TMP)


def plain(value: Any) -> Any:
    """Ansible's tagged and lazy values as Python's own."""
    if value is None or type(value) in (str, int, bool, float):
        return value
    if isinstance(value, Mapping):
        return {str(plain(key)): plain(item) for key, item in value.items()}
    if isinstance(value, Sequence | set) and not isinstance(value, str | bytes) and not hasattr(value, "vault"):
        return [plain(item) for item in value]
    return json.loads(json.dumps(value, default=str))


def fail(lines: list[str]) -> dict[str, Any]:
    """Print the whole text, which Ansible would show as one escaped line, and fail with its start."""
    text = "\n".join(lines)
    display.display(f"\n{text}\n", color=constants.COLOR_ERROR)
    return {"failed": True, "msg": " ".join(text.splitlines()[:2])}


def warn(lines: list[str]) -> None:
    for line in lines:
        display.display("Warning: " + line, color=constants.COLOR_WARN)


class Step(ActionBase):
    """A step of a run. It needs no connection, and no temporary folder on a host."""

    TRANSFERS_FILES = False
    _requires_connection = False

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        # This fork lives for one task. Searching Ansible's heap for garbage doubles the time to pack a module.
        gc.freeze()
        gc.set_threshold(_OBJECTS_PER_COLLECTION)
        self.variables = task_vars or {}
        return dict(super().run(tmp, task_vars), **self.step(current_run()))

    def step(self, run: Run) -> dict[str, Any]:
        raise NotImplementedError

    def files(self) -> Files:
        """Relative paths are found beside the inventory, then in the current folder."""
        sources = [Path(str(source)).absolute() for source in self.variables.get("ansible_inventory_sources", [])]
        folders = [source if source.is_dir() else source.parent for source in sources if source.exists()]
        return Files([*folders, Path.cwd()], self._read, self._render)

    def _render(self, path: Path) -> str:
        """With the controller's variables, so that the text does not depend on which host plans."""
        hostvars = self.variables["hostvars"]
        variables = dict(hostvars.raw_get(self.variables["groups"][GROUPS["controller"]][0]), hostvars=hostvars)
        lookup = lookup_loader.get("ansible.builtin.template", loader=self._loader, templar=self._templar)
        try:
            return str(plain(lookup.run([str(path)], variables)[0]))
        except AnsibleError as error:
            raise BadInput(f"the template {path} cannot be rendered: {error}") from None

    def _read(self, path: Path) -> bytes:
        # The public way to read a vaulted binary file would decrypt it onto the disk.
        try:
            return bytes(self._loader._get_file_contents(str(path))[0])
        except AnsibleError as error:
            raise BadInput(f"{path} cannot be read: {error}") from None


class Variables:
    """Any host's variables, under those that the running play or role sets for all."""

    def __init__(self, step: Step) -> None:
        self._templar, self._hostvars = step._templar, step.variables["hostvars"]
        self._written: dict[str, dict[str, Any]] = {}
        self.groups = plain(step.variables["groups"])
        own = self._hostvars.raw_get(step.variables["inventory_hostname"])
        names = [name for name in VARIABLES if name in step.variables]
        self._of_play = {
            name: step.variables[name] for name in names if name not in own or own[name] != step.variables[name]
        }

    def written(self, host: str) -> Mapping[str, Any]:
        if host not in self._written:
            self._written[host] = dict(self._hostvars.raw_get(host), **self._of_play)
        return self._written[host]

    def value(self, host: str, name: str) -> Any:
        written, templar = self.written(host), self._templar
        try:
            value = plain(written[name])
            if not _TEMPLATE.search(repr(value)):
                return value
            if name not in self._of_play:
                # Before 2.19, hostvars would leave an undefined variable in the text.
                templar = templar.copy_with_new_env(available_variables=dict(written, hostvars=self._hostvars))
            return _without(plain(templar.template(written[name])), written.get("omit"))
        except AnsibleError as error:
            if type(error).__name__ == "AnsibleValueOmittedError":
                return None
            raise BadInput(f"{name} cannot be worked out: {error}") from None


def _without(value: Any, omit: object) -> Any:
    """Before 2.19, `omit` is a text that stays where it was put."""
    if not isinstance(omit, str):
        return value
    if isinstance(value, dict):
        return {key: _without(item, omit) for key, item in value.items() if item != omit}
    if isinstance(value, list):
        return [_without(item, omit) for item in value if item != omit]
    return None if value == omit else value
