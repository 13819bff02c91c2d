"""Full disks, read-only folders, damaged state and a clock set back: a clear error, and no loss."""
import os
import shlex
import subprocess

import pytest

from support.faults import LATER, blocks, committed, copy_folders, make_cluster, run_earlier
from support.program import DAYBOOK, git

OWN_MOUNTS = ["unshare", "--mount", "--map-root-user"]
STATE_FILES = ["aggregate/aggregate.db", "gate/ledger.db"]
# KiB left on the disk. DAYBOOK_DISK_STEP tries every multiple of itself.
STEP = int(os.environ.get("DAYBOOK_DISK_STEP", "0"))
ROOM = range(0, 900, STEP) if STEP else [0, 200]


class Night:
    """A cluster with published history, and what its next run should give."""

    def __init__(self, root):
        self.cluster = make_cluster(root)
        run_earlier(self.cluster)
        copy_folders(root, root / "before")
        self.head = git(self.cluster.repo, "rev-parse", "main")
        self.cluster.run(*LATER)
        self.tree, self.blocks = committed(self.cluster.repo), blocks(self.cluster)

    def reset(self):
        copy_folders(self.cluster.root / "before", self.cluster.root)

    def run_between(self, before, after="true"):
        """Runs with mounts of its own, between two shell commands."""
        if subprocess.run([*OWN_MOUNTS, "mount", "-t", "tmpfs", "none", self.cluster.root],
                          capture_output=True, check=False).returncode != 0:
            pytest.skip("this machine allows no mount namespace")
        run = shlex.join(map(str, [DAYBOOK, *self.cluster.arguments(), *LATER]))
        script = f"{before} || exit 99\n{run}\ncode=$?\n{after} || exit 99\nexit $code"
        return subprocess.run([*OWN_MOUNTS, "sh", "-c", script], cwd=self.cluster.root, text=True,
                              capture_output=True, timeout=300, check=False)

    def assert_refused(self, result, *words):
        assert result.returncode == 1, result.stderr
        assert all(word in result.stderr.partition("error: ")[2] for word in words), result.stderr
        assert git(self.cluster.repo, "rev-parse", "main") == self.head

    def assert_made_good(self):
        self.cluster.run(*LATER)
        assert committed(self.cluster.repo) == self.tree
        assert blocks(self.cluster) == self.blocks
        assert git(self.cluster.repo, "status", "--porcelain") == ""


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    return Night(tmp_path_factory.mktemp("night"))


@pytest.fixture
def night(prepared):
    prepared.reset()
    return prepared


@pytest.mark.parametrize("folder, room", [
    *(("state", room) for room in ROOM), *(("repo", room // 4) for room in ROOM[:len(ROOM) // 2])])
def test_full_disk_fails_the_run_and_the_next_makes_it_good(night, folder, room):
    result = night.run_between(
        f"mount -t tmpfs -o size=16m none {folder} && cp -a before/{folder}/. {folder} && "
        f"mount -o remount,size=$(($(df -k --output=used {folder} | tail -1) + {room}))k {folder}",
        f"cp -a {folder} after && umount {folder} && rm -r {folder} && mv after {folder}")
    if result.returncode != 0 or room == 0:
        assert result.returncode == 1, result.stderr
        assert "full" in result.stderr or "space" in result.stderr, result.stderr
    night.assert_made_good()


@pytest.mark.parametrize("folder",
                         ["state", "state/aggregate", "state/gate", "state/outbox", "repo"])
def test_read_only_folder_is_named(night, folder):
    result = night.run_between(
        f"mount --bind {folder} {folder} && mount -o remount,bind,ro {folder}")
    night.assert_refused(result, folder)
    night.assert_made_good()


@pytest.mark.parametrize("file", STATE_FILES)
@pytest.mark.parametrize("damage", [
    lambda data: b"not a database" + data[14:],
    lambda data: data[:len(data) // 2],
    lambda data: data[:16384] + b"\xa5" * (len(data) - 16384),
], ids=["header", "cut-short", "overwritten"])
def test_damaged_state_is_named_and_left_as_it_is(night, file, damage):
    path = night.cluster.state / file
    damaged = damage(path.read_bytes())
    path.write_bytes(damaged)
    night.assert_refused(night.cluster.run(*LATER, expect=1), file, "damaged", "adopt")
    assert path.read_bytes() == damaged


def test_lost_days_do_not_shorten_the_published_history(night):
    (night.cluster.state / STATE_FILES[0]).write_bytes(b"")
    night.assert_made_good()


def test_lost_ledger_is_refused_with_the_way_out(night):
    (night.cluster.state / STATE_FILES[1]).write_bytes(b"")
    night.assert_refused(night.cluster.run(*LATER, expect=1), "adopt")


def test_clock_set_back_is_refused_until_it_is_right(night):
    night.assert_refused(night.cluster.run(now="2025-05-25T02:00:00", expect=1), "clock")
    night.assert_made_good()
