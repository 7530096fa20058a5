import pytest

from lab.shell import CHECKOUT
from plugins.module_utils._check.vocabulary import RELEASES
from plugins.module_utils._lua import check_cli_filter, check_job_submit, tables

SUBMIT = "function slurm_job_submit(job, parts, uid) return 0 end\n"
MODIFY = "function slurm_job_modify(job, record, parts, uid) return 0 end\n"


def policy(submit="", modify="", top=""):
    return (
        f"{top}\nfunction slurm_job_submit(job, parts, uid)\n{submit}\nreturn slurm.SUCCESS end\n"
        f"function slurm_job_modify(job, record, parts, uid)\n{modify}\nreturn slurm.SUCCESS end\n"
    )


def found(text, version="24.11", **arguments):
    findings = check_job_submit("/etc/slurm/job_submit.lua", text, version=version, **arguments)
    return [f"{finding.severity} {finding.rule}: {finding.message}" for finding in findings]


FAULTY = [
    (policy("x = job.assoc_qos"), "warning crashing-field", "no association"),
    (policy("for _, p in ipairs(parts) do end"), "warning empty-loop", "use pairs"),
    (policy("for name in pairs(job.environment) do end"), "warning empty-loop", "by name"),
    (policy("local yield = coroutine.yield while true do yield() end"), "warning endless-loop", "no break"),
    (SUBMIT + "local json = require 'json' -- check: ignore unchecked-module", "error missing-entry", "add function"),
    # A user's exemption never applied, because Slurm's field is user_name.
    (policy("if job.username == 'a' then end"), "error unknown-field", "did you mean user_name?"),
    (policy("local j = job; j['partiton'] = 'a'"), "error unknown-field", "did you mean partition?"),
    (policy("f(job)", top="local function f(x) return x.acount end"), "error unknown-field", "account?"),
    (
        policy("for _, f in ipairs(t) do f(job) end", top="t = {function(j) j.qoss = 'a' end}"),
        "error unknown-field",
        "qos",
    ),
    (policy("pcall(function(j) return j.qoss end, job)"), "error unknown-field", "qos"),
    (policy("x = job.job_id"), "error unknown-field", "only the job record has it"),
    (policy("x = job.power_flags"), "error unknown-field", "removed in 24.05"),
    (policy("if job.segment_size then end"), "warning unknown-field", "came in 25.11"),
    (policy(modify="x = record.num_tasks"), "error unknown-field", "the job record has no"),
    (policy("for _, p in pairs(parts) do x = p.maxtime end"), "error unknown-field", "max_time?"),
    (policy("x = parts[job.partition].maxtime"), "error unknown-field", "max_time?"),
    (policy("for _, r in pairs(slurm.reservations) do x = r.user end"), "error unknown-field", "users?"),
    (policy("x = slurm.jobs['1'].state"), "error unknown-field", "job_state?"),
    (policy("job.user_id = 0"), "error read-only-field", "read-only"),
    (policy(modify="record.qos = 'a'"), "error read-only-field", "set it in the job request"),
    (policy("parts.a.max_time = 1"), "error read-only-field", "a partition"),
    (policy("job.qos = nil"), "error field-type", 'use "" to clear it'),
    (policy("job.time_limit = '1:00:00'"), "error field-type", "number of minutes"),
    (policy("do return slurm.EROR end"), "error unknown-name", "accepts the job; did you mean ERROR?"),
    (policy("log('a')", top="local log = slurm.log_warning"), "error unknown-name", "log_warning"),
    (policy("if job.time_limit == nil then end"), "error no-val", "slurm.NO_VAL"),
    (policy("local n = job.cpus_per_task; if not n then end"), "error no-val", "slurm.NO_VAL16"),
    (policy("if job.cpus_per_task == slurm.NO_VAL then end"), "error no-val", "is NO_VAL16 when unset"),
    (policy("if job.pn_min_memory ~= 4294967294 then end"), "error no-val", "NO_VAL64"),
    (policy("x = job.num_tasks or 1"), "warning no-val", "never nil"),
    (policy("if job.time_limit ~= nil and job.time_limit > 60 then end"), "warning no-val", "never nil"),
    (policy("slurm.log_info('%s and %s', uid)"), "error format", "takes 2 values but gets 1"),
    (policy("slurm.log_user('over 90% full')"), "error format", "%%"),
    (policy("slurm.log_user('100%')"), "error format", "no conversion"),
    (policy("x = ('%d'):format('a')"), "error format", "no number"),
    (
        policy("say(1, M)", top="local M = '%' .. 's' function say(n, f, ...) slurm.log_info(f, ...) end"),
        "error format",
        "gets 0",
    ),
    (policy("x = string.format('%s', 1, 2)"), "warning format", "drops the rest"),
    (policy("slurm.log_info('%d', job.name)"), "warning format", "is text"),
    (policy("slurm.log_info('job ' .. job.name)"), "warning text-as-format", "pass it to %s"),
    # A log line raised for each user who had no default account.
    (policy("slurm.log_info('%s', job.default_account)"), "warning nil-field", "Lua 5.1"),
    (policy("x = 'a' .. job.account"), "warning nil-field", "`..`"),
    (policy("x = job.comment:match('a')"), "warning nil-field", ":match()"),
    (policy("if uid > 0 then return false end"), "error return-value", "accepts the job"),
    (policy("if uid > 0 then return ESLURM_INVALID_QOS end"), "error return-value", "nothing sets"),
    (policy("if uid > 0 then return slurm.log_user('no') end"), "warning return-value", "returns nothing"),
    (MODIFY + "function slurm_job_submit(j) if j then return 0 end end", "warning return-value", "no return"),
    (policy() + "return slurm.ERROR", "error load-result", "slurm.SUCCESS"),
    (SUBMIT, "error missing-entry", "add function slurm_job_modify(job_desc, job_rec, part_list, modify_uid)"),
    (SUBMIT + "local " + MODIFY, "error missing-entry", "remove `local`"),
    (SUBMIT + MODIFY.replace("modify", "modfy"), "error missing-entry", "is slurm_job_modfy a slip"),
    (SUBMIT + "dofile('/etc/slurm/more.lua')", "warning missing-entry", "could not be checked"),
    (SUBMIT + "function slurm_job_modify(j, part_list, uid) return uid end", "error parameters", "uid gets part_list"),
    (SUBMIT + "function slurm_job_modify(j, part_list, uid) return 0 end", "warning parameters", "gets job_rec"),
    (policy("while true do x = 1 end"), "error endless-loop", "no break"),
    (policy("repeat for i = 1, 2 do break end until false"), "error endless-loop", "no break"),
    (policy("local i = 1; while i < 3 do slurm.log_info('a') end"), "error endless-loop", "nothing in it changes"),
    (policy("chek(job)", top="function check() end"), "error undefined-function", "did you mean check?"),
    (policy("later()") + "local function later() end", "error undefined-function", "further up"),
    (policy(top="function unused() return slurm.EROR end"), "warning unknown-name", "nothing calls"),
    (policy(top="local posix = require 'posix'"), "warning unchecked-module", "posix"),
]
SOUND = [
    policy("if first == nil then first = job.time_limit end", top="seen = {}"),
    policy("if not seen[uid] then seen[uid] = job.num_tasks end", top="seen = {}"),
    policy("say('9%')", top="function say(f, ...) print(select('#', ...) > 0 and string.format(f, ...) or f) end"),
    policy("if job.time_limit == nil or job.time_limit == slurm.NO_VAL then end"),
    policy("if job.time_limit == nil or job.time_limit > 60 then job.time_limit = 60 end"),
    policy("if job.min_mem_per_node == nil or job.user_id == nil then end"),
    policy("if job.cpus_per_task ~= nil and job.cpus_per_task ~= 65534 then end"),
    policy("if job.num_tasks and job.num_tasks < 0xfffffffe then end"),
    policy("if not set(job.min_nodes) then end", top="function set(n) return n ~= nil and n ~= slurm.NO_VAL end"),
    policy("if job.account then slurm.log_info('%s %5.1f%%', job.account, 1) end"),
    policy("job.qos = job.qos or 'a'; x = job.qos .. job.name .. tostring(job.comment)"),
    policy("slurm.log_info('%s %s', string.match('a b', '(.) (.)'))"),
    policy("job.environment.ANYTHING = 'a'; job.time_limit = '60'; job.comment = 5"),
    policy("for _, p in pairs(parts) do p.score = 1; x = p.score end"),
    policy("do local job = {own = 1}; x = job.own end"),
    policy("f(job) f(os.date('*t'))", top="function f(x) return x.year end"),
    policy(modify="f(job) f(record)", top="function f(x) return x.job_id or x.num_tasks end"),
    policy("if slurm.to_json then slurm.to_json({}) end slurm.own()", top="function slurm.own() end"),
    policy("while true do if f() then break end end local i = 0 while i < 3 do i = i + 1 end", top="f = os.time"),
    policy("local done; local function step() done = true end; while not done do step() end"),
    policy("if optional then optional() end", top="local ok, json = pcall(require, 'cjson')"),
    policy("x = job.patched -- check: ignore no-val, unknown-field"),
    "local function both(job) return 0 end slurm_job_submit = both slurm_job_modify = both",
]


