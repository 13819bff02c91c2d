"""Dumps as people have them, through the whole of `daybook run`."""
import csv
import gzip
import io
import re
import resource
from collections import Counter
from datetime import datetime, timedelta

import pytest

from support.cluster import Cluster, published_text
from support.program import memory_cap

HEADER = ("JobIDRaw|User|Account|Partition|QOS|State|Submit|Start|End|ElapsedRaw|AllocTRES|NNodes|"
          "NCPUS|ExitCode\n")
CLEAN = HEADER + "".join(
    f"{job}|{user}|kelp|gpu|normal|COMPLETED|2025-06-13T08:00:0{job}|2025-06-13T13:00:00|"
    f"2025-06-14T01:00:30|43230|cpu=8,gres/gpu:a100={job},gres/gpu={job},node=1|1|8|0:0\n"
    for job, user in enumerate(["ana", "bo", "zoë"], 1))
DATES = ["--since=2025-06-13", "--until=2025-06-15"]
XDMOD_COLUMNS = ("JobID,JobIDRaw,Cluster,Partition,QOS,Account,Group,GID,User,UID,Submit,Eligible,"
                 "Start,End,Elapsed,ExitCode,State,NNodes,NCPUS,ReqCPUS,ReqMem,ReqTRES,AllocTRES,"
                 "Timelimit,NodeList,JobName")


def from_a_spreadsheet(text):
    def american(found):
        return datetime.fromisoformat(found[0]).strftime("%-m/%-d/%Y %-I:%M:%S %p")

    saved = io.StringIO()
    lines = re.sub(r"[\d-]{10}T[\d:]{8}", american, text).splitlines()
    rows = [line.split("|")[::-1] for line in lines]
    csv.writer(saved).writerows([["Jobs of June"] + [""] * 13, [""] * 14, *rows])
    return saved.getvalue()


def figures(cluster):
    return {file.name: file.read_text() for file in cluster.repo.glob("data/[dr]*/*.json")}


@pytest.fixture(scope="module")
def clean_figures(tmp_path_factory):
    cluster = Cluster(tmp_path_factory.mktemp("clean"))
    cluster.run(*DATES, sacct=CLEAN)
    assert cluster.periods()["2025-06"]["gpu_hours"]["allocated"] == 72.05
    return figures(cluster)


@pytest.mark.parametrize("content", [
    gzip.compress(CLEAN.encode()) * 2,
    CLEAN.replace("|", "\t").replace("\n", "\r\n").encode("utf-16"),
    from_a_spreadsheet(CLEAN).encode("utf-8-sig"),
    CLEAN.lower().replace("\n", "|\n").encode(),
], ids=["joined-gzip", "utf-16-tabs", "spreadsheet", "trailing-bar"])
def test_same_figures_as_the_clean_file_from_standard_input(cluster, clean_figures, content):
    (cluster.root / "input").write_bytes(content)
    with open(cluster.root / "input", "rb") as stream:
        cluster.run(*DATES, "--from-dump", "-", stdin=stream)
    assert figures(cluster) == clean_figures


def test_figures_without_their_column_are_null(cluster):
    cluster.run(sacct="JobID|User|Account|State|Submit|Start|End|AllocGRES\n"
                      "1|ana|kelp|COMPLETED|1749801600|1749801600|1749805200|gpu:2\n")
    day = cluster.periods()["2025-06-13"]
    assert (day["gpu_hours"]["allocated"], day["cpu_hours_allocated"]) == (2, None)
    assert day["gpu_hours_by_partition"] == {}


@pytest.mark.parametrize("text, says", [
    ("JobID|User|State\n", ["Account, Submit, Start, End, AllocTRES", "--format="]),
    ("JobID           JobName  Partition    Account  AllocCPUS      State ExitCode \n"
     "------------ ---------- ---------- ---------- ---------- ---------- -------- \n"
     "1                 train        gpu       kelp          8  COMPLETED      0:0 \n",
     ["--parsable2"]),
    (from_a_spreadsheet(CLEAN.replace("06-1", "06-0")), ["sacct.txt:4", "day or the month"]),
    (CLEAN.replace("2025-06-14", "9999-06-14"), ["sacct.txt:2", "1990 to 2099"]),
], ids=["missing-columns", "fixed-width", "ambiguous-date", "far-date"])
def test_unusable_dump_names_its_cause(cluster, text, says):
    errors = cluster.run(sacct=text, expect=1).stderr
    assert all(words in errors for words in says), errors
    assert not cluster.periods()


