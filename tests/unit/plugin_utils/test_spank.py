"""The variables for Lua SPANK scripts, and the choice of hosts that get or compile the plugin."""

import random

import pytest

from plugins.module_utils._spank_compile import toolchain
from plugins.plugin_utils import _spank_stages, _spank_supply
from plugins.plugin_utils._refusal import Refusal
from plugins.plugin_utils._run import DONE, FAILED, Outcome, Run
from plugins.plugin_utils._spank_scripts import LUA_CONF
from tests.unit.plugin_utils.world import cluster_of, controller, settings_of, survey

GROUPS = {"slurm_login": ["login"], "slurm_compute": ["n1", "n2", "n3"]}


@pytest.fixture
def read(tmp_path):
    for name in ("a.lua", "b.lua", "B.LUA", "a.lua.j2", "notes.txt", "a*.lua"):
        (tmp_path / name).write_text("-- " + name)

    def settings(scripts=("a.lua",), **options):
        return settings_of(None, GROUPS, tmp_path, slurm_spank_lua_scripts=list(scripts), slurm_spank_lua=options)

    return settings


def host(name, has_plugin=False, arch="x86_64", is_foreign=False, **overrides):
    found = controller(**overrides) if name == "ctl" else survey(name, **overrides)
    found |= {"arch": arch, "spank_lua": {"path": "/lib/lua.so", "is_foreign": is_foreign}}
    found["spank_lua"]["key"] = _spank_supply.key_of(found, None) if has_plugin else None
    return found


def hosts(**special):
    return {name: host(name, **special.get(name, {})) for name in ("ctl", "login", "n1", "n2", "n3")}


def test_no_scripts_make_no_files_and_need_no_plugin(read):
    assert read([]).spank_lua.texts() == {LUA_CONF: None}
    assert _spank_supply.lacking(read([]), hosts()) == []


def test_scripts_come_before_the_line_that_loads_them(read):
    texts = read(["b.lua", "B.LUA", "a.lua.j2"]).spank_lua.texts()
    names = ["B.lua", "a.lua", "b.lua", "disabled/demo.lua"]
    assert list(texts) == [*("/etc/slurm/lua.d/" + name for name in names), LUA_CONF]
    assert texts[LUA_CONF] == "required lua.so /etc/slurm/lua.d/*.lua\n"


def test_a_script_saved_on_windows_is_cleaned(read, tmp_path):
    for name in ("a.lua", "b.lua.j2"):
        (tmp_path / name).write_bytes(b"\xef\xbb\xbfx = 1\r\n")
    assert [script.text for script in read(["a.lua", "b.lua.j2"]).spank_lua.scripts] == ["x = 1\n"] * 2


def test_each_script_gets_its_own_words_or_else_those_for_all(read):
    chance = random.Random(1)

    def words():
        given = {"args": chance.choice([[], ["x=1"], [7, "failonerror"]]), "failonerror": chance.choice(["yes", False])}
        return {key: value for key, value in given.items() if chance.random() < 0.5}

    for _ in range(100):
        shared, own = words(), {"b.lua": words(), "a.lua": words()}
        conf = read([{"script": name} | given for name, given in own.items()], **shared).spank_lua.texts()[LUA_CONF]
        for name, given in own.items():
            wanted = shared | given
            (line,) = (line for line in conf.splitlines() if f"/{name}" in line or "/*.lua" in line)
            before, after = line.split("/etc/slurm/lua.d/")
            assert before == "required lua.so " + "failonerror " * bool(wanted.get("failonerror"))
            assert after.split()[1:] == [str(word) for word in wanted.get("args", [])]


def test_slurmd_is_told_only_of_what_concerns_it(read, tmp_path):
    (tmp_path / "b.lua").write_text("function slurm_spank_slurmd_init() end")
    told = [file["path"] for file in read(["a.lua", "b.lua"]).spank_lua.declared("reload") if file["notify"]]
    assert told == ["/etc/slurm/lua.d/b.lua", LUA_CONF]


