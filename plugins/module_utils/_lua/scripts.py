"""Judge a script by its text. Nothing here runs it."""

from typing import Callable, Iterable, List, Mapping, Optional

from .._check.model import ERROR, WARNING, Finding
from .._check.vocabulary import judging_release
from .entries import CLI_FILTER, JOB_SUBMIT, check_entries
from .fields import ExtraFields, check_fields, check_slurm_names, check_walks, read_extra_fields
from .formats import check_formats
from .language import check_calls, check_loops
from .lexer import LUA_VERSIONS
from .modules import Modules
from .program import Interface, Program, Source, Unusable
from .spank_api import SPANK
from .spank_options import Options
from .spank_rules import check_hooks, check_names, check_results
from .unset import Request

Rules = Callable[[Program], Iterable[Finding]]


def check_job_submit(
    path: str,
    text: str,
    modules: Optional[Mapping[str, str]] = None,
    version: Optional[str] = None,
    extra_fields: Optional[ExtraFields] = None,
    lua: Optional[str] = None,
) -> List[Finding]:
    """`version` is Slurm's, and `lua` that of the Lua which it links. Raises ValueError for a bad argument."""
    rules = job_submit_rules(judging_release(version), extra_fields)
    return judge(Source(path, text), JOB_SUBMIT, Modules(path, modules or {}), lua, rules)


def check_cli_filter(
    path: str,
    text: str,
    modules: Optional[Mapping[str, str]] = None,
    version: Optional[str] = None,
    lua: Optional[str] = None,
) -> List[Finding]:
    judging_release(version)
    return judge(Source(path, text), CLI_FILTER, Modules(path, modules or {}), lua, cli_filter_rules)


def check_spank_script(path: str, text: str, version: Optional[str] = None, lua: Optional[str] = None) -> List[Finding]:
    judging_release(version)
    return judge(Source(path, text), SPANK, Modules(path, {}), lua, spank_rules)


def job_submit_rules(release: str, extra_fields: Optional[ExtraFields]) -> Rules:
    extra = read_extra_fields(extra_fields)

    def rules(program: Program) -> Iterable[Finding]:
        request = Request(program, release)
        yield from check_entries(program)
        yield from check_fields(program, release, extra)
        yield from check_slurm_names(program, release, extra)
        yield from check_walks(program)
        yield from request.check_numbers()
        yield from request.check_nil()
        yield from check_formats(program, request.risk)

    return rules


def cli_filter_rules(program: Program) -> Iterable[Finding]:
    yield from check_entries(program)
    yield from check_formats(program)


def spank_rules(program: Program) -> Iterable[Finding]:
    options = Options(program)
    yield from options.check()
    yield from check_hooks(program)
    yield from check_names(program)
    yield from check_results(program, options.callbacks())
    yield from check_formats(program)


def judge(
    source: Source,
    interface: Interface,
    modules: Modules,
    lua: Optional[str],
    rules: Rules,
    try_out: Optional[Rules] = None,
) -> List[Finding]:
    """A script is tried out only if its text shows no error, which it would only run into again."""
    if lua is not None and lua not in LUA_VERSIONS:
        raise ValueError(f"{lua!r} is not a Lua version that Slurm links; use one of {', '.join(LUA_VERSIONS)}")
    try:
        program = Program(source, interface, lua, modules.locate)
        found = program.report([*rules(program), *modules.check(program), *check_loops(program), *check_calls(program)])
        is_faulty = any(finding.severity == ERROR for finding in found)
        return found if is_faulty or not try_out else program.report([*found, *try_out(program)])
    except Unusable as unusable:
        return [unusable.finding]
    except RecursionError:
        message = "the script is nested too deeply to be checked; split its longest expression"
        return [Finding(WARNING, "unchecked", source.path, 0, message, "")]
