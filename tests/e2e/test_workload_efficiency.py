"""CPU and memory efficiency in a study, its choice of jobs, and its limits."""
import gzip

import pytest

from support.program import ROOT, daybook, memory_cap
from support.workload import assert_survives_swf, study

HEADER = ("JobID|User|Account|Partition|Cluster|State|Submit|Start|End|AllocTRES|ReqMem|TotalCPU|"
          "MaxRSS|NTasks\n")
HOUR = "1748872800|1748872800|1748876400"
STEPS = HEADER + f"""\
1|ana|kelp|cpu|oak|COMPLETED|{HOUR}|cpu=4,mem=8G|8G|01:00:00||
1.batch||kelp||oak|COMPLETED|{HOUR}|cpu=4,mem=8G||00:01.000|1G|1
1.0||kelp||oak|COMPLETED|{HOUR}|cpu=4,mem=8G||59:59.000|524288K|4
2_7|bo|Fern|cpu|oak|COMPLETED|{HOUR}|cpu=12,mem=8G|8G|09:00:00||
2_7.batch||fern||oak|COMPLETED|{HOUR}|cpu=12,mem=8G||09:00:00|4G|1
3|cy|fern|cpu|elm|COMPLETED|{HOUR}|cpu=100,mem=8G|8G|00:00:00||
4|cy|moss|cpu|oak|RUNNING|1748872800|1748872800|Unknown|cpu=100,mem=8G|8G|10:00.000||
"""


def efficiency(found):
    return [found[key] for key in ("cpu_efficiency", "jobs_with_cpu_time", "memory_efficiency",
                                   "jobs_with_memory_use")]


def test_job_without_steps_is_not_taken_for_an_idle_one(tmp_path):
    assert efficiency(study("-", input=STEPS)) == [10 / 16, 2, 6 / 16, 2]
    assert efficiency(study("-", "--cluster", "elm", input=STEPS)) == [None, 0, None, 0]
    (tmp_path / "log").write_text(STEPS)
    assert "62.5%" in daybook("workload", tmp_path / "log", "--html", tmp_path / "page").stdout
    assert "Efficiency, by size" in (tmp_path / "page").read_text()
    assert_survives_swf(tmp_path / "log", tmp_path)


def test_requeued_job_is_measured_over_both_runs():
    later = "1748876400|1748876400|1748880000"
    text = HEADER + (f"1|ana|kelp|cpu|oak|REQUEUED|{HOUR}|cpu=4|8G|01:00:00||\n"
                     f"1|ana|kelp|cpu|oak|COMPLETED|{later}|cpu=4|8G|03:00:00||\n")
    assert efficiency(study("-", input=text))[:2] == [0.5, 1]


def test_account_and_cluster_choose_jobs_in_any_letter_case():
    found = study("-", "--account", "FERN,moss", "--cluster", "oak", input=STEPS)
    assert (found["jobs"], found["log"]["dropped"]) == (2, {"cluster": 1, "account": 1})
    assert found["cpu_efficiency"] == 0.75


@pytest.mark.parametrize("arguments, says", [
    (["-", "--account", "kelpp"], "no job has the account"),
    ([ROOT / "tests/cases/logs/array-range.txt", "--cluster", "oak"], "the log has none"),
    ([], "--since"), (["--since", "2092-01-01"], "has not begun")])
def test_choice_that_no_job_could_meet_exits_2(arguments, says):
    refused = daybook("workload", *arguments, input=STEPS, expect=2, env={"PATH": "/nonexistent"})
    assert says in refused.stderr


def test_packed_gibibyte_of_blank_lines_is_refused_at_its_start(tmp_path):
    (tmp_path / "log").write_bytes(gzip.compress(STEPS.encode()) +
                                   gzip.compress(b"\n" * (1 << 20)) * 1024)
    assert "limit of 4 MiB" in daybook("workload", tmp_path / "log", expect=1).stderr


@pytest.mark.parametrize("verb", [["workload"], ["convert", "--to", "swf"], ["backtest"]])
def test_log_that_passes_a_memory_cap_is_refused_with_the_cap(verb):
    cap = memory_cap(48)
    tasks = HEADER + "1_[1-4000000]|ana|kelp|cpu|oak|CANCELLED|1748872800|None|1748872900|||||\n"
    refused = daybook(*verb, "-", input=tasks, expect=1, preexec_fn=cap)
    assert "out of memory at the limit of 48 MiB (ulimit -d)" in refused.stderr
