import random
import time

import pytest

from plugins.module_utils._lua import check_cli_filter, check_job_submit, check_spank_script
from plugins.module_utils._lua.lexer import LUA_VERSIONS, tokens
from plugins.module_utils._lua.parser import parse
from tests.unit.module_utils.lua.samples import odd_script, valid_script

HOOK = "function slurm_spank_init() end\n"


def found(text, lua=None):
    return [(f.severity, f.rule, f.line) for f in check_spank_script("a.lua", text, lua=lua)]


@pytest.mark.parametrize("lua", LUA_VERSIONS)
def test_generated_scripts_parse(lua):
    rng = random.Random(1)
    for _ in range(150):
        assert parse("a.lua", valid_script(rng), lua, {})[-1].kind == "function"


def test_any_text_gives_findings_on_its_own_lines():
    rng = random.Random(2)
    for _ in range(400):
        text = rng.choice([valid_script, odd_script])(rng)
        for check in (check_job_submit, check_cli_filter, check_spank_script):
            assert all(0 <= finding.line <= len(text.splitlines()) + 1 for finding in check("a.lua", text))


def test_literals_have_their_values():
    text = r"""'a\65\n' "\x41\z   b" [==[""" + "\nx]]]==] 0x10 1e2"
    assert [token.value for token in tokens(text, "5.4")[:-1]] == ["aA\n", "Ab", "x]]", 16, 100]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_lines_are_counted_whatever_ends_them(newline):
    assert found("--[[\n]]\nlocal a = [[\n]]\nif a != 1 then end".replace("\n", newline)) == [("error", "syntax", 5)]


@pytest.mark.parametrize(
    ("text", "since"),
    [("goto a ::a::", "5.2"), ("a = 1 // 2", "5.3"), ("local a <const> = 1", "5.4"), ("\ufeff", "5.2")],
)
def test_newer_syntax_needs_its_lua(text, since):
    text = f"{text}\n{HOOK}"
    assert found(text, "5.1") == [("error", "syntax", 1)]
    assert found(text, since) == []
    assert found(text) == [("warning", "unchecked-lua-version", 1)]


def test_a_mistake_after_newer_syntax_is_the_one_reported():
    assert found("a = 1 // 2\nif a then") == [("error", "syntax", 2)]


def test_a_first_line_for_the_shell_is_skipped():
    assert found("#!/usr/bin/lua\n" + HOOK) == []


def test_limits_give_findings():
    assert found("--" + "x" * 2**20) == [("error", "too-large", 0)]
    assert found("a = " + "(" * 5000 + ")" * 5000)[0][1] in ("syntax", "unchecked")
    assert found(HOOK + "a = " + " or ".join(["b"] * 150)) == []


@pytest.mark.parametrize(("arguments", "words"), [({"version": "24"}, "not a Slurm version"), ({"lua": "5"}, "5.1")])
def test_bad_versions_are_named(arguments, words):
    with pytest.raises(ValueError, match=words):
        check_spank_script("a.lua", HOOK, **arguments)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (HOOK.encode("utf-16").decode(errors="replace"), "as UTF-8"),
        (HOOK.encode("utf-16-le").decode(), "as UTF-8"),
        ("a =\u00a01", "no-break space"),
        ("a = \u201cb\u201d", "curly quote"),
    ],
)
def test_what_an_editor_did_to_the_text_is_named(text, words):
    (finding,) = check_spank_script("a.lua", text)
    assert words in finding.message


def test_a_digit_outside_ascii_is_no_number():
    assert found('spank_options = {{name = "a", usage = "b", has_arg = "\u00b2"}}') == [("error", "option", 1)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a = " + "1" * 100_000 + "..", [("error", "syntax", 1)]),
        ("a = 0x" + "1" * 100_000 + "g", [("error", "syntax", 1)]),
        ("".join(f"::a{number}::" for number in range(20_000)), []),
        ("function a(...)" + " SPANK.log_info(...)" * 10_000 + " end", []),
    ],
    ids=["decimal", "hexadecimal", "labels", "varargs"],
)
def test_long_runs_take_no_quadratic_time(text, expected):
    start = time.process_time()
    assert found(f"{text}\n{HOOK}", "5.4") == expected
    assert time.process_time() - start < 10
