"""SIGKILL for the command or one service, at seeded moments. DAYBOOK_KILLS sets how many."""
import os
import random
import signal
import subprocess
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

import pytest

from support.faults import (LATER, blocks, committed, copy_folders, make_cluster, named_groups,
                            run_earlier)
from support.program import DAYBOOK, daybook, git

VICTIMS = ["daybook-aggregate", "daybook-privacy-gate", "daybook-publish", "daybook",
           "daybook-ingest"]
SCENES = ["live backfill", "dump onto history", "push onto history"]
KILLS = int(os.environ.get("DAYBOOK_KILLS", "5"))


def process_named(run, name):
    """The id of the command, or of that child of it, while it lives."""
    with suppress(OSError):
        children = Path(f"/proc/{run.pid}/task/{run.pid}/children").read_text().split()
        for process in [run.pid, *map(int, children)]:
            with suppress(OSError):
                if Path(f"/proc/{process}/exe").readlink().name == name:
                    return process
    return None


def cpu_seconds(process):
    """None once it has gone. The id is that of the process's CPU clock."""
    with suppress(OSError):
        return time.clock_gettime(~process << 3 | 2)
    return None


class Scene:
    """Moments are counted in a service's CPU time, which does not depend on the machine's load."""

    def __init__(self, root, name):
        self.cluster = cluster = make_cluster(root, live=name.startswith("live"))
        self.before, self.repository = root / "before", cluster.repo
        if name.startswith("push"):
            git(root, "init", "--bare", "--initial-branch=main", cluster.repo)
            cluster.repo = f"file://{cluster.repo}"
        self.trees = []
        if name.endswith("history"):
            run_earlier(cluster)
            self.trees.append(committed(self.repository))
        copy_folders(root, self.before)

        self.work = {}
        with self.start() as run:
            while run.poll() is None:
                for victim in VICTIMS:
                    if (process := process_named(run, victim)) and (used := cpu_seconds(process)):
                        self.work[victim] = used
                time.sleep(0.002)
        assert run.returncode == 0 and named_groups(self.repository)
        self.trees.append(committed(self.repository))
        self.blocks = blocks(cluster)

    def start(self):
        copy_folders(self.before, self.cluster.root)
        # A killed command cannot remove its folder of sockets.
        return subprocess.Popen(
            [DAYBOOK, *self.cluster.arguments(), *LATER], stdin=subprocess.DEVNULL, text=True,
            stdout=subprocess.DEVNULL, stderr=subprocess.PIPE,
            env={**os.environ, "TMPDIR": str(self.cluster.root)})

    def kill(self, victim, clock, share):
        """Kills `victim` when the service `clock` has done that share of its work."""
        with self.start() as run:
            while run.poll() is None:
                process = process_named(run, clock)
                if process and (cpu_seconds(process) or 0) >= share * self.work[clock]:
                    if target := process_named(run, victim):
                        with suppress(ProcessLookupError):
                            os.kill(target, signal.SIGKILL)
                    break
                time.sleep(0.001)
            errors = run.communicate(timeout=120)[1]
        return run.returncode, errors


@pytest.fixture(scope="module")
def scenes(tmp_path_factory):
    return cache(lambda name: Scene(tmp_path_factory.mktemp("kill"), name))


@pytest.mark.parametrize("seed", range(KILLS))
def test_next_run_publishes_what_an_undisturbed_one_does(scenes, seed, record_property):
    rng = random.Random(seed)
    scene, victim = scenes(SCENES[seed % len(SCENES)]), VICTIMS[seed % len(VICTIMS)]
    # The command mostly waits, so its moments are those of the service that it waits for.
    clock = rng.choice(VICTIMS[:3]) if victim == "daybook" else victim
    code, errors = scene.kill(victim, clock, rng.uniform(0.05, 1))
    record_property("interrupted", code != 0)
    assert code in (0, -signal.SIGKILL) or (code == 1 and "error: " in errors), errors

    cluster = scene.cluster
    cluster.run(*LATER)
    assert committed(scene.repository) == scene.trees[-1]
    assert blocks(cluster) == scene.blocks
    for commit in git(scene.repository, "rev-list", "main").split():
        assert committed(scene.repository, commit) in scene.trees
    if cluster.repo == scene.repository:
        assert git(cluster.repo, "status", "--porcelain") == ""
        daybook("verify", cluster.repo, "--gate-key", cluster.state / "gate-key.pem")
