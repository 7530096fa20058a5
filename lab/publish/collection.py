"""The two ways in which the collection reaches a user."""

import os
import shutil
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from ..shell import CHECKOUT, output, tool


def tarball(folder: Path) -> Path:
    output(tool("ansible-galaxy"), "collection", "build", "--output-path", str(folder), str(CHECKOUT))
    return next(folder.glob("hpcops-slurm-*.tar.gz"))


def git_url(folder: Path) -> str:
    """A repository of the checkout as it stands, since ansible-galaxy would miss what is not committed."""
    listed = output("git", "-C", str(CHECKOUT), "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    for name in (name for name in listed.split("\0") if name and os.path.lexists(CHECKOUT / name)):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(CHECKOUT / name, folder / name, follow_symlinks=False)
    git = ["git", "-C", str(folder), "-c", "user.name=lab", "-c", "user.email=lab@example.org"]
    for step in (["init"], ["add", "--all"], ["commit", "--no-gpg-sign", "--message", "The checkout"]):
        output(*git, *step)
    return f"git+file://{folder}"


@dataclass(frozen=True)
class User:
    """Someone with an empty home folder, the programs of one Python environment, and no checkout."""

    home: Path
    programs: Path
    variables: dict[str, str] = field(default_factory=dict)

    @property
    def collection(self) -> Path:
        return self.home / ".ansible" / "collections" / "ansible_collections" / "hpcops" / "slurm"

    def run(self, program: str, *arguments: str | Path, folder: Path | None = None) -> tuple[int, str]:
        variables = {"HOME": str(self.home), "PATH": os.environ["PATH"], "LC_ALL": "C.UTF-8"} | self.variables
        done = subprocess.run(
            [self.programs / program, *arguments],
            cwd=folder or self.home,
            env=variables | {"PATH": f"{self.programs}:{variables['PATH']}"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=900,
        )
        return done.returncode, done.stdout

    def install(self, source: str | Path) -> None:
        code, text = self.run("ansible-galaxy", "collection", "install", source)
        if code != 0:
            raise SystemExit(f"{source} could not be installed:\n{text}")
