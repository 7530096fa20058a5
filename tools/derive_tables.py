"""Derive the checker's tables of keys, flags and plugins from Slurm's sources and man pages.

    python tools/derive_tables.py --git ~/slurm slurm-22-05-11-1 slurm-23-02-8-1 ...
    python tools/derive_tables.py ~/slurm-22.05.11 ~/slurm-23.02.8 ...

Give one source for each release. Only names and types are taken from them.
"""

import argparse
import re
import subprocess
import tarfile
import textwrap
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import groupby, pairwise
from pathlib import Path

OUTPUT = Path(__file__).parents[1] / "plugins/module_utils/_check/tables.py"
WANTED = re.compile(r"META|src/.*\.c|src/plugins/.*/Makefile\.am|doc/man/man5/.*\.5")

# Where each file's top-level keys are declared. Lines such as NodeName are found by following their handlers.
TOP_LEVEL = {
    "slurm.conf": (r"src/common/read_config\.c", "slurm_conf_options"),
    "slurmdbd.conf": (r"src/slurmdbd/read_config\.c", "options"),
    "cgroup.conf": (r"src/\w+/x?cgroup(_read_config)?\.c", "options"),
    "gres.conf": (r"src/\w+/gres\.c", "_gres_conf_options"),
    "topology.conf": (r"src/plugins/topology/(?!hypercube).*\.c", "[a-z]+_options"),
    "acct_gather.conf": (r"src/plugins/acct_gather_.*\.c", "options"),
    "burst_buffer.conf": (r"src/plugins/burst_buffer/common/burst_buffer_common\.c", "bb_options"),
    "helpers.conf": (r"src/plugins/node_features/helpers/.*\.c", "conf_options"),
    "job_container.conf": (r"src/plugins/\w+/tmpfs/read_jcconf\.c", "options"),
    "mpi.conf": (r"src/plugins/mpi/pmix/mpi_pmix\.c", "pmix_options"),
    "oci.conf": (r"src/.*/(oci_config|read_oci_conf)\.c", "options"),
}
# Where the handlers of a file's lines leave it to another function to make their table.
TABLE_MAKERS = {"job_container.conf": "_create_ns_hashtbl"}
# Keys whose words are all compared in one function, so that the man page need not be trusted.
WORD_FUNCTIONS = {
    "AccountingStorageEnforce": "_validate_accounting_storage_enforce",
    "AutoDetect": "_handle_autodetect_flags",
    "DebugFlags": "debug_str2flags",
    "EnforcePartLimits": "parse_part_enforce_type",
    "HealthCheckNodeState": "_health_node_state",
    "PreemptMode": "preempt_mode_num",
    "PrologFlags": "prolog_str2flags",
    "ReconfigFlags": "reconfig_str2flags",
    "SelectTypeParameters": "_?parse_select_type_param",
}
# Keys whose words are compared where the key is read, or anywhere in the tree; the man page adds to them.
WORD_KEYS = {
    "slurm.conf": """AccountingStoreFlags BcastParameters CommunicationParameters DependencyParameters
        FederationParameters JobAcctGatherParams LaunchParameters LogTimeFormat MetricsParameters PreemptParameters
        PriorityFlags PriorityUsageResetPeriod PrivateData SchedulerParameters ScronParameters SlurmctldParameters
        SlurmdParameters TaskPluginParam TopologyParam X11Parameters""",
    "slurmdbd.conf": "Parameters",
    "gres.conf": "Flags",
}

Tree = dict[str, str]
Fact = tuple[str, ...]  # its last item is the name