def test_endless_line_is_refused_at_once(cluster):
    def cap():
        resource.setrlimit(resource.RLIMIT_CPU, (10, 10))

    (cluster.root / "bomb.gz").write_bytes(gzip.compress(b"x" * (8 << 20)) * 2000)
    result = cluster.run("--from-dump", cluster.root / "bomb.gz", expect=1, preexec_fn=cap)
    assert "longer than the limit of 1 MiB" in result.stderr


# Under some of these caps a service starts, but has no room for the stack of another thread.
@pytest.mark.parametrize("mib", range(48, 96, 8))
def test_run_under_a_memory_cap_publishes_or_names_the_cap(cluster, mib):
    cap = memory_cap(mib)
    result = cluster.run(*DATES, sacct=CLEAN, expect=None, preexec_fn=cap)
    if result.returncode == 0:
        assert cluster.periods()["2025-06"]["jobs"]["total"] == 3
    else:
        assert result.returncode == 1
        assert f"limit of {mib} MiB (ulimit -d)" in result.stderr
        assert "does not answer" not in result.stderr


def independent_sums(rows):
    """CPU- and GPU-hours by day, from rows of (start, end, elapsed seconds, CPUs, GPUs)."""
    cpu, gpu = Counter(), Counter()
    for start, end, elapsed, cpus, gpus in rows:
        start = datetime.fromisoformat(start)
        ran_until = start + timedelta(seconds=elapsed)
        end = ran_until if end == "Unknown" else datetime.fromisoformat(end)
        share = min(1, elapsed / max(1, (end - start).total_seconds()))
        while start < end:
            stop = min(end, start.replace(hour=0, minute=0, second=0) + timedelta(days=1))
            hours = (stop - start).total_seconds() / 3600
            cpu[str(start.date())] += cpus * hours * share
            gpu[str(start.date())] += gpus * hours
            start = stop
    return cpu, gpu


def assert_sums(cluster, rows):
    cpu, gpu = independent_sums(rows)
    periods = cluster.periods()
    days = [name for name in periods if len(name) == 10]
    jobs = Counter(row[0][:10] for row in rows)
    assert 2 * sum(jobs[day] for day in days) >= len(rows)
    for day in days:
        assert periods[day]["jobs"]["total"] == jobs[day], day
        assert periods[day]["cpu_hours_allocated"] == pytest.approx(cpu[day], abs=0.02), day
        assert periods[day]["gpu_hours"]["allocated"] == pytest.approx(gpu[day], abs=0.0051), day


def seconds(duration):
    days, _, clock = duration.rpartition("-")
    hours, minutes, rest = map(int, clock.split(":"))
    return ((int(days or 0) * 24 + hours) * 60 + minutes) * 60 + rest


@pytest.mark.parametrize("name, columns", [("xdmod_pozidriv", XDMOD_COLUMNS), ("slurm2sql", None)],
                         ids=["xdmod", "slurm2sql"])
def test_public_sacct_dump_equals_an_independent_sum(cluster, shared_data, name, columns):
    path = shared_data / f"{name}.sacct.gz"
    cluster.run("--from-dump", path, *(["--columns", columns] if columns else []))
    with gzip.open(path, "rt") as text:
        rows = [row for row in csv.DictReader(text, columns and columns.split(","), delimiter="|")
                if "." not in row["JobID"]]
    assert_sums(cluster, [(row["Start"], row["End"], seconds(row["Elapsed"]), int(row["NCPUS"]), 0)
                          for row in rows])
    published = set(re.findall(r'"([^"]*)"', published_text(cluster.repo)))
    assert not published & {row[key] for row in rows for key in ("User", "Account", "JobID")}


def test_public_gpu_log_equals_an_independent_sum(cluster, shared_data):
    """The log has no users, so each account stands for one person; its requests stand for what
    was allocated."""
    with gzip.open(shared_data / "graham_pending.csv.gz", "rt") as text:
        rows = list(csv.DictReader(text))
    names = {"JobID": "job_unique_id", "User": "account_id", "Account": "account_id",
             "State": "state", "Submit": "submit_time", "Start": "start_time", "End": "end_time",
             "Elapsed": "elapsed_time", "AllocTRES": "req_tres", "NCPUS": "req_cpus"}
    lines = [names, *([row[column] for column in names.values()] for row in rows)]
    cluster.run(sacct="".join("|".join(line) + "\n" for line in lines))
    assert_sums(cluster, [
        (row["start_time"], row["end_time"], int(row["elapsed_time"]), int(row["req_cpus"]),
         sum(map(int, re.findall(r"gres/gpu=(\d+)", row["req_tres"])))) for row in rows])
