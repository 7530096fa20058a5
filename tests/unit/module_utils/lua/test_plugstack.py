import glob
import random

import pytest

from plugins.module_utils._lua import check_plugstack
from plugins.module_utils._lua.on_host import plugin_dirs_beside
from plugins.module_utils._lua.plugstack import Stack, matching

MAIN = "/etc/slurm/plugstack.conf"


def found(text, **others):
    files = {MAIN: text, **{f"/etc/slurm/d/{name}.conf": content for name, content in others.items()}}
    return [
        f"{f.severity} {f.rule} {f.file.rpartition('/')[2]}:{f.line}: {f.message}" for f in check_plugstack(MAIN, files)
    ]


@pytest.mark.parametrize(
    ("text", "start", "words"),
    [
        ("# a\nRequired a.so", "error syntax plugstack.conf:2", "did you mean required?"),
        ("optional # a.so", "error syntax", "no path"),
        ("required a.so\r\n", "error syntax", "carriage return"),
        ("\ufeff# a\n", "error syntax", "byte order mark"),
        ('required "a.so"', "error syntax", "quotes"),
        ("required a.so " + "x" * 5000, "error syntax", "4095"),
        ("include *.conf", "error include", "includes itself"),
        ("include other.conf", "warning include", "no /etc/slurm/other.conf"),
        ("include d/* e/*", "warning include", "ignores e/*"),
        ("required a.so\noptional a.so", "warning repeated-plugin plugstack.conf:2", "twice"),
        ("required lua.so failonerror", "error lua-arguments", "without scripts"),
        ("required lua.so lua.d/*.lua", "error lua-arguments", "absolute"),
        ("required lua.so /a.lua failonerror", "warning lua-arguments", "right after lua.so"),
        ("required lua.so /a.lua /b.lua", "warning lua-arguments", "only the first"),
    ],
)
def test_each_mistake_is_named_once(text, start, words):
    (finding,) = found(text)
    assert finding.startswith(start)
    assert words in finding


def test_includes_are_followed():
    assert found("include d/*.conf\ninclude none/*\n", a="\trequired lua.so failonerror /x/*.lua a=1 # b\r\n") == []
    assert found("include d/*.conf", a="\nrequire a.so")[0].startswith("error syntax a.conf:2")
    assert found("include d/a.conf", a="include ../plugstack.conf")[0].startswith("error include a.conf:1")


def test_lines_are_read_as_written():
    rng = random.Random(1)
    for _ in range(100):
        lines = [
            [rng.choice(["required", "optional"]), f"/{n}.so", *rng.sample(["a", "b=1", "é"], n % 3)] for n in range(4)
        ]
        text = "".join(
            rng.choice([" ", "\t", " \t"]).join(words) + rng.choice(["\n", "#c d\n", " \n\n"]) for words in lines
        )
        stack = Stack(MAIN, {MAIN: text}.get, glob.glob)
        assert [["required" if p.is_required else "optional", p.path, *p.arguments] for p in stack.plugins] == lines


def test_patterns_match_as_on_a_disk(tmp_path):
    (tmp_path / "d").mkdir()
    files = {str(tmp_path / name): "" for name in ("a.conf", ".b.conf", "d/c.conf", "A.CONF")}
    for path in files:
        open(path, "w").close()
    for pattern in ("*.conf", ".*", "*/*", "[ab].*", "?.CONF"):
        assert matching(f"{tmp_path}/{pattern}", files) == sorted(glob.glob(f"{tmp_path}/{pattern}"))


def test_plugin_dir_comes_from_the_slurm_conf_beside(tmp_path):
    assert plugin_dirs_beside(f"{tmp_path}/plugstack.conf") is None
    (tmp_path / "slurm.conf").write_text("plugindir=/a:/b\n")
    assert plugin_dirs_beside(f"{tmp_path}/plugstack.conf") == ["/a", "/b"]


@pytest.mark.parametrize(
    ("text", "words"),
    [("# plugins\rrequired a.so\r", "Unix line ends"), ("# plugins".encode("utf-16-le").decode(), "as UTF-8")],
)
def test_a_comment_does_not_hide_how_the_file_was_saved(text, words):
    (finding,) = check_plugstack("/e/plugstack.conf", {"/e/plugstack.conf": text})
    assert finding.severity == "error"
    assert words in finding.message
