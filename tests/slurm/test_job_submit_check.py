"""The Lua checkers against a real slurmctld and real Lua."""

import json
import random
import re

import pytest

from plugins.module_utils._lua import tables
from plugins.module_utils._lua.dry_run import OPEN_FIELDS, plain_job
from plugins.module_utils._lua.interpreter import literal
from plugins.module_utils._lua.lexer import LuaSyntaxError
from plugins.module_utils._lua.parser import parse
from plugins.module_utils._lua.vocabulary import OWNERS, UNSET, types
from tests.unit.module_utils.lua.samples import jumpy_script, odd_script

CONF = """ClusterName=lab
SlurmctldHost=ctl
JobSubmitPlugins=lua
StateSaveLocation=/tmp/state
SlurmctldLogFile=/tmp/slurmctld.log
NodeName=ctl
PartitionName=all Nodes=ALL Default=YES
"""
FIELDS = sorted({name for _, owner, _, _, names in tables.NAMES if owner != "slurm" for name in names.split()})
MODIFY = "function slurm_job_modify() return 0 end\n"
PROBE = f"""
local function dump(owner, object)
  for _, name in ipairs({literal(FIELDS)}) do
    -- Reading this one ends slurmctld, as the last test shows.
    local value = nil
    if name ~= "assoc_qos" then value = object[name] end
    local text = type(value) == "number" and string.format("%.0f", value) or ""
    if value ~= nil then slurm.log_info("SEEN %s %s %s %s", owner, name, type(value), text) end
  end
end
function slurm_job_submit(job, parts)
  dump("request", job) dump("partition", parts.all) dump("reservation", slurm.reservations.r)
  for name, value in pairs(slurm) do slurm.log_info("SEEN slurm %s %s ", name, type(value)) end
  return 0
end
function slurm_job_modify(job, record)
  dump("record", record)
  for _, name in ipairs({literal(FIELDS)}) do
    if not pcall(function() job[name] = "text" end) then slurm.log_info("NUMBER %s", name) end
  end
  return -1
end
"""
# Slurm reloads a script only if it is newer, and keeps the last one if it cannot load it.
INSTALL = "cat >/etc/slurm/job_submit.lua; touch -r /tmp/stamp -d '+1 sec' /tmp/stamp /etc/slurm/job_submit.lua; "
SUBMIT = ": >/tmp/slurmctld.log; runuser -u alice -- sbatch --parsable /tmp/job.sh"
ON_HOST = """
import json
from plugins.module_utils._lua.on_host import Host
host = Host(lua={lua!r})
print(json.dumps([[list(f) for f in host.{method}("/etc/slurm/a.lua", text)] for text in {texts!r}]))
"""


@pytest.fixture(scope="module")
def controller(slurm_host):
    slurm_host.write("/etc/slurm/slurm.conf", CONF)
    slurm_host.write("/etc/slurm/job_submit.lua", "function slurm_job_submit() return 0 end " + MODIFY)
    slurm_host.write("/tmp/job.sh", "#!/bin/sh\ntrue\n")
    slurm_host.run(
        """mkdir /tmp/state; touch /tmp/stamp; systemctl start munge; slurmctld
        for _ in $(seq 300); do grep -qs 'Running as primary' /tmp/slurmctld.log && break; sleep 0.1; done
        scontrol create reservation=r start=now+1day duration=5 users=root nodes=ctl flags=maint"""
    )
    return slurm_host


def on_host(host, texts, method="check_job_submit", lua=None):
    results = json.loads(host.python(ON_HOST.format(texts=texts, method=method, lua=lua)))
    return [[f"{f[0]} {f[1]} {f[3]}: {f[4]}" for f in findings] for findings in results]


def submitting(body):
    return f"{MODIFY}function slurm_job_submit(job, parts, uid)\n{body}\nreturn 0 end"