@pytest.mark.parametrize(
    ("scripts", "options", "message"),
    [
        (["c.lua"], {}, r"scripts\[0\] is 'c.lua', but there is no such file; tried"),
        (["notes.txt"], {}, "name the file NAME.lua"),
        (["a*.lua"], {}, "name the file NAME.lua"),
        (["a.lua", "a.lua.j2"], {}, "would both be a.lua"),
        ([{"scrpit": "a.lua"}], {}, "did you mean script"),
        ([{"script": "a.lua", "args": ["a b"]}], {}, r"args\[0\] is 'a b'; make it one word"),
        (["a.lua"], {"args": ["a#b"]}, "make it one word"),
        (["a.lua"], {"args": ["x" * 5000]}, "shorten them"),
        (["a.lua"], {"failonerror": "maybe"}, "make it true or false"),
        (["a.lua", {"script": "b.lua", "args": "x"}], {"package": "mine"}, "mine may support only one"),
    ],
)
def test_bad_input(read, scripts, options, message):
    with pytest.raises(Refusal, match=message):
        read(scripts, **options)


def test_plugin_is_rebuilt_for_another_slurm_platform_or_source(monkeypatch):
    kinds = [{}, {"version": "25.05.1-1"}, {"platform": "el 9"}, {"arch": "aarch64"}]
    keys = [_spank_supply.key_of(host("n1", **kind), None) for kind in kinds]
    keys.append(_spank_supply.key_of(host("n1"), "mine"))
    monkeypatch.setattr(_spank_supply, "sources", lambda: {"plugin.c": "changed"})
    monkeypatch.setattr(_spank_supply, "_key", _spank_supply._key.__wrapped__)
    assert len({*keys, _spank_supply.key_of(host("n1"), None)}) == 6


@pytest.mark.parametrize(
    ("special", "compilers"),
    [
        ({}, ["ctl"]),
        ({"ctl": {"platform": "debian 12"}}, ["login"]),
        ({"n2": {"arch": "aarch64"}, "n3": {"arch": "aarch64"}}, ["ctl", "n2"]),
        ({"n3": {"has_plugin": True}}, ["n3"]),
    ],
)
def test_one_host_of_each_kind_supplies_the_others(read, special, compilers):
    settings, surveys = read(), hosts(**special)
    assert _spank_supply.compilers(settings, surveys, _spank_supply.lacking(settings, surveys)) == compilers


def test_someone_elses_plugin_is_not_replaced(read):
    surveys = hosts(n1={"is_foreign": True})
    with pytest.raises(Refusal, match=r"n1: /lib/lua\.so is not this collection's"):
        cluster_of(read(), **surveys)
    assert cluster_of(read(package="mine"), **surveys).sources[LUA_CONF]


@pytest.mark.parametrize(("failing", "is_refused"), [(["n1"], False), (["login", "n1", "n2", "n3"], True)])
def test_run_is_refused_only_if_no_host_takes_the_plugin(read, tmp_path, failing, is_refused):
    run = Run(str(tmp_path))
    run.put("settings", read())
    run.note("compile", "ctl", Outcome(DONE))
    for name, found in hosts().items():
        run.note("survey", name, Outcome(DONE, "", [{"survey": found}]))
        placed = Outcome(DONE, "", [{"survey": host(name, has_plugin=True)}])
        run.note("plugin", name, Outcome(FAILED, "disk full") if name in failing else placed)
    assert ("disk full" in (_spank_stages.refusal(run) or "")) == is_refused


def test_toolchain_follows_the_lua_that_slurm_links():
    assert "liblua5.1-0-dev" in toolchain("debian", "5.1").packages
    assert toolchain("debian", "5.3")[:2] == ("lua5.3", ["liblua5.3-0"])
    assert toolchain("debian", None).pkg_config_name == "lua5.4"