def read_tree(source: str, repository: str | None) -> Tree:
    if repository is None:
        paths = {path.relative_to(source).as_posix(): path for path in Path(source).rglob("*")}
        texts = {name: path.read_bytes() for name, path in paths.items() if WANTED.fullmatch(name)}
    else:
        command = ["git", "-C", repository, "archive", source, "META", "src", "doc/man/man5"]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as git, tarfile.open(None, "r|", git.stdout) as tar:
            texts = {m.name: f.read() for m in tar if WANTED.fullmatch(m.name) and (f := tar.extractfile(m))}
    tree = {name: text.decode(errors="replace") for name, text in sorted(texts.items())}
    return {name: without_comments(text) if name.endswith(".c") else text for name, text in tree.items()}


def without_comments(code: str) -> str:
    return re.sub(r'("(?:[^"\\\n]|\\.)*")|/\*.*?\*/', lambda match: match[1] or "", code, flags=re.S)


def version_of(tree: Tree) -> str:
    return str(re.findall(r"^\s*Version:\s*(\S+)", tree["META"], re.M)[0])


def function(code: str, name: str) -> str:
    match = re.search(rf"^(?:\w[^\n;(]*[ *])?{name}\([^;{{]*\{{.*?^\}}", code, re.M | re.S)
    return match[0] if match else ""


def options(code: str, table: str) -> list[tuple[str, str, str]]:
    """The key, type and handler of each entry of the option tables with this name."""
    bodies = re.findall(rf"s_p_options_t {table}\[\] = (\{{.*?\}};)", code, re.S)
    return re.findall(r'\{\s*"(\w+)"\s*,\s*S_P_(\w+)\s*(?:,\s*(\w+))?', "".join(bodies))


def keys(tree: Tree) -> Iterator[Fact]:
    for kind, (path_pattern, table) in TOP_LEVEL.items():
        for code in (code for path, code in tree.items() if re.fullmatch(path_pattern, path)):
            for key, c_type, handler in options(code, table):
                maker = function(code, TABLE_MAKERS.get(kind, handler)) if handler else ""
                line_table = re.search(r"s_p_hashtbl_create\((\w+)\)", maker)
                if handler == "_defunct_option":
                    yield kind, "", "defunct", key
                elif re.search(rf'"{key}",\s*\w+\)\)\s*\{{?\s*(xfree\S*\s*)?fatal\("[^"]*has been removed', code):
                    continue
                else:
                    yield kind, "", "line" if line_table else c_type.lower(), key
                for line_key, line_type, _ in options(code, line_table[1]) if line_table else []:
                    yield kind, key, line_type.lower(), line_key


def compared(code: str, variable: str = r"[^,;()]+") -> list[str]:
    return re.findall(rf'str\w*(?:cmp|str)\(\s*{variable},\s*"([A-Za-z0-9][\w-]*[=:]?)"', code)


def documented(page: str, key: str, all_keys: set[str]) -> Iterator[str]:
    """The words that a man page lists under a key. `word=#` takes a number."""
    depth, inside = 0, False
    for previous, line in pairwise(page.splitlines()):
        depth += line.startswith(".RS") - line.startswith(".RE")
        tag = re.match(r"([\w-]+)(=#$|=)?", re.sub(r"\\f.|\\", "", line).strip())
        if previous.startswith(".TP") and line.startswith("\\fB") and tag:
            # Some pages lack a .RE, so a key's name also ends the list before it.
            if depth <= 0 or tag[0] in all_keys:
                depth, inside = 0, tag[1].lower() == key.lower()
            elif inside and depth == 1:
                yield tag[0]


def flags(tree: Tree) -> Iterator[Fact]:
    sources = [code for path, code in tree.items() if path.endswith(".c")]
    all_keys = {key for _, line_kind, _, key in keys(tree) if not line_kind}
    for key, name in WORD_FUNCTIONS.items():
        for word in compared("".join(function(code, name) for code in sources if name[2:] in code)):
            yield key, word
    for kind, names in WORD_KEYS.items():
        reader = "".join(code for path, code in tree.items() if re.fullmatch(TOP_LEVEL[kind][0], path))
        for key in names.split():
            in_code = []
            for target, after in re.findall(rf's_p_get_string\(\s*&([\w>.-]+),\s*"{key}"(.*?)s_p_get_', reader, re.S):
                field = target.rpartition("->")[2]
                if field == target:
                    in_code += compared(after, r"(?:te?mp_str|tok)")
                else:
                    in_code += [
                        word for code in sources if field in code for word in compared(code, rf"[\w>.-]*\b{field}")
                    ]
            in_page = list(documented(tree[f"doc/man/man5/{kind}.5"], key, all_keys))
            yield from ((key, word) for word in merged(in_code, in_page))


