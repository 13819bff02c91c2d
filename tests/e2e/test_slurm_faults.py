"""Live runs against stand-ins for Slurm's programs, for faults that a real one will not produce."""
import json
import re
from itertools import accumulate
from pathlib import Path

import pytest

from support.cluster import jobs
from support.program import daybook

ROWS = jobs("2025-07-18 kelp ana:2 bo:3")
WORKING = {
    "sacct": f"printf '{ROWS}'",
    "sreport": "echo 'oak|gres/gpu|0|0|0|1382400|0|1382400'",
    "sinfo": "echo 'g1|gpu:a100:8|idle|32|1'; echo 'g2|gpu:h100:8|idle|32|1'",
    "sacctmgr": """case "$*" in
        *config) printf 'PrivateData = none\\nSLURM_VERSION = 22.05.8\\n'
                 printf 'PrivateData = none\\nSLURMDBD_VERSION = %s\\n' "${SERVER:-22.05.8}" ;;
        *tres) echo 'gres|gpu|1001' ;;
        esac""",
}


def install(cluster, **changed):
    for name, body in {**WORKING, **changed}.items():
        program = cluster.root / name
        program.write_text(f'#!/bin/sh\necho "$*" >>"$0.calls"\n{body}\n')
        program.chmod(0o755)
    paths = {f"{name}_bin": str(cluster.root / name) for name in WORKING}
    cluster.configure(sources={"slurm": paths})


def allocated(cluster):
    return cluster.periods()["2025-07-18"]["gpu_hours"]["allocated"]


@pytest.mark.parametrize("sacct, says", [
    (f"printf '{ROWS[:-2]}'", "cut off in mid-line"),
    (f"printf '{ROWS}'; kill -KILL $$", "exit code 137"),
    ("echo 'sacct: error: Getting response to message type: DBD_GET_JOBS_COND' >&2", "broke off"),
    ("echo 'sacct: error: Too wide of a date range in query' >&2; exit 95", "MaxQueryTimeRange"),
], ids=["cut-off", "killed", "error-with-exit-0", "every-range-too-wide"])
def test_spoilt_answer_is_not_published(cluster, sacct, says):
    install(cluster, sacct=sacct)
    assert says in cluster.run(expect=1).stderr
    assert not cluster.periods()


def test_sacct_that_hangs_is_ended_and_the_next_run_makes_it_good(cluster):
    install(cluster, sacct=f"printf '{ROWS}'; echo $$ >\"$0.pid\"; exec sleep 600")
    cluster.configure(sources={"slurm": {"timeout_seconds": 2}})
    assert "sacct timed out after 2 s" in cluster.run(expect=1).stderr
    assert not Path("/proc", (cluster.root / "sacct.pid").read_text().strip()).exists()
    install(cluster)
    cluster.configure(sources={"slurm": {"timeout_seconds": 600}})
    cluster.run()
    assert allocated(cluster) == 5


def test_week_of_steps_that_times_out_is_asked_for_by_the_day(cluster):
    hang_once = '[ "$(wc -l <"$0.calls")" = 1 ] && exec sleep 600'
    install(cluster, sacct=f"{hang_once}; printf '{ROWS}'")
    cluster.configure(sources={"slurm": {"timeout_seconds": 5}})
    assert "a day at a time" in cluster.run().stderr
    assert allocated(cluster) == 5


def test_missing_sacct_names_its_setting(cluster):
    install(cluster)
    (cluster.root / "sacct").unlink()
    assert "sources.slurm.sacct_bin" in cluster.run(expect=1).stderr


def test_other_programs_failing_cost_one_warning_each_in_a_whole_backfill(cluster):
    install(cluster, sreport="exit 1", sinfo="echo nonsense", sacctmgr="exit 1")
    errors = cluster.run("--since", "2025-06-25").stderr
    for text in ("sreport failed", "no inventory", "sacctmgr failed"):
        assert errors.count(text) == 1, text
    assert len((cluster.root / "sreport.calls").read_text().splitlines()) == 1
    assert allocated(cluster) == 5
    assert not cluster.periods()["2025-07-18"]["utilization"]["from_sreport"]
    assert not cluster.read("data/inventory.json")["available"]
    asked = (cluster.root / "sacct.calls").read_text().lower()
    assert len(asked.splitlines()) == 4
    assert not re.search("jobname|comment|workdir|submitline|json", asked)


def test_backfill_logs_its_progress_and_keeps_each_days_answer_with_its_day(cluster):
    # Each day has as many hours down as its number in the month.
    sreport = """echo + >>"$0.open"; sleep 0.05; echo - >>"$0.open"
        down=$(date -u -d "@$(echo "$*" | sed 's/.*start=uts\\([0-9]*\\).*/\\1/')" +%-d)
        echo "oak|gres/gpu|0|$((down * 3600))|0|$((1382400 - down * 3600))|0|1382400\""""
    slow_once = '[ "$(wc -l <"$0.calls")" = 1 ] && sleep 5'
    install(cluster, sacct=f"{slow_once}; printf '{ROWS}'", sreport=sreport)
    errors = cluster.run("--since", "2025-06-01").stderr
    assert "reading Slurm at 2025-06-08: 14%\n" in errors
    for day in ("2025-06-02", "2025-06-14", "2025-06-30", "2025-07-01", "2025-07-18"):
        assert cluster.periods()[day]["gpu_hours"]["down"] == int(day[-2:])
    marks = (cluster.root / "sreport.open").read_text().split()
    at_once = list(accumulate(1 if mark == "+" else -1 for mark in marks))
    # One at a time beside a slow sacct, and several once the next has been quick.
    assert max(at_once[:14]) == 1 and max(at_once[14:28]) > 1 and max(at_once) <= 7


def test_sacct_that_fails_does_not_wait_for_sreport(cluster):
    install(cluster, sacct="sleep 1; exit 1", sreport="exec sleep 600")
    assert "sacct failed" in cluster.run(expect=1, timeout=100).stderr


def test_sreport_that_misread_its_dates_is_not_believed(cluster):
    install(cluster, sreport=f"echo 'Invalid time specification (pos=0)' >&2; {WORKING['sreport']}")
    cluster.run()
    assert not cluster.periods()["2025-07-18"]["utilization"]["from_sreport"]


@pytest.mark.parametrize("changed, server, subject, level", [
    ({}, "23.02.7", "Slurm version", "ok"),
    ({}, "23.11.1", "Slurm version", "warning"),
    ({}, "24.05.0", "Slurm version", "fault"),
    ({"sacct": "echo 'Incompatible versions of client and server code' >&2; exit 1"},
     "", "sacct", "fault"),
])
def test_doctor_knows_a_client_that_is_too_old(cluster, changed, server, subject, level):
    install(cluster, **changed)
    result = daybook("doctor", "--config", cluster.config, "--json", env={"SERVER": server},
                     expect=1 if level == "fault" else 0)
    [found] = [each for each in json.loads(result.stdout)["findings"] if each["subject"] == subject]
    assert found["level"] == level
    assert level == "ok" or "cluster's own Slurm programs" in found["remedy"]
