import random

import pytest

from plugins.module_utils._grammar import GrammarError, Line, Pair, load, parse, render, scan


@pytest.mark.parametrize(
    ("text", "pairs"),
    [
        ("a = 1\tB=2 # note\r\n", [("a", "1"), ("B", "2")]),
        ('A="x y" B=""', [("A", "x y"), ("B", "")]),
        ('A="x"y', [("A", '"x"y')]),
        (r"A=x\#y\\z\w", [("A", r"x#y\zw")]),
        ("A=1 \\ # note\n B=2\\\n3", [("A", "1"), ("B", "23")]),
        ("A=1\\", [("A", "1")]),
        ("A= B=1", [("A", "B=1")]),
        ("A+=1", [("A", "1")]),
        ("iNCLUDE\t/x/y.conf # note", [("Include", "/x/y.conf")]),
    ],
)
def test_parse(text, pairs):
    assert parse(text, "f") == [Line("f", 1, tuple(pairs))]


def test_line_numbers_count_comments_and_continuations():
    assert [line.number for line in parse("# a \\\nA=1 \\\n B=2\n\nC=3\\\\\nD=4")] == [2, 5, 6]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("A=", "A has no value"),
        ("A=secret words", "after the value of A"),
        ('A="a secret#"', "after the value of A"),
        ("secret", "not Key=value"),
        (" Include x", "very start"),
        ("Include=x", "no equals sign"),
        ("\u00a0A=1", "outside ASCII"),
        ("A\0=\0001\0", "UTF-16"),
    ],
)
def test_errors_name_place_and_cause_but_no_value(text, cause):
    with pytest.raises(GrammarError, match=cause) as caught:
        parse("\n" + text, "f")
    assert str(caught.value).startswith("f, line 2: ")
    assert "secret" not in str(caught.value)


def test_scan_carries_on_after_an_error():
    bom, first, broken, last = scan("\ufeffA=1\nbroken\nB=2")
    assert "BOM" in bom.message
    assert (first.pairs, broken.line, last.pairs) == ((("A", "1"),), 2, (("B", "2"),))


def test_cr_line_ends_are_named():
    with pytest.raises(GrammarError, match="CR alone"):
        parse("A=1\rB=2\r")


def test_includes_are_found_beside_the_main_file():
    files = {
        "/e/slurm.conf": "ClusterName=Big\nInclude d/%c.conf\nC=3\nInclude b.conf",
        "/e/d/big.conf": "Include b.conf",
        "/e/b.conf": "B=2",
    }
    lines = load("/e/slurm.conf", files.__getitem__)
    assert [(line.file, line.pairs[0].key) for line in lines[1:]] == [
        ("/e/b.conf", "B"),
        ("/e/slurm.conf", "C"),
        ("/e/b.conf", "B"),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Include ./a", "a -> b -> a"),
        ("Include c", "cannot read c"),
        ("Include *", "expand"),
        ("Include %c", "%c needs"),
    ],
)
def test_bad_includes(text, cause):
    with pytest.raises(GrammarError, match=cause) as caught:
        load("a", {"a": "Include b", "b": text}.__getitem__)
    assert (caught.value.file, caught.value.line) == ("b", 1)


def test_includes_that_double_at_each_level_are_cut_short():
    with pytest.raises(GrammarError, match="limit"):
        load("0", lambda name: f"Include {int(name) + 1}\n" * 2 if int(name) < 60 else "")


@pytest.mark.parametrize(
    "pairs",
    [
        [("A", "x\nB=1")],
        [("A", 'x" B="1')],
        [("A", "x\\")],
        [("A B", "1")],
        [("", "1")],
        [("Include", "a b")],
        [("A", "1"), ("include", "x")],
    ],
)
def test_render_refuses_what_would_not_stay_text(pairs):
    with pytest.raises(GrammarError):
        render(pairs)


def test_render_quotes_only_where_needed():
    assert render([Pair("A", "1"), Pair("B", ""), Pair("C", "x #y")]) == r'A=1 B="" C="x \#y"'
    assert render([Pair("include", "/a.conf")]) == "Include /a.conf"


@pytest.mark.parametrize("seed", range(20))
def test_rendered_pairs_parse_back(seed):
    rng = random.Random(seed)
    for _ in range(100):
        values = [
            "".join(rng.choices("a1 \t#\\='é\u00a0\u2028\x85", k=rng.randint(0, 8))) for _ in range(rng.randint(1, 4))
        ]
        pairs = tuple(Pair(f"K{index}", value.rstrip("\\")) for index, value in enumerate(values))
        assert parse(render(pairs) + "\nZ=1") == [Line("", 1, pairs), Line("", 2, (Pair("Z", "1"),))]
