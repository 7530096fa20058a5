"""The Lua SPANK plugin's API and the example scripts, in real jobs."""

import re

import pytest

from lab.shell import CHECKOUT
from tests.slurm.spank_cluster import LINE, SCRIPTS, SpankCluster, build

STRICT = LINE.replace(".so", ".so failonerror")
# Each Slurm runs with another Lua: 5.1 has no integers, and the later ones do.
LUA = {"22.05": "5.1", "24.11": "5.4"}


def example(name):
    return (CHECKOUT / "examples" / "spank" / f"{name}.lua").read_text()


@pytest.fixture(scope="module")
def cluster(slurm_host):
    return SpankCluster(slurm_host, LUA[slurm_host.version])


def test_builds_without_warnings_for_each_lua(slurm_host):
    for lua in ("5.1", "5.3", "5.4"):
        build(slurm_host, lua, "CFLAGS='-O2 -D_FORTIFY_SOURCE=2 -Werror'")
    exported = slurm_host.run("nm --dynamic --defined-only --just-symbols /opt/build/lua.so").stdout.split()
    assert [name for name in exported if not re.match("slurm_spank_|(spank_)?plugin_", name)] == []


def test_every_hook_is_called_in_its_contexts(cluster):
    hooks = re.findall(r"^slurm_spank_(\w+)", (CHECKOUT / "src/spank-lua/demo.lua").read_text(), re.MULTILINE)
    assert len(hooks) == 13
    cluster.use(a="\n".join(f'function slurm_spank_{h}(s) note(s.context, "{h}", s:remote()) end' for h in hooks))
    cluster.restart_nodes()
    cluster.run("srun true")
    cluster.run("sbatch --test-only --wrap true")
    expected = {
        "slurmd": "init slurmd_init slurmd_exit",
        "local": "init init_post_opt local_user_init exit",
        "allocator": "init init_post_opt exit",
        "job_script": "job_prolog job_epilog",
        "remote": "init init_post_opt user_init task_init_privileged task_init task_post_fork task_exit exit",
    }
    cluster.host.run(f"rm {SCRIPTS}/a.lua")
    cluster.restart_nodes()
    assert set(cluster.notes()) == {
        f"{context} {hook} {'yes' if context == 'remote' else 'no'}"
        for context, names in expected.items()
        for hook in names.split()
    }


def test_items(cluster):
    manual = (CHECKOUT / "src/spank-lua/spank-lua.8").read_text().partition(".SH ITEMS")[2]
    names = sorted(set(re.findall(r"\bS_[A-Z]+_[A-Z_]+", manual)))
    assert len(names) == 32
    cluster.use(
        a="""
        function slurm_spank_task_exit(s)
            if s:get_item("S_TASK_GLOBAL_ID") ~= 3 then return end
            local ids = {S_JOB_LOCAL_TO_GLOBAL_ID = 0, S_JOB_GLOBAL_TO_LOCAL_ID = 3}
            for name in ("NAMES"):gmatch("%S+") do
                local value, more = s:get_item(name, ids[name] or s:get_item("S_TASK_PID"))
                if type(value) == "table" then value = value.MARK or table.concat(value, ",") end
                note(name, value)
            end
            note("status", s:get_item("S_TASK_EXIT_STATUS"))
            note("past_the_end", (s:get_item("S_JOB_LOCAL_TO_GLOBAL_ID", 2)))
            note("unknown", pcall(s.get_item, s, "S_JOB_IDD"))
            note("version", s.slurm_version)
        end
        function slurm_spank_job_prolog(s) note("withheld", s:get_item("S_TASK_PID")) end
        """.replace("NAMES", " ".join(names))
    )
    task = "'test $SLURM_PROCID = 3 && echo $SLURM_JOB_ID $$; exit 7'"
    job, pid = cluster.run(
        f"srun -N2 --ntasks-per-node=2 -c2 --mem=80 /bin/sh -c {task}", False, "MARK=a=b"
    ).stdout.split()
    found = dict(line.split(" ", 1) for line in cluster.notes())
    version = cluster.host.run("sinfo --version").stdout.split()[1]
    assert found.pop("withheld").startswith("nil ")
    assert found.pop("unknown").startswith("false there is no item S_JOB_IDD")
    assert found.pop("S_JOB_ARGV").startswith("/bin/sh,-c,test")
    assert found.pop("S_JOB_ARRAY_ID") in ("0", job)
    assert re.fullmatch(r"[\d,-]+", found.pop("S_JOB_ALLOC_CORES") + found.pop("S_STEP_ALLOC_CORES"))
    assert [int(found.pop("S_SLURM_VERSION_" + part)) for part in ("MAJOR", "MINOR", "MICRO")] == [
        int(part) for part in version.split(".")
    ]
    expected = f"""
        S_JOB_UID=1500 S_JOB_GID=1500 S_JOB_SUPPLEMENTARY_GIDS=1500 S_JOB_ID={job} S_JOB_STEPID=0 S_JOB_NNODES=2
        S_JOB_NODEID=1 S_JOB_LOCAL_TASK_COUNT=2 S_JOB_TOTAL_TASK_COUNT=4 S_JOB_NCPUS=4 S_STEP_CPUS_PER_TASK=2
        S_JOB_ALLOC_MEM=80 S_STEP_ALLOC_MEM=80 S_JOB_ENV=a=b S_JOB_ARRAY_TASK_ID=nil S_SLURM_RESTART_COUNT=0
        S_TASK_ID=1 S_TASK_GLOBAL_ID=3 S_TASK_PID={pid} S_TASK_EXIT_STATUS=1792 S_JOB_PID_TO_GLOBAL_ID=3
        S_JOB_PID_TO_LOCAL_ID=1 S_JOB_LOCAL_TO_GLOBAL_ID=2 S_JOB_GLOBAL_TO_LOCAL_ID=1 S_SLURM_VERSION={version}
        version={version} past_the_end=nil
    """
    assert found == dict(pair.split("=", 1) for pair in expected.split()) | {"status": "1792 7 nil nil"}


