import configparser
import random

from plugins.module_utils._dnf_pin import with_excluded
from plugins.module_utils._el_repositories import epel_release, is_for_developers

OURS = ["slurm", "slurm-*"]


def parsed(text):
    parser = configparser.ConfigParser(strict=False)
    parser.read_string(text)
    return {(section, key): value for section in parser.sections() for key, value in parser[section].items()}


def test_the_sites_own_exclusions_stay():
    assert with_excluded("[main]\nexcludepkgs = kernel*\n", OURS) == "[main]\nexcludepkgs = slurm,slurm-*,kernel*\n"
    assert with_excluded("[main]", OURS) == with_excluded("", OURS) == "[main]\nexcludepkgs=slurm,slurm-*\n"


def test_any_dnf_conf_gains_the_patterns_and_nothing_else():
    chance = random.Random(4)
    lines = ["gpgcheck=1", "# excludepkgs=slurm", "", "exclude=a*", "excludepkgs=", "excludepkgs=b slurm"]
    lines += ["excludepkgs = c,\n  slurm-*", "excludepkgs=slurm-gui"]
    for _ in range(500):
        sections = chance.sample(["[main]", "[site]"], 2)
        text = "\n".join(line for section in sections for line in [section, *chance.sample(lines, chance.randrange(4))])
        pinned = with_excluded(text, OURS)
        before, after = parsed(text), parsed(pinned)
        old, new = (set(found.pop(("main", "excludepkgs"), "").replace(",", " ").split()) for found in (before, after))
        assert new == old | set(OURS)
        assert after == before
        assert with_excluded(pinned, OURS) == pinned


def test_repositories_of_each_distribution():
    names = ["crb", "crb-debuginfo", "powertools", "baseos", "codeready-builder-for-rhel-9-x86_64-rpms"]
    names += ["codeready-builder-for-rhel-9-x86_64-source-rpms", "codeready-builder-for-rhel-9-x86_64-eus-rpms"]
    assert list(filter(is_for_developers, names)) == ["crb", "powertools", "codeready-builder-for-rhel-9-x86_64-rpms"]
    assert epel_release(["baseos", "extras"], "8") == "epel-release"
    assert epel_release(["rhel-8-for-x86_64-baseos-rpms"], "8").endswith("/epel-release-latest-8.noarch.rpm")