@pytest.mark.parametrize(("text", "kind", "words"), FAULTY)
def test_each_mistake_is_named_once(text, kind, words):
    (finding,) = found(text)
    assert finding.startswith(kind + ":")
    assert words in finding


@pytest.mark.parametrize("text", SOUND)
def test_sound_scripts_have_no_findings(text):
    assert found(text) == []


def test_names_are_those_of_the_target_slurm():
    text = policy("if uid > 0 then return slurm.ESLURM_INVALID_QOS end x = job.mcs_label")
    assert found(text) == []
    assert [finding.partition(":")[0] for finding in found(text, "22.05.8")] == [
        "error unknown-field",
        "error unknown-name",
    ]
    assert [source[:5] for source in tables.SOURCES] == RELEASES[RELEASES.index("22.05") :]


def test_nil_is_formatted_by_newer_lua():
    assert found(policy("slurm.log_info('%s', job.default_account)"), lua="5.4") == []


def test_a_patched_slurm_may_add_names():
    text = policy("job.project = job.project; x = slurm.SITE")
    assert found(text, extra_fields={"job_desc": ["project"], "slurm": "SITE"}) == []
    with pytest.raises(ValueError, match="'job'; use one of job_desc"):
        found(text, extra_fields={"job": ["project"]})
    with pytest.raises(ValueError, match="give a list"):
        found(text, extra_fields={"job_desc": 5})