def test_the_tables_are_what_slurm_gives_a_script(controller):
    script = INSTALL + f"job=$({SUBMIT}); scontrol update job $job comment=a || true; cat /tmp/slurmctld.log"
    log, release = controller.run(script, stdin=PROBE).stdout, controller.version
    seen = {(owner, name): rest for owner, name, *rest in re.findall(r"SEEN (\w+) (\w+) (\w+) ?(\S*)", log)}

    assert {name for owner, name in seen if owner == "slurm"} ^ set(types("slurm", release)) == set()
    for owner in OWNERS:
        known = {name: "number" if kind in UNSET else kind for name, kind in types(owner, release).items()}
        real = {name: kind for (one, name), (kind, _) in seen.items() if one == owner}
        assert {name: known.get(name, "").replace(" or nil", "") for name in real} == real
        assert {name for name, kind in known.items() if kind in ("number", "boolean")} <= set(real)

    writable = types("writable", release)
    assert set(re.findall(r"unrecognized field: (\w+)", log)) == set(FIELDS) - set(writable)
    assert set(re.findall(r"NUMBER (\w+)", log)) == {name for name, kind in writable.items() if kind == "number"}

    job = {
        name: number for (owner, name), (_, number) in seen.items() if owner == "request" and name not in OPEN_FIELDS
    }
    imitated = {name: f"{value:.0f}" if isinstance(value, float) else "" for name, value in plain_job(release).items()}
    imitated.update(user_id=job["user_id"], group_id=job["group_id"])
    assert job == {name: value for name, value in imitated.items() if name not in OPEN_FIELDS}


def test_slurm_does_what_the_findings_say(controller):
    refuse = "do return slurm.ERROR end"
    cases = {
        # Each means to refuse the job, and lets it in.
        submitting("if job.username then return slurm.ERROR end"): "error unknown-field",
        submitting("if job.time_limit == nil then return slurm.ERROR end"): "error no-val",
        submitting("if job.cpus_per_task == slurm.NO_VAL then return slurm.ERROR end"): "error no-val",
        submitting("do return slurm.EROR end"): "error unknown-name",
        submitting("do return false end"): "error return-value",
        submitting(f"slurm.log_user('%s') {refuse}"): "error format",
        submitting(f"job.qos = nil {refuse}"): "error field-type",
        submitting(f"slurm.log_info('%s', job.default_account) {refuse}"): "warning nil-field",
        submitting(f"slurm.log_info('%s', job.comment) {refuse}"): "error raises",
        submitting(f"require 'absent' {refuse}"): "error missing-module",
        # These do not load, so the last script stays.
        submitting(f"goto a ::a:: {refuse}"): "error syntax",
        submitting(refuse).replace(MODIFY, ""): "error missing-entry",
        submitting(refuse) + " return 1": "error load-result",
        submitting(refuse) + " local limits; x = limits.time": "error raises",
        submitting("if job.time_limit == slurm.NO_VAL then return slurm.ERROR end"): None,
    }
    for (text, expected), findings in zip(cases.items(), on_host(controller, list(cases)), strict=True):
        accepted = controller.run(INSTALL + SUBMIT, stdin=text, check=False).returncode == 0
        assert accepted == bool(expected), text
        assert any(finding.startswith(expected) for finding in findings) if expected else not findings, (text, findings)


@pytest.mark.parametrize("lua", ["5.1", "5.3", "5.4"])
def test_the_parser_agrees_with_lua(slurm_host, lua):
    rng = random.Random(slurm_host.version + lua)
    texts = [make(rng) for make in (odd_script, jumpy_script) for _ in range(700)]
    code = f"for _, text in ipairs({literal(texts)}) do io.write((loadstring or load)(text) and 1 or 0) end io.flush()"
    program = (
        f"from plugins.module_utils._lua.interpreter import installed\nprint(installed({lua!r}).run({code!r}).stdout)"
    )
    verdicts = slurm_host.python(program).strip()

    def takes(text):
        try:
            return bool(parse("a.lua", " " + text, lua, {}))
        except LuaSyntaxError:
            return False

    assert [text for text, verdict in zip(texts, verdicts, strict=True) if takes(text) != (verdict == "1")] == []
    assert 200 < verdicts.count("1") < 1200


