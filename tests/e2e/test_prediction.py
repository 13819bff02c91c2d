import csv
import json

import pytest

from support.busy_queue import USERS, as_sacct, as_swf, busy_jobs
from support.cluster import published_text
from support.program import daybook, git

JULY_20 = 1752969600
JOBS = busy_jobs(JULY_20, 24, ["gpu", "gpu", "doe-lab"])


def test_backtest_scores_what_it_writes_and_repeats_itself(tmp_path):
    log, page = tmp_path / "log.swf", tmp_path / "report.html"
    log.write_text(as_swf(JOBS))
    scores = json.loads(daybook("backtest", log, "--json", "--predictions", tmp_path / "a").stdout)
    text = daybook("backtest", "-", "--predictions", tmp_path / "b", "--html", page,
                   input=as_swf(reversed(JOBS))).stdout
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()

    rows = list(csv.DictReader((tmp_path / "a").read_text().splitlines()))
    scored = JOBS[len(JOBS) * 7 // 10:]
    assert [int(row["job"]) for row in rows] == [job.id for job in scored]
    pairs = [(job.start - job.submit, row) for job, row in zip(scored, rows)]
    error = sum(abs(wait - int(row["wait_p50"])) for wait, row in pairs) / len(rows) / 3600
    held = sum(wait <= int(row["wait_p90"]) for wait, row in pairs) / len(rows)
    model = scores["overall"]["wait"]["model"]
    assert (model["mae_hours"], model["upper_held_share"]) == pytest.approx((error, held), abs=1e-4)
    assert model["mae_hours"] < scores["overall"]["wait"]["rolling"]["mae_hours"]
    assert sum(tenth["jobs"] for tenth in scores["tenths"]) == len(rows)
    assert f"{held:.1%}" in text and f"{held:.1%}" in page.read_text()


def test_wait_p90_stays_the_90_percent_bound_at_another_confidence(tmp_path):
    columns = []
    for confidence in (0.9, 0.7):
        daybook("backtest", "-", "--confidence", confidence, "--predictions", tmp_path / "p",
                input=as_swf(JOBS[:600]))
        rows = list(csv.DictReader((tmp_path / "p").read_text().splitlines()))
        columns.append([[row[name] for row in rows] for name in ("wait_p90", "wait_upper")])
    assert columns[0][0] == columns[0][1] == columns[1][0] != columns[1][1]


def test_backtest_refuses_a_short_log_and_spares_its_input(tmp_path):
    log = tmp_path / "log.swf"
    log.write_text(as_swf(JOBS[:100]))
    assert "too little history" in daybook("backtest", log, expect=1).stderr
    daybook("backtest", log, "--confidence", 90, expect=2)
    daybook("backtest", log, "--predictions", log, expect=2)
    assert log.read_text() == as_swf(JOBS[:100])


def test_model_goes_to_its_folder_and_only_the_track_record_to_git(cluster):
    file = cluster.root / "model/model.json"
    cluster.configure(prediction={"enabled": True, "model_dir": str(file.parent)})
    cluster.run(sacct=as_sacct(JOBS))

    model = file.read_text()
    assert [each["name"] for each in json.loads(model)["partitions"]] == ["gpu"]
    assert not [name for name in (*USERS, "doe-lab", "physics") if name in model]
    assert "request_gpus" in model and "request_gpus" not in published_text(cluster.repo)
    assert "model" not in git(cluster.repo, "ls-files")
    assert cluster.read("data/health.json")["sources"]["prediction"] == "ok"
    june, july = cluster.read("data/prediction.json")["months"]
    assert (june["month"], july["month"]) == ("2025-06", "2025-07")
    assert july["predictions"] == sum(job.submit >= JULY_20 - 19 * 86400 for job in JOBS)
    assert 0.85 < july["bound_held_share"] < 0.95
    assert july["wait_mae_hours"] < july["baseline_wait_mae_hours"]
    daybook("verify", cluster.repo)
    assert "stale" in daybook("predict", "--config", cluster.config, expect=1).stderr


def test_too_little_history_spoils_no_night_and_gives_no_figure(cluster):
    cluster.configure(prediction={"enabled": True, "model_dir": str(cluster.root / "model")})
    assert "too little history" in cluster.run(sacct=as_sacct(JOBS[-100:])).stderr
    assert cluster.read("data/health.json")["sources"]["prediction"] == "unavailable"
    assert cluster.read("data/prediction.json")["available"] is False
    assert "no model" in daybook("predict", "--config", cluster.config, expect=1).stderr


def test_run_that_does_not_train_never_loads_xgboost(cluster):
    def loads_it():
        tracing = {"LD_DEBUG": "files", "LD_DEBUG_OUTPUT": cluster.root / "trace"}
        cluster.run(sacct=as_sacct(JOBS[-400:]), env=tracing)
        return any("xgboost" in file.read_text() for file in cluster.root.glob("trace.*"))

    assert not loads_it()
    cluster.configure(prediction={"enabled": True, "model_dir": str(cluster.root / "model")})
    assert loads_it()
