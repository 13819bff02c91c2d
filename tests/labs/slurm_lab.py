"""A real Slurm, by the script `slurm-lab`, which describes its nodes, users and input.

    from labs.slurm_lab import slurm  # noqa: F401

    def test_something(slurm, cluster):
        slurm.load(rows)
        slurm.connect(cluster)
        cluster.run()

The tests of one module share a lab, so each keeps to days and job ids of its own.
"""
import contextlib
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

SCRIPT = Path(__file__).with_name("slurm-lab")
ZONE = "America/Chicago"
GPUS = {"a100": 8, "h100": 8}


class SlurmLab:
    def __init__(self, folder):
        self.folder = folder

    def script(self, verb, *arguments):
        result = subprocess.run([SCRIPT, verb, self.folder, *arguments], capture_output=True,
                                text=True, env={**os.environ, "TZ": ZONE}, timeout=600, check=False)
        assert result.returncode == 0, result.stderr

    def run(self, tool, *arguments, user=""):
        """The output of a Slurm command, run as root or as `user`."""
        result = subprocess.run(
            [self.folder / "bin" / tool, *map(str, arguments)], capture_output=True, text=True,
            env={**os.environ, "TZ": ZONE, "SLURM_LAB_USER": user}, cwd="/", timeout=300,
            check=False)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def load(self, jobs, events=""):
        """Adds history: `jobs` as sacct's 14 usual columns, in the lab's zone."""
        files = [self.folder / "run/jobs.psv", self.folder / "run/events.psv"]
        for file, text in zip(files, (jobs, events)):
            file.write_text(text)
        self.script("load", *files)

    def sql(self, statement):
        """For what `load` cannot store. Jobs are in lab_job_table."""
        return self.run("inside", "mariadb", "--no-defaults", f"--socket={self.folder}/db/sock",
                        "-uroot", "--batch", "--skip-column-names", "acct", "-e", statement)

    def connect(self, cluster):
        """Points a support.cluster.Cluster at the lab. SLURM_LAB_USER in a run's environment
        makes it ask as that user."""
        programs = {f"{tool}_bin": str(self.folder / "bin" / tool)
                    for tool in ("sacct", "sreport", "sinfo")}
        cluster.configure(timezone=ZONE, sources={"slurm": programs})
        cluster.configure("cluster", capacity_timeline=[{"effective": "2000-01-01", "gpus": GPUS}])

    def usage(self, since, until):
        """sreport's GPU-seconds: allocated, down (planned or not) and reported."""
        row = self.run("sreport", "-nP", "-t", "Seconds", "-T", "gres/gpu", "cluster",
                       "utilization", f"start={since}", f"end={until}",
                       "format=Allocated,Down,PlannedDown,Reported")
        allocated, down, planned_down, reported = map(int, row.split("|"))
        return allocated, down + planned_down, reported

    def submit(self, *options, user="alice", command="sleep 600"):
        """Starts a real job, and gives its id."""
        return int(self.run("sbatch", "--parsable", "--output=/dev/null", *options,
                            f"--wrap={command}", user=user))

    def await_state(self, job, state):
        """Waits until accounting has the job's newest row in that state."""
        self.await_output(state, "sacct", "-nPX", "-j", job, "-o", "State")

    def await_output(self, text, *command):
        limit = time.monotonic() + 180
        while text not in self.run(*command):
            assert time.monotonic() < limit, f"{command} never printed {text}"
            time.sleep(0.3)

    @contextlib.contextmanager
    def stopped(self, *daemons):
        self.script("down", *daemons)
        try:
            yield
        finally:
            self.script("up")

    @contextlib.contextmanager
    def edited(self, daemon, edit):
        """Runs slurmdbd or slurmctld, meanwhile, with `edit` applied to its configuration."""
        file = self.folder / "etc" / ("slurm.conf" if daemon == "slurmctld" else "slurmdbd.conf")
        before = file.read_text()
        try:
            with self.stopped(daemon):
                file.write_text(edit(before))
            yield
        finally:
            with self.stopped(daemon):
                file.write_text(before)


def obstacle():
    if os.geteuid() != 0:
        return "the Slurm lab needs root"
    for program in ("slurmdbd", "slurmctld", "slurmd", "munged", "mariadbd", "sacct", "gawk", "ip"):
        if not shutil.which(program, path="/usr/sbin:/usr/bin:/sbin:/bin"):
            return f"the Slurm lab needs {program}: scripts/install-packages labs"
    if subprocess.run(["unshare", "--net", "--mount", "--uts", "true"], check=False).returncode:
        return "the Slurm lab needs the right to make namespaces"
    return None


@pytest.fixture(scope="module")
def slurm():
    if reason := obstacle():
        pytest.skip(reason)
    # Not pytest's folder: sockets need a short path, and the lab's users must be able to reach it.
    with tempfile.TemporaryDirectory(prefix="slurm-", dir="/tmp") as folder:
        os.chmod(folder, 0o755)
        lab = SlurmLab(Path(folder))
        lab.script("up")
        try:
            yield lab
        finally:
            lab.script("down")