@pytest.mark.parametrize("lua", ["5.1", "5.3", "5.4"])
def test_a_script_touches_nothing(slurm_host, lua):
    slurm_host.run("mkdir -p /tmp/box; cd /tmp/box; echo 'os.execute(\"touch /tmp/box/new\")' >kept.lua")
    effects = [
        "os.execute('touch /tmp/box/new')",
        "io.popen('touch /tmp/box/new'):read('*a')",
        "io.open('/tmp/box/new', 'w')",
        "io.output('/tmp/box/new')",
        "os.remove('/tmp/box/kept.lua')",
        "os.rename('/tmp/box/kept.lua', '/tmp/box/new')",
        "dofile('/tmp/box/kept.lua')",
        "loadfile('/tmp/box/kept.lua')()",
        "require('os').execute('touch /tmp/box/new')",
        "package.loaded.os.execute('touch /tmp/box/new')",
        "package.path = '/tmp/box/?.lua' require('kept')",
    ]
    tries = "\n".join(f"pcall(function() {effect} end)" for effect in effects)
    # The loop shows that all before it has run.
    (findings,) = on_host(slurm_host, [tries + "\n" + submitting(tries + " for i = 1, 1e15 do end")], lua=lua)
    assert [finding for finding in findings if "endless-loop" in finding and "with stand-ins" in finding]
    assert slurm_host.run("ls /tmp/box").stdout == "kept.lua\n"


def test_an_endless_loop_ends_in_an_error(slurm_host):
    loops = [
        submitting("local i = 1 while i ~= 10 do i = i + 2 end"),
        submitting("local function again() return again() end again()"),
        submitting("local t = {} while #t < 1 do pcall(function() for i = 1, 1e15 do end end) end"),
        submitting("local text = 'x' while #text > 0 do text = text .. text end"),
    ]
    for findings in on_host(slurm_host, loops):
        assert [finding.partition(":")[0][:18] for finding in findings] == ["error endless-loop"]
    hook = "function slurm_spank_exit()\nlocal i = 0 repeat i = i - 1 until i > 0 end"
    assert "endless-loop 2: slurm_spank_exit had not ended" in on_host(slurm_host, [hook], "check_spank_script")[0][0]


def test_modules_are_looked_for_where_slurm_looks(slurm_host):
    """A user's own search path once hid a module from a SPANK script. The checker's must not hide its absence."""
    slurm_host.run("mkdir -p /usr/local/share/lua/5.1 /tmp/own; touch /usr/local/share/lua/5.1/site.lua")
    slurm_host.run("touch /tmp/own/posix.lua /etc/slurm/beside.lua")
    tops = ["require 'site'", "package.path = '/tmp/own/?.lua' require 'posix'", "require 'posix'", "require 'beside'"]
    texts = [f"{top} function slurm_spank_init() end" for top in tops]
    program = "import os\nos.environ['LUA_PATH'] = '/tmp/own/?.lua'\n" + ON_HOST
    results = json.loads(slurm_host.python(program.format(texts=texts, method="check_spank_script", lua=None)))
    assert [[finding[:2] for finding in findings] for findings in results] == [[]] * 2 + [
        [["error", "missing-module"]]
    ] * 2
    assert "does not look beside the script" in results[3][0][4]


def test_a_slurm_without_the_lua_plugin_is_named(slurm_host):
    slurm_host.run("cd /usr/lib/*/slurm-wlm; mv job_submit_lua.so /tmp")
    try:
        assert "has no job_submit_lua.so" in on_host(slurm_host, [submitting("")])[0][0]
    finally:
        slurm_host.run("mv /tmp/job_submit_lua.so /usr/lib/*/slurm-wlm")


def test_the_field_that_crashes_slurmctld(controller):
    text = submitting("local allowed = job.assoc_qos")
    ((finding,),) = on_host(controller, [text])
    crashed = "Zero Bytes were transmitted" in controller.run(INSTALL + SUBMIT, stdin=text, check=False).stderr
    assert crashed == finding.startswith("warning crashing-field") == (controller.version == "24.11")
