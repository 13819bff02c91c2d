import fcntl
import os

import pytest

pytest.register_assert_rewrite("support")

from support.cluster import Cluster  # noqa: E402
from support.program import ROOT, daybook  # noqa: E402


@pytest.fixture
def cluster(tmp_path):
    return Cluster(tmp_path)


@pytest.fixture(scope="session")
def shared_data():
    """The folder of public job logs, which are not part of the project."""
    folder = ROOT.parent / "shared/data"
    if not folder.is_dir():
        pytest.skip("the public job logs are not at ../shared/data")
    return folder


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The folder that `daybook demo` makes, once for all tests. Copy it before changing it."""
    base = tmp_path_factory.getbasetemp()
    base = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    with open(base / "demo.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (base / "demo.done").exists():
            daybook("demo", base / "demo", "--now", "2026-03-10T02:00:00")
            (base / "demo.done").touch()
    return base / "demo"
