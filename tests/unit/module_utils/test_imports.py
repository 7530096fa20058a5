"""What a compute node compiles on each call, and what Ansible must still ship for the other hosts."""

import base64
import io
import json
import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
DEFERRED = {
    "host_survey": ["_apt", "_dnf", "_firewalld", "_access/state", "_access/gate", "_gpus/inventory", "_gpus/nvidia"],
    "host_apply": ["_servers", "_slurm", "_database", "_grammar", "_backup/owed"],
}


@pytest.mark.parametrize("module", DEFERRED)
def test_what_only_some_hosts_need_is_not_loaded(module):
    code = f"import json, sys, plugins.modules.{module}; print(json.dumps(list(sys.modules)))"
    loaded = json.loads(subprocess.check_output([sys.executable, "-c", code], cwd=ROOT))
    assert "plugins.module_utils._files" in loaded
    assert not [name for name in DEFERRED[module] if "plugins.module_utils." + name.replace("/", ".") in loaded]


@pytest.mark.parametrize("module", DEFERRED)
def test_but_it_is_shipped(module, tmp_path):
    settings = {
        "COLLECTIONS_PATH": ROOT / "collections",
        "REMOTE_TMP": tmp_path,
        "KEEP_REMOTE_FILES": 1,
        "PIPELINING": 0,
    }
    # With no arguments the module does nothing.
    subprocess.run(
        [sys.executable, "-m", "ansible", "adhoc", "localhost", "--module-name", "hpcops.slurm." + module],
        env=os.environ | {"ANSIBLE_" + name: str(value) for name, value in settings.items()},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=False,
    )
    (payload,) = tmp_path.glob("*/AnsiballZ_*.py")
    zipped = base64.b64decode(max(re.findall(r"[A-Za-z0-9+/=]+", payload.read_text()), key=len))
    shipped = {name.partition("/plugins/module_utils/")[2] for name in zipfile.ZipFile(io.BytesIO(zipped)).namelist()}
    assert {name + ".py" for name in DEFERRED[module]} <= shipped
