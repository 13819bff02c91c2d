"""Studies of what a real sacct prints, asked for by `workload` or saved with every column."""
import json
from collections import Counter
from datetime import timedelta

import pytest

from labs.slurm_lab import each_slurm, midnight, today  # noqa: F401
from support.program import daybook
from support.workload import study

# Longer than the 64 bytes to which Slurm cuts it by default.
SCATTERED = ",".join(map(str, [0, *range(1, 120, 2)]))


@pytest.fixture(scope="module")
def lab(each_slurm):  # noqa: F811
    busy = each_slurm.submit("--cpus-per-task=4", "--mem=1G", "--job-name=fit|v2", "--comment=a|b",
                             command="timeout 4 sha1sum /dev/zero | cat\ntrue")
    each_slurm.await_state(each_slurm.submit("--gres=gpu:h100:1", user="carol"), "RUNNING")
    array = each_slurm.submit(f"--array={SCATTERED}", "--gres=gpu:h100:8", user="bob")
    each_slurm.await_state(array, "PENDING")
    each_slurm.run("scancel", array)
    each_slurm.await_state(array, "CANCELLED")
    each_slurm.await_state(busy, "COMPLETED")
    each_slurm.await_output("COMPLETED", "sacct", "-nP", "-j", f"{busy}.batch", "-o", "State")
    return each_slurm


def asked(lab, *flags):
    since = today() - timedelta(days=9)
    return json.loads(daybook("workload", "--since", since, "--json", *flags, env=lab.env).stdout)


def test_study_without_a_file_has_each_task_and_the_cpu_time_of_steps(lab):
    found = asked(lab, "--cluster", "lab", "--size", "cpus", "--bins", 4)
    listed = lab.run("sacct", "-anPX", "--starttime=now-9days", "-o", "State")
    rows = Counter(row.split()[0] for row in listed.splitlines())
    # One row stands for the 61 tasks. In a span of time, 24.11 does not list it at all.
    assert rows["CANCELLED"] == 1 or lab.release == "24.11"
    rows["CANCELLED"] *= 61
    assert found["outcomes"] == +rows
    assert found["log"]["timezone"] == "America/Chicago"
    row = lab.run("sacct", "-nP", "--user=alice", "-o", "TotalCPU,ElapsedRaw").split()[0]
    used, elapsed = row.split("|")
    # sacct prints 00:03.998, but 00:00:04 when the milliseconds are zero.
    whole_seconds = int(used.split(":")[-1].split(".")[0])
    assert found["bins"][0]["cpu_efficiency"] == pytest.approx(
        whole_seconds / 4 / int(elapsed), abs=1e-4)
    assert asked(lab, "--account", "physics")["people"] >= 1


def test_dump_of_every_column_survives_bars_and_line_breaks_in_free_text(lab):
    dump = lab.run("sacct", "--user=alice", "--parsable2", "--format=ALL")
    assert "fit|v2" in dump and "cat\ntrue" in dump
    found = study("-", input=dump)
    assert (found["jobs"], found["people"], found["outcomes"]) == (1, 1, {"COMPLETED": 1})


def test_run_that_crosses_from_one_week_into_the_next_has_all_its_steps(lab):
    since = today() - timedelta(days=40)
    start, end = midnight(since + timedelta(days=6)), midnight(since + timedelta(days=8))
    lab.load(f"77|carol|physics|general|normal|COMPLETED|{start}|{start}|{end}|{end - start}|"
             "cpu=1,mem=1G,node=1|1|1|0:0\n")
    for step, begun in enumerate((start, end - 3600)):
        lab.sql("insert into lab_step_table (job_db_inx, id_step, step_name, nodelist, nodes_alloc,"
                " task_cnt, state, time_start, time_end, user_sec, tres_alloc, tres_usage_in_tot)"
                f" select job_db_inx, {step}, 'x', 'gpu01', 1, 1, 3, {begun}, {begun + 3600}, 3600,"
                f" '1=1', '2={(512 >> step) << 20}' from lab_job_table where id_job = 77")
    found = json.loads(daybook("workload", "--since", since, "--until", since + timedelta(days=14),
                               "--json", env=lab.env).stdout)
    assert (found["jobs"], found["memory_efficiency"]) == (1, 0.5)
    assert found["cpu_efficiency"] == pytest.approx(7200 / (end - start), abs=1e-4)
