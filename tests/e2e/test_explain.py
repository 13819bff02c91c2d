"""`daybook explain` tells the operator what the published files must not."""
import json

from support.cluster import jobs
from support.program import daybook

MONTH = jobs("""
    2025-06-02 kelp a1:10 a2:10 a3:10
    2025-06-02 fern b1:2 b2:2 b3:2
    2025-06-02 moss x1:5
    2025-06-03 kelp a1:4
    2025-06-03 moss x1:1 x2:1 x3:1""")


def explain(cluster, period, *extra, **options):
    return daybook("explain", period, "--config", cluster.config, "--state", cluster.state, *extra,
                   **options)


def verdicts(cluster, period):
    result = json.loads(explain(cluster, period, "--json").stdout)
    return result["share_named"], {
        group["name"]: (group["named_gpu_hours"], [reason["code"] for reason in group["reasons"]])
        for group in result["groups"]}


def test_differencing_gives_each_groups_reason_and_the_share_named(cluster):
    cluster.configure(privacy={"protection": "differencing"})
    cluster.run(sacct=MONTH)
    assert verdicts(cluster, "2025-06") == (0.75, {
        "Kelp Lab": (30, ["too-few-people"]),
        "Fern Lab": (0, ["needed-as-cover"]),
        "Statistics 101": (0, ["no-usage"])})
    assert verdicts(cluster, "2025")[1]["Fern Lab"] == (0, ["not-settled"])
    text = explain(cluster, "2025-06").stdout
    assert "30.0 of 40.0 allowlisted GPU-hours (75.0%)" in text
    assert not {"a1", "x1", "moss"} & set(text.split())


def test_threshold_judges_each_period_by_its_own_people(cluster):
    cluster.run(sacct=MONTH)
    assert verdicts(cluster, "2025-06-03")[1]["Kelp Lab"] == (0, ["too-few-people"])
    assert verdicts(cluster, "2025-06")[1]["Kelp Lab"] == (34, [])


def test_wrong_period_or_state_is_told_apart_and_makes_nothing(cluster):
    assert "no ledger" in explain(cluster, "2025-06", expect=1).stderr
    assert not cluster.state.exists()
    cluster.run(sacct=MONTH, verb="collect")
    assert "no period" in explain(cluster, "2025-13", expect=2).stderr
    assert "no day of 2019" in explain(cluster, "2019", expect=1).stderr
