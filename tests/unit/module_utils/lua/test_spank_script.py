import re

import pytest

from lab.shell import CHECKOUT
from plugins.module_utils._lua import check_spank_script, spank_api

PLUGIN = CHECKOUT / "src/spank-lua"


def hook(body, top=""):
    return f"{top}\nfunction slurm_spank_task_init(spank)\n{body}\nend\n"


def option(keys, top=""):
    return f"{top}\nspank_options = {{ {{ {keys} }} }}"


def found(text):
    return [f"{finding.severity} {finding.rule}: {finding.message}" for finding in check_spank_script("a.lua", text)]


FAULTY = [
    (hook("", "function slurm_spank_job_epilogue() end"), "error unknown-hook", "slurm_spank_job_epilog?"),
    (hook("", "function spank_task_exit() end"), "error unknown-hook", "slurm_spank_task_exit?"),
    (hook("", "local function slurm_spank_exit() end"), "error unknown-hook", "drop `local`"),
    (hook("", "spank_option = {}"), "error unknown-hook", "spank_options?"),
    ("x = 1", "warning no-hook", "calls nothing"),
    (hook("spank:get_item('S_JOB_IDD')"), "error unknown-item", "S_JOB_ID?"),
    (
        hook("get(spank, 'S_JOB_USER')", "function get(s, item) return s:get_item(item) end"),
        "error unknown-item",
        "USER",
    ),
    (hook("spank:get_item(S_JOB_ID)"), "error unknown-item", "in quotes"),
    (hook("spank:get_item('S_JOB_PID_TO_LOCAL_ID')"), "error call", "needs an ID"),
    (hook("spank.get_item('S_JOB_ID')"), "error call", "colon"),
    (hook("spank:setenv('A')"), "error call", "2 or more"),
    (hook("SPANK:log_info('a')"), "error call", "with a dot"),
    (hook("spank:set_env('A', 1)"), "error unknown-name", "setenv?"),
    (hook("return SPANK.ERROR"), "error unknown-name", "means success; did you mean FAILURE?"),
    (hook("if spank.context == 'remot' then end"), "error unknown-context", "remote?"),
    (hook("if spank:remote() then end"), "error always-true", "both count as true"),
    (hook("return false"), "error return-value", "SPANK.FAILURE"),
    (hook("return nil, 'no'"), "error return-value", "nil and a message"),
    (hook("return 'failed'"), "error return-value", "a text"),
    (hook("return 1"), "warning return-value", "positive"),
    (hook("return SPANK.log_error('no')"), "warning return-value", "log function"),
    (hook("return ok()", "function ok() return false end"), "warning return-value", "may be false"),
    (hook("SPANK.log_info('%d of %d', 1)"), "error format", "gets 1"),
    (hook("while true do end"), "error endless-loop", "hang"),
    (hook("spank:register_option{name = 'a', usage = 'b'}"), "error option", "in slurm_spank_init"),
    (option("name = 'a'"), "error option", "without usage"),
    (option("name = '--a', usage = 'b'"), "error option", "leading dash"),
    (option("name = 'a', usage = 'b', has_arg = 'yes'"), "error option", "has_arg must be"),
    (option("name = 'a', usage = 'b', hasarg = 1"), "warning option", "has_arg?"),
    (option("name = 'a', usage = 'b', cb = 'on_use'", "function on_used() end"), "error option", "on_used?"),
    (option("name = 'a', usage = 'b', cb = 'f'", "local function f() end"), "error option", "no global function"),
    (option("name = 'a', usage = 'b', cb = 'f'", "function f() return false end"), "error return-value", "false"),
    (option("name = 'a', usage = 'b', cb = f") + " local function f() end", "error option", "cb is nil"),
    ("spank_options = {name = 'a', usage = 'b'}", "error option", "list of tables"),
]
SOUND = [
    hook("spank:setenv('A', spank:get_item('S_JOB_ARRAY_TASK_ID'), true) return -1"),
    hook("if spank:remote() == 'yes' and spank.context ~= 'job_script' then return SPANK.FAILURE end"),
    hook("slurm_spank_helper(spank) spank.getenv(spank, 'A')", "function slurm_spank_helper() return false end"),
    hook("if SPANK.log_debug4 then SPANK.log_debug4('a') end"),
    option("name = 'a', usage = 'b' .. os.time(), has_arg = true, cb = function() return 0 end"),
    "local o = {name = 'a'} o.usage = 'b' function slurm_spank_init(s) s:register_option(o) end",
    "local function init() end slurm_spank_init = init",
]


@pytest.mark.parametrize(("text", "kind", "words"), FAULTY)
def test_each_mistake_is_named_once(text, kind, words):
    (finding,) = found(text)
    assert finding.startswith(kind + ":")
    assert words in finding


@pytest.mark.parametrize("text", SOUND)
def test_sound_scripts_have_no_findings(text):
    assert found(text) == []


def test_shipped_scripts_are_clean():
    paths = [PLUGIN / "demo.lua", *(CHECKOUT / "examples/spank").glob("*.lua")]
    assert {path.name: found(path.read_text()) for path in paths} == {path.name: [] for path in paths}


def test_names_are_those_of_the_plugin():
    def names(pattern, file):
        return set(re.findall(pattern, (PLUGIN / file).read_text()))

    assert names(r"ITEM\((S_\w+)", "items.c") == set(spank_api.ITEMS)
    assert names(r"ITEM\((S_\w+), read_task_id", "items.c") == set(spank_api.ITEMS_WITH_ID)
    assert names(r'"(log_\w+)"', "log.c") == set(spank_api.LOGGERS)
    assert names(r'\{ "(\w+)",', "handle.c") == set(spank_api.METHODS)
    assert names(r'return "(\w+)";', "handle.c") == set(spank_api.CONTEXTS)
    assert names(r"slurm_spank_\w+", "plugin.c") == set(spank_api.HOOKS)