def test_items_of_an_array_task_that_is_killed(cluster):
    cluster.use(
        a="""function slurm_spank_task_exit(s)
            note(s:get_item("S_JOB_ARRAY_ID"), s:get_item("S_JOB_ARRAY_TASK_ID"), s:get_item("S_JOB_STEPID"),
                s:get_item("S_TASK_EXIT_STATUS"))
        end"""
    )
    job = cluster.run("sbatch --parsable --array=41 -o /dev/null --wrap 'kill -9 $$'").stdout.strip()
    assert cluster.notes() == [f"{job} 41 -5 9 nil 9 0"]


def test_environments(cluster):
    cluster.use(
        a="""
        function slurm_spank_init_post_opt(s)
            if s.context ~= "local" then return end
            s:job_control_setenv("KEPT", "old")
            s:job_control_setenv("KEPT", "new", true)
            s:job_control_setenv("GONE", 1)
            note("local", s:job_control_unsetenv("GONE"), s:job_control_getenv("KEPT"), (s:getenv("A")))
        end
        function slurm_spank_job_prolog() note("prolog", os.getenv("SPANK_KEPT"), os.getenv("SPANK_GONE")) end
        function slurm_spank_user_init(s)
            note("set", s:setenv("A", "%s", true), s:setenv("B", 2, 1), s:setenv("C", 3, false), s:setenv("D", 4, 0),
                s:setenv("E", 5), s:setenv("F", 6), s:unsetenv("G"))
            note("get", #s:getenv("LONG"), (s:getenv("G")), (pcall(s.setenv, s, "A", {})))
            note(select(2, pcall(s.getenv, "A")))
        end
        """
    )
    before = "A=0 B=0 C=0 D=0 E=0 G=0 LONG=" + "x" * 20000
    assert cluster.run("srun sh -c 'echo $A $B $C $D $E $F $G'", environment=before).stdout == "%s 2 0 0 0 6\n"
    assert cluster.notes() == [
        "local true new nil",
        "prolog new nil",
        "set true true nil nil nil true true",
        "get 20000 nil false",
        "call it with a colon, as spank:getenv(...)",
    ]