@pytest.mark.parametrize("name", ["site.limits", "site/limits.lua"])
def test_the_job_is_followed_into_modules(name):
    module = "local M = {}\nfunction M:check(request)\n  return request.timelimit\nend\nreturn M"
    text = policy("limits:check(job)", top="local limits = require('site.limits')")
    (finding,) = check_job_submit("/etc/slurm/job_submit.lua", text, {name: module})
    assert finding[:4] == ("error", "unknown-field", "/etc/slurm/site/limits.lua", 3)


def test_modules_may_require_each_other_and_hold_the_entries():
    assert found("require 'a'", modules={"a": "require 'b'\n" + SUBMIT, "b": "require 'a'\n" + MODIFY}) == []
    assert found("require 'a'", modules={"a": "if"})[0].startswith("error syntax")
    assert "requires limits; did you" in found(policy(top="require 'limit'"), modules={"limits": ""})[0]


def test_cli_filter_needs_its_three_functions():
    text = "function slurm_cli_setup_defaults() return 0 end function slurm_cli_pre_submit(options) return 0 end"
    (finding,) = check_cli_filter("cli_filter.lua", text)
    assert (finding.severity, finding.rule) == ("error", "missing-entry")
    assert check_cli_filter("cli_filter.lua", text + " function slurm_cli_post_submit(offset, job, step) end") == []


def test_the_lab_example_is_clean():
    assert found((CHECKOUT / "examples/lab/files/job_submit.lua").read_text()) == []