def merged(in_code: list[str], in_page: list[str]) -> Iterator[str]:
    """Spell each word as the man page does, and end it with = only if the code insists on a value."""
    spellings = {word.rstrip("=:#").lower(): word.rstrip("=:#") for word in in_code + in_page}
    code, page = {word.lower() for word in in_code}, {word.lower() for word in in_page}
    for word, spelling in spellings.items():
        needs_value = word + "=" in code and word not in code
        yield spelling + ("" if not needs_value else "=#" if word + "=#" in page else "=")


def plugins(tree: Tree) -> Iterator[Fact]:
    for path, text in tree.items():
        if match := re.fullmatch(r"src/plugins/(\w+)/.+/Makefile\.am", path):
            for name in re.findall(rf"=\s*{match[1]}_(\w+)\.la\b", text):
                yield match[1], name


def rows(seen: dict[str, set[Fact]]) -> Iterator[str]:
    """One row for the names that share their other columns and an unbroken run of releases."""
    spelling = {(fact[0], fact[-1].lower()): fact[-1] for facts in seen.values() for fact in sorted(facts)}
    spelled = {r: {(*f[:-1], spelling[f[0], f[-1].lower()]) for f in facts} for r, facts in seen.items()}
    groups = defaultdict(list)
    for fact in set().union(*spelled.values()):
        presence = {release: fact in facts for release, facts in spelled.items()}
        for present, run in groupby(presence, presence.get):
            if present:
                releases = list(run)
                groups[(*fact[:-1], releases[0], releases[-1])].append(fact[-1])
    for columns, names in sorted(groups.items()):
        start = "    (" + "".join(f'"{column}", ' for column in columns)
        text = " ".join(sorted(names, key=str.lower))
        if len(start + text) <= 116:
            yield f'{start}"{text}"),'
        else:
            wrapped = textwrap.fill(
                text, 115, initial_indent=" " * 8, subsequent_indent=" " * 8, break_on_hyphens=False
            )
            yield f'{start}"""\n{wrapped}"""),'


def render(trees: Iterator[Tree]) -> str:
    tables = {
        "KEYS": (keys, "file, kind of line, type"),
        "FLAGS": (flags, "key"),
        "PLUGINS": (plugins, "family"),
    }
    facts = {version_of(tree): {name: set(find(tree)) for name, (find, _) in tables.items()} for tree in trees}
    versions = sorted(facts)
    lines = ['"""Generated by tools/derive_tables.py from the versions in SOURCES. Do not edit."""', "", "# fmt: off"]
    lines += ["SOURCES = (", textwrap.indent(textwrap.fill(" ".join(f'"{v}",' for v in versions), 110), "    "), ")"]
    for name, (_, columns) in tables.items():
        lines += ["", f"# {columns}, first release, last release, names", f"{name} = ("]
        lines += [*rows({version[:5]: facts[version][name] for version in versions}), ")"]
    return "\n".join(lines) + "\n"


def main(description: str | None, output: Path, make_text: Callable[[Iterator[Tree]], str]) -> None:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sources", nargs="+", help="source folders, or tags with --git")
    parser.add_argument("--git", metavar="CLONE", help="a clone of Slurm's repository")
    parser.add_argument("--output", type=Path, default=output)
    args = parser.parse_args()
    args.output.write_text(make_text(read_tree(source, args.git) for source in args.sources))


if __name__ == "__main__":
    main(__doc__, OUTPUT, render)
