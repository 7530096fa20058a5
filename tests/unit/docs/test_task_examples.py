"""The tasks, plays and commands of the manual and of the modules' own pages fit what they call."""

import re
from importlib import import_module

import pytest
import yaml
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator
from ansible.parsing.splitter import parse_kv

from lab.shell import CHECKOUT
from tests.unit.docs.pages import SNIPPETS

PREFIX = "hpcops.slurm."
MODULES = {path.stem: import_module(f"plugins.modules.{path.stem}") for path in CHECKOUT.glob("plugins/modules/*.py")}
TEXTS = [
    *((snippet.place, snippet.text) for snippet in SNIPPETS if snippet.language == "yaml"),
    *((snippet.place, snippet.text) for snippet in SNIPPETS if snippet.text.startswith("ansible.builtin.")),
    *((f"{name}.py", module.EXAMPLES) for name, module in sorted(MODULES.items())),
    ("cluster.yml", (CHECKOUT / "examples/roles/cluster.yml").read_text()),
]


def pairs(value):
    """Each key with its value, at any depth."""
    if isinstance(value, dict):
        yield from value.items()
        value = list(value.values())
    for item in value if isinstance(value, list) else []:
        yield from pairs(item)


PAIRS = [(place, key, value) for place, text in TEXTS for key, value in pairs(yaml.safe_load(text))]


def in_commands(pattern):
    return [(snippet.place, found) for snippet in SNIPPETS for found in re.findall(pattern, snippet.text)]


def calls():
    for place, key, value in PAIRS:
        if key.startswith(PREFIX):
            yield pytest.param(key.removeprefix(PREFIX), value or {}, id=place)
    for place, (name, words) in in_commands(r"-m hpcops\.slurm\.(\w+) -a ('.*'|\S+)"):
        yield pytest.param(name, parse_kv(words.strip("'")), id=place)


class Asked(Exception):
    """Ends a module as it hands over its argument spec."""


def validator_of(module, monkeypatch):
    def stop(argument_spec, supports_check_mode=False, **rules):
        raise Asked(ArgumentSpecValidator(argument_spec, **rules))

    monkeypatch.setattr(module, "AnsibleModule", stop)
    with pytest.raises(Asked) as asked:
        module.main()
    return asked.value.args[0]


@pytest.mark.parametrize(("name", "arguments"), list(calls()))
def test_arguments_fit_the_module(name, arguments, monkeypatch):
    module = MODULES[name]
    if hasattr(module, "main"):
        assert validator_of(module, monkeypatch).validate(arguments).error_messages == []
    else:
        # An action, of which this file is only the documentation.
        assert set(arguments) <= set(yaml.safe_load(module.DOCUMENTATION).get("options") or {})


def test_playbooks_exist():
    names = [(place, value) for place, key, value in PAIRS if key.endswith("import_playbook")]
    names += in_commands(r"ansible-playbook .*?(hpcops\.slurm\.\w+)")
    assert names
    assert not [found for found in names if not (CHECKOUT / f"playbooks/{found[1].removeprefix(PREFIX)}.yml").exists()]


def test_roles_exist():
    names = [(place, name) for place, key, value in PAIRS if key == "roles" for name in value]
    names += [(place, value["name"]) for place, key, value in PAIRS if key.endswith(("import_role", "include_role"))]
    assert names
    assert not [found for found in names if not (CHECKOUT / "roles" / found[1].removeprefix(PREFIX)).is_dir()]
