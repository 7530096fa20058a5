"""What the tarball holds, and what Ansible's and Galaxy's tools make of it."""

import json
import tarfile

from lab.publish import environments
from lab.publish.collection import User
from lab.publish.sanity import sanity
from lab.shell import CHECKOUT, output

FOLDERS = ["docs", "examples", "meta", "playbooks", "plugins", "roles", "src"]
FILES = ["CHANGELOG.md", "LICENSE", "README.md", "site.yml"]
IMPORT_ALL = """
import importlib, sys
assert sys.version_info[:2] == (3, 6)
sys.path[:0] = sys.argv[1:3]
print(len([importlib.import_module("ansible_collections.hpcops.slurm." + name) for name in sys.argv[3:]]))
"""


def names_in(folder):
    return {f"hpcops.slurm.{path.stem}" for path in (CHECKOUT / folder).glob("[!_]*")}


def documented(user, kind, *arguments):
    code, text = user.run("ansible-doc", "--type", kind, "--json", *arguments)
    assert code == 0, text
    return json.loads(text)


def test_it_holds_the_product_and_nothing_else(built):
    listed = output("git", "-C", str(CHECKOUT), "ls-files", "--cached", "--others", "--exclude-standard", *FOLDERS)
    with tarfile.open(built) as archive:
        held = {member.name for member in archive if not member.isdir()}
    assert held == {*listed.splitlines(), *FILES, "MANIFEST.json", "FILES.json"}


def test_ansible_doc_shows_every_module_and_role(user):
    for kind, folder in (("module", "plugins/modules"), ("role", "roles")):
        assert set(documented(user, kind, "--list", "hpcops.slurm")) == names_in(folder)
    modules = documented(user, "module", *names_in("plugins/modules"))
    assert all(
        modules[name]["doc"]["description"] and modules[name]["examples"] for name in names_in("plugins/modules")
    )
    roles = documented(user, "role", *names_in("roles"))
    assert all(roles[name]["entry_points"]["main"]["options"] for name in names_in("roles"))


def test_python_3_6_imports_all_code_for_hosts(user):
    paths = [path for part in ("modules", "module_utils") for path in user.collection.glob(f"plugins/{part}/**/*.py")]
    names = [".".join(path.relative_to(user.collection).with_suffix("").parts) for path in paths]
    core = next(environments.oldest_core().parent.glob("lib/*/site-packages"))
    old = environments.python("3.6") / "bin" / "python"
    assert output(str(old), "-Bc", IMPORT_ALL, str(core), str(user.collection.parents[2]), *names) == str(len(names))


def test_galaxy_importer_takes_it(built, tmp_path):
    # `make lint` has run the same profile of ansible-lint, which is most of the importer's time.
    importer = User(tmp_path, environments.importer(), {"GALAXY_IMPORTER_RUN_ANSIBLE_LINT": "false"})
    code, text = importer.run("python", "-m", "galaxy_importer.main", built)
    assert code == 0 and "completed successfully" in text, text
    assert [line for line in text.splitlines() if line.startswith(("WARNING", "ERROR"))] == []


def test_sanity_passes(user):
    code, text = sanity(user.collection)
    assert code == 0 and "not found" not in text, text
