import sys
from pathlib import Path

import pytest

from lab.publish.collection import User, tarball


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    return tarball(tmp_path_factory.mktemp("build"))


@pytest.fixture(scope="session")
def user(built, tmp_path_factory):
    someone = User(tmp_path_factory.mktemp("home"), Path(sys.executable).parent)
    someone.install(built)
    return someone