@pytest.mark.parametrize("command", ["srun {} true", "sbatch {} -o /dev/null --wrap true"], ids=["srun", "sbatch"])
def test_options(cluster, command):
    cluster.use(
        a="""
        local kept
        function seen(...) note("cb", ...); assert(not kept:get_item("S_SLURM_VERSION")) end
        spank_options = {
            {name = "flag", usage = "A flag", val = 1, cb = "seen"},
            {name = "word", usage = "A word", val = 2, cb = seen, has_arg = true, arginfo = "W"},
            {name = "maybe", usage = "Maybe", val = 3, cb = "seen", has_arg = 2},
            {name = "unused", usage = "Unused", has_arg = 1},
        }
        function slurm_spank_init(s) kept = s end
        local function ask(s)
            local answers = {}
            for i, option in ipairs(spank_options) do answers[i] = tostring((s:getopt(option))) end
            note(s.context, table.concat(answers, " "), (s:register_option({name = "late", usage = "Late"})))
        end
        slurm_spank_job_epilog, slurm_spank_user_init = ask, ask
        """,
        b="""function slurm_spank_init(s)
            s:register_option({name = "other", usage = "Other", val = "text", cb = function(...) note("b", ...) end})
        end""",
    )
    cluster.run(command.format("--flag --word=w --maybe --other"))
    callbacks = {
        f"{seen} {remote}" for seen in ("cb 1 nil", "cb 2 w", "cb 3 nil", "b 0 nil") for remote in ("true", "false")
    }
    assert set(cluster.notes()) == callbacks | {"remote true w true nil nil", "job_script true w true nil nil"}
    assert re.search(r"--word=W +A word", cluster.run(command.format("--help")).stdout)


def test_malformed_options_are_clear_errors(cluster):
    cases = {
        "{name = 'x', usage = 'u'}": "must be a list of tables",
        "'x'": "not a string",
        "{7}": "an option must be a table",
        "{{usage = 'u'}}": "an option has no name",
        "{{name = '--x', usage = 'u'}}": "no leading dash",
        "{{name = ('x'):rep(76), usage = 'u'}}": "too long",
        "{{name = 'x'}}": "usage must be a string",
        "{{name = 'x', usage = 'u', arginfo = {}}}": "arginfo must be a string",
        "{{name = 'x', usage = 'u', has_arg = 'yes'}}": "has_arg must be a number or a boolean",
        "{{name = 'x', usage = 'u', has_arg = 3}}": "has_arg must be 0, 1 or 2",
        "{{name = 'x', usage = 'u', cb = 'absent'}}": "cb names absent, which is no global function",
        "{{name = 'first', usage = 'u'}}": f"option first is taken by {SCRIPTS}/a.lua",
    }
    scripts = {f"s{index}": f"spank_options = {case}" for index, case in enumerate(cases)}
    cluster.use(a="spank_options = {{name = 'first', usage = 'u'}}", **scripts)
    done = cluster.run("srun --help")
    assert "--first" in done.stdout
    for name, message in zip(scripts, cases.values(), strict=True):
        assert re.search(f"/{name}.lua: .*{re.escape(message)}", done.stderr)


def test_what_counts_as_failure(cluster):
    def succeeds(line, script):
        cluster.use(line, a=script, b="function slurm_spank_init() note('ran') end")
        status = cluster.run("srun --help", check=False).returncode
        assert cluster.notes() == ["ran"]
        return status == 0

    returning = "function slurm_spank_init() return {} end".format
    assert [succeeds(STRICT, returning(value)) for value in ("1", "false", "'text'")] == [True] * 3
    assert [succeeds(LINE, returning(value)) for value in ("SPANK.FAILURE", "-2")] == [False] * 2
    for broken in ("not lua", "error({})", returning("nil + 1"), returning("SPANK.log_info('%d')")):
        assert (succeeds(LINE, broken), succeeds(STRICT, broken)) == (True, False)

    cluster.use(a="spank_options = {{name = 'x', usage = 'u', cb = function() error('no') end}}")
    assert cluster.run("srun --x true", check=False).returncode != 0
    cluster.use(STRICT)
    assert cluster.run("srun --help").stderr == ""
    cluster.use("required /opt/lua.so failonerror")
    assert "name the scripts" in cluster.run("srun --help", check=False).stderr


def test_scripts_are_sorted_and_apart_and_each_line_has_its_arguments(cluster):
    script = """
        setmetatable(_G, {__index = function(_, name) error("undefined " .. name) end})
        assert(not rawget(_G, "mark")); mark = true
        function slurm_spank_init(s) note("NAME", table.concat(s.args, ",")) end
    """
    lines = f"{STRICT.replace('*', '[aB_]')} x=1 failonerror\n{STRICT.replace('*', '0')}"
    cluster.use(lines, **{name: script.replace("NAME", name) for name in ("a", "B", "_", "0")})
    cluster.run("srun --help")
    assert cluster.notes() == ["B x=1,failonerror", "_ x=1,failonerror", "a x=1,failonerror", "0 "]


