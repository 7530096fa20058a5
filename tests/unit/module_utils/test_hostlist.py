import random

import pytest

from plugins.module_utils._hostlist import MAX_NAMES, HostlistError, count, expand, fold, natural_key


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("", ""),
        ("a,,b c\td", "a b c d"),
        ("n[08-10,3]", "n08 n09 n10 n3"),
        ("n[9-011]", "n9 n10 n11"),
        ("r[1-2]n[1-2]-ib", "r1n1-ib r1n2-ib r2n1-ib r2n2-ib"),
        ("a[1-2]b[3-4]c[5]", "a1b3c5 a2b3c5 a1b4c5 a2b4c5"),
        ("[1-2],n1,n1", "1 2 n1 n1"),
        ("%s[1]%d,5%", "%s1%d 5%"),
    ],
)
def test_expand(text, names):
    assert expand(text) == names.split()
    assert count(text) == len(names.split())


@pytest.mark.parametrize(
    ("text", "cause"),
    [("n[1-2", "partner"), ("n1]", "partner"), ("n[[1]]", "partner"), ("n[2-1]", "backwards"), ("[]", "only numbers")],
)
def test_errors_name_the_cause(text, cause):
    with pytest.raises(HostlistError, match=cause):
        expand(text)


@pytest.mark.parametrize("text", ["n[0-1000000]", "n[1-999999999999]", "a[1-1000]" * 50, "a[1-600000],b[1-600000]"])
def test_too_many_names_are_refused_before_expanding(text):
    with pytest.raises(HostlistError, match="1,000,000"):
        expand(text)


def test_the_limit_itself_is_allowed():
    assert count("a[1-1000]b[1-1000]") == MAX_NAMES


def test_fold():
    assert fold(["n10", "n9", "login", "n1", "n2", "n2", "gpu01", "gpu02", "a1b"]) == "a1b,gpu[01-02],login,n[1-2,9-10]"
    assert fold([]) == ""


def test_fold_keeps_each_range_within_slurms_limit():
    assert fold(f"n{number}" for number in range(70000)) == "n[0-65535,65536-69999]"


@pytest.mark.parametrize("name", ["", "a b", "a,b", "n[1]"])
def test_fold_refuses_what_is_no_name(name):
    with pytest.raises(HostlistError):
        fold([name])


def test_natural_order():
    names = ["1", "a", "n2", "n010", "n10", "r2n1", "r10n1"]
    assert sorted(set(names), key=natural_key) == names


@pytest.mark.parametrize("seed", range(50))
def test_folding_loses_nothing_and_ignores_order(seed):
    rng = random.Random(seed)
    names = [
        rng.choice(["n", "", "r1n", "n0"])
        + str(rng.randint(0, 120)).zfill(rng.randint(1, 3))
        + rng.choice(["", "", "x"])
        for _ in range(rng.randint(1, 400))
    ]
    assert sorted(expand(fold(names))) == sorted(set(names))
    assert fold(names) == fold(rng.sample(names, len(names)))