def test_logging(cluster):
    levels = ("error", "user", "info", "verbose", "debug", "debug2", "debug3")
    calls = "\n".join(f"assert(SPANK.log_{level}('said %s 100%% %s', '{level}', '%n') == nil)" for level in levels)
    cluster.use(STRICT, a=f"function slurm_spank_local_user_init() {calls} end")
    said = cluster.run("srun true").stderr.replace("srun: ", "").splitlines()
    assert said == ["error: said error 100% %n", "said user 100% %n", "said info 100% %n"]
    assert re.findall(r"said (\w+)", cluster.run("srun -vvvv true").stderr) == list(levels)


def test_modules_come_from_the_site_and_not_from_the_user(cluster):
    lua = LUA[cluster.host.version]
    cluster.host.write(f"/usr/local/share/lua/{lua}/site.lua", "return 'site'")
    for name in ("site", "mine"):
        cluster.host.write(f"/shared/alice/{name}.lua", "return 'user'")
    # As distributions build them, the module is not linked with Lua.
    cluster.host.run(
        f"mkdir -p /usr/local/lib/lua/{lua}; gcc -shared -fPIC -x c - -o /usr/local/lib/lua/{lua}/native.so "
        f"$(pkg-config --cflags lua{lua})",
        stdin='#include <lua.h>\nint luaopen_native(lua_State *lua) { lua_pushstring(lua, "native"); return 1; }\n',
    )
    cluster.use(STRICT, a="note(require('site'), require('native'), (pcall(require, 'mine')))")
    paths = " ".join(f"LUA_{kind}{suffix}='./?.lua'" for kind in ("PATH", "CPATH") for suffix in ("", "_5_4"))
    cluster.run("srun true", environment=paths + " LUA_INIT='os.exit(3)'")
    assert set(cluster.notes()) == {"site native false"}


def test_project_example(cluster):
    cluster.use(STRICT, project=example("project"))
    assert cluster.run("srun -N2 --project=fusion printenv JOB_PROJECT").stdout == "fusion\n" * 2
    refused = cluster.run("srun --project='a b' true", check=False)
    assert refused.returncode != 0
    assert "a project's name has only" in refused.stderr


def test_tmpdir_example_removes_the_folder_and_follows_no_link(cluster):
    cluster.host.run("mkdir -p /srv/precious; touch /srv/precious/file")
    cluster.use(STRICT + " base=/srv/job's/", tmpdir=example("tmpdir"))
    task = 'ln -s /srv/precious "$TMPDIR/link"; echo $SLURM_JOB_ID; stat -c "%n %U %a" "$TMPDIR"'
    job, folder = cluster.run(f"srun sh -c '{task}'").stdout.splitlines()
    assert folder == f"/srv/job's/{job} alice 700"
    assert cluster.host.run("ls -A /srv/job?s; ls /srv/precious").stdout == "file\n"


@pytest.mark.parametrize("made_by_user", ["ln -s /srv/precious", "mkdir"])
def test_tmpdir_example_does_not_use_a_base_that_a_user_made(cluster, made_by_user):
    cluster.host.run(f"mkdir -p /srv/precious; rm -rf /tmp/base; runuser -u alice -- {made_by_user} /tmp/base")
    cluster.use(STRICT + " base=/tmp/base/", tmpdir=example("tmpdir"))
    assert cluster.run("srun sh -c 'echo $TMPDIR; find /tmp/base/ -user alice -mindepth 1'").stdout == "/tmp\n"
    assert cluster.host.run("sinfo -h -o %T").stdout == "idle\n"


def test_only_a_plugin_that_srun_loads_is_installed(slurm_host):
    build(slurm_host, "5.1", "CFLAGS=")
    printed = slurm_host.python(
        """
import os
from plugins.module_utils._commands import HostError
from plugins.module_utils._spank_plugin import place
from plugins.module_utils._spank_state import describe

def show():
    found = describe(["/opt/plugins"])
    print(found["key"], found["is_foreign"])

os.system("mkdir -p /var/lib/hpcops-slurm /opt/plugins; echo other >/opt/plugins/lua.so")
plugin = open("/opt/build/lua.so", "rb").read()
show()
place("one", "/opt/plugins/lua.so", {}, plugin)
show()
try:
    place("two", "/opt/plugins/lua.so", {}, plugin.replace(b"slurm_spank_init", b"slurm_spank_none"))
except HostError as error:
    print(str(error).split(";")[0])
show()
os.truncate("/opt/plugins/lua.so", 10)
show()
"""
    )
    refused = "The compiled plugin does not work in this host's srun"
    assert printed.splitlines() == ["None True", "one False", refused, "one False", "None False"]
