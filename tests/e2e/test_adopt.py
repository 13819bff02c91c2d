"""`daybook adopt`, on cluster-impact's history and on our own after a lost disk."""
import contextlib
import hashlib
import hmac
import json
import shutil
import subprocess
from pathlib import Path

import pytest

from support.cluster import jobs, periods, published_text
from support.program import DAYBOOK, daybook, git

SECRET = "5a" * 32
STAMP = "2025-06-04T02:00:00+00:00"
NEXT_DAY = jobs("2025-06-04 kelp a1:1 a2:1 a4:1\n2025-06-04 moss x1:1 x2:1 x3:1")


def row(name, hours, count, users):
    names = ["Other", "Other", "other"] if name == "Other" else ["Biology", "Sciences", "lab"]
    return {"name": name, **dict(zip(["department", "division", "type"], names)),
            "gpu_hours": hours, "cpu_hours": hours, "jobs": count, "users": users}


def figures(hours, count, groups):
    return {
        "gpu_hours": {"allocated": hours, "available": 192.0, "reported": 192.0, "down": 0.0},
        "cpu_hours_allocated": hours,
        "utilization": {"available": 1.0, "installed": 1.0, "availability": 1.0},
        "jobs": {"total": count, "by_state": {"COMPLETED": count - 1, "SPECIAL_EXIT": 1},
                 "by_size": {"1": count}, "success_rate": 0.5},
        "gpu_hours_by_model": {"a100": hours - 1, "doe_card": 1.0},
        "gpu_hours_by_partition": {"gpu": hours - 3, "doe-lab": 2.0, "gpu+short": 1.0},
        "gpu_hours_by_qos": {"normal": hours}, "groups": groups}


def day(date, hours, count, groups):
    record = figures(hours, count, groups)
    record["gpu_hours"]["idle"] = 0.0
    record["utilization"]["from_sreport"] = True
    return {"date": date, **record, "active_users": 1, "hourly_gpu_hours": [1.0] * 24,
            "wait_seconds": {"p50": 10.0, "p90": 20.0, "p99": 30.0, "samples": count},
            "records": {"largest_job_gpus": 1, "largest_job_gpu_hours": 9.0,
                        "longest_job_hours": 9.0, "max_nodes_in_job": 1}}


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content, indent=2) + "\n")


def commit(repo):
    git(repo, "add", "-A")
    git(repo, "commit", "-m", "chore(data): metrics through 2025-06-03")


@pytest.fixture
def legacy(cluster):
    """A cluster whose repository is cluster-impact's. The rows of 2 June exceed its total."""
    data = cluster.repo / "data"
    days = [day("2025-06-02", 200.0, 7, [row("Kelp Lab", 230.0, 3, 3), row("Doe Lab", 4.0, 3, 3),
                                         row("Other", 1.0, 2, 1)]),
            day("2025-06-03", 10.0, 4, [row("Fern Lab", 6.0, 2, 2), row("Other", 4.0, 2, 2)])]
    write(data / "daily/2025-06.json", {"month": "2025-06", "generated": STAMP, "days": days})
    rollup = {**figures(210.0, 11, [row("Kelp Lab", 231.0, 4, 3), row("Other", 9.0, 8, 5)]),
              "days": 2, "unique_users": 8, "peak_daily_gpu_hours": 200.0,
              "wait_seconds": {"p50": 10.0, "p90": 20.0, "p99": 30.0, "approximate": True}}
    for granularity, period in (("monthly", "2025-06"), ("yearly", "2025")):
        write(data / f"rollups/{granularity}.json",
              {"granularity": granularity, "periods": [{"period": period, **rollup}],
               "generated": STAMP})
    write(data / "index.json", {"generated": STAMP, "months": ["2025-06"]})
    write(data / ".gitkeep", "")
    write(cluster.repo / "index.html", "the site")
    git(cluster.repo, "init", "-b", "main")
    commit(cluster.repo)
    return cluster


def adopt(cluster, *extra, **options):
    return daybook("adopt", cluster.repo, "--config", cluster.config, "--state", cluster.state,
                   *extra, **options)


def rows(period, figure="gpu_hours"):
    return {each["name"]: each[figure] for each in period["groups"]}


def private_state(folder):
    def ids(*names):
        return sorted(hmac.new(SECRET.encode(), name.encode(), hashlib.sha256).hexdigest()[:16]
                      for name in names)

    write(folder / "user-hash.secret", SECRET)
    for date, accounts in {"2025-06-02": {"kelp": ["a1", "a2", "a3"], "moss": ["x1"]},
                           "2025-06-03": {"fern": ["b1", "b2"], "kelp": ["a1"]}}.items():
        write(folder / f"users/{date}.txt", "\n".join(ids(*sum(accounts.values(), []))) + "\n")
        write(folder / f"accounts/{date}.json",
              {name: {"cpu_seconds": 1, "gpu_seconds": 1, "jobs": 1, "users": ids(*people)}
               for name, people in accounts.items()})
    return folder


@pytest.mark.parametrize("protection", ["threshold", "differencing"])
def test_history_that_does_not_add_up_keeps_its_totals_and_loses_unlisted_names(legacy, protection):
    legacy.configure(privacy={"protection": protection})
    said = adopt(legacy).stdout
    for words in ("Doe Lab", "doe-lab", "gpu+short", "doe_card", "Python check", "do not add up"):
        assert words in said

    # The dump has other figures for an adopted day, which must not replace it.
    legacy.run(sacct=jobs("2025-06-03 kelp a1:9 a2:9 a3:9") + NEXT_DAY)
    daybook("verify", legacy.repo, "--gate-key", legacy.state / "gate-key.pem")
    published = legacy.periods()
    first = published["2025-06-02"]
    assert (first["gpu_hours"]["allocated"], first["jobs"]["total"]) == (200, 7)
    assert first["utilization"]["available"] == round(200 / 192, 4)
    detail = first["jobs"]["by_state"], first["gpu_hours_by_partition"]
    assert detail == (({"COMPLETED": 6, "OTHER": 1}, {"gpu": 197, "other": 3})
                      if protection == "threshold" else ({}, {}))
    assert rows(first) == {"Kelp Lab": 230, "Other": 5}
    assert rows(published["2025-06-03"]) == {"Other": 10}
    for name in ("2025-06", "2025"):
        assert published[name]["gpu_hours"]["allocated"] == 216
        assert rows(published[name]) == {"Kelp Lab": 234, "Other": 12}
        assert rows(published[name], "users") == {"Kelp Lab": None, "Other": None}
        assert published[name]["unique_users"] is None
    assert "doe" not in published_text(legacy.repo).lower()
    assert legacy.read("data/policy.json")["adopted"] == [
        {"first": "2025-06-02", "last": "2025-06-03"}]
    assert (legacy.repo / "index.html").exists()


def test_private_state_keeps_people_counted_once_across_the_change(legacy):
    folder = private_state(legacy.root / "old")
    report = json.loads(adopt(legacy, "--private-state", folder, "--json").stdout)
    assert (report["days"], report["days_with_people"], report["set_aside"]) == (2, 2, [])
    legacy.run(sacct=NEXT_DAY)
    month = legacy.periods()["2025-06"]
    assert month["unique_users"] == 9
    assert rows(month, "users")["Kelp Lab"] == 4
    assert legacy.read("data/growth.json")["new_users_by_month"] == {"2025-06": 9}


def test_without_rollups_months_are_their_days_and_have_no_head_count(legacy):
    shutil.rmtree(legacy.repo / "data/rollups")
    commit(legacy.repo)
    adopt(legacy)
    legacy.run(sacct=jobs("2025-07-01 moss x1:1"))
    month = legacy.periods()["2025-06"]
    assert rows(month) == {"Kelp Lab": 230, "Other": 15}
    assert month["unique_users"] is None


def test_label_that_is_listed_later_gets_its_name_back(legacy):
    adopt(legacy)
    legacy.configure("groups", partitions=["gpu", "doe-lab"])
    legacy.run(sacct=NEXT_DAY)
    assert legacy.periods()["2025-06-02"]["gpu_hours_by_partition"]["doe-lab"] == 2


@pytest.mark.parametrize("old, new, place", [
    ('"allocated": 10.0', '"allocated": -1', "days[1].gpu_hours.allocated must be a number"),
    ('"date": "2025-06-03"', '"date": "2025-06-02"', "days[1].date is that of an earlier day"),
    ('"users": 3', '"users": null', "cannot be held to k"),
    ("]\n}", "", "2025-06.json"),
])
def test_unreadable_history_says_where_and_leaves_state_in_place(legacy, old, new, place):
    adopt(legacy)
    before = (legacy.state / "gate/ledger.db").read_bytes()
    file = legacy.repo / "data/daily/2025-06.json"
    file.write_text(file.read_text().replace(old, new))
    assert place in adopt(legacy, expect=1).stderr
    assert (legacy.state / "gate/ledger.db").read_bytes() == before
    assert not list(legacy.state.glob("*/set-aside*"))


def test_history_that_could_never_be_released_is_refused_at_once(legacy):
    write(legacy.repo / "data/growth.json",
          {"retention": [{"cohort": "2025-06", "size": 8, "month_3": 50}]})
    assert "data/growth.json" in adopt(legacy, expect=1).stderr
    assert not (legacy.state / "gate/ledger.db").exists()


def test_own_history_is_adopted_only_as_it_was_signed(cluster):
    cluster.run(sacct=NEXT_DAY)
    key = shutil.copy(cluster.state / "gate-key.pem", cluster.root)
    said = adopt(cluster, "--gate-key", key).stdout
    assert "Python" not in said and "pin" not in said
    assert (cluster.state / "gate/set-aside-1/ledger.db").exists()

    shutil.rmtree(cluster.state)
    assert "pin" in adopt(cluster).stdout
    adopt(cluster, "--gate-key", cluster.state / "gate-key.pem", expect=1)
    file = cluster.repo / "data/daily/2025-06.json"
    file.write_text(file.read_text().replace('"allocated": 6.0', '"allocated": 7.0'))
    assert "not those that it lists" in adopt(cluster, expect=1).stderr


def leaves(value, path=()):
    """Every number and text inside `value`, by its path."""
    if not isinstance(value, (dict, list)):
        return {path: value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {place: leaf for key, item in items
            for place, leaf in leaves(item, (*path, key)).items()}


def test_demo_year_survives_the_loss_of_its_state(demo, tmp_path):
    repo = shutil.copytree(demo / "repo", tmp_path / "repo")
    common = ["--config", demo / "config", "--state", tmp_path / "state"]
    now = ["--now", "2026-03-10T03:00:00"]
    run = ["run", *common, *now, "--repo", repo, "--from-dump", demo / "dump"]
    kept = ["records.json", "growth.json", "workload.json"]
    before = periods(repo), [(repo / "data" / name).read_text() for name in kept]
    manifest = json.loads((repo / "data/manifest.json").read_text())

    assert "adopt" in daybook(*run, "--since", "2026-03-01", expect=1).stderr
    daybook("adopt", repo, *common, *now)
    daybook(*run)

    assert [(repo / "data" / name).read_text() for name in kept] == before[1]
    # What is worked out anew from rounded figures may differ in its last digits.
    assert leaves(periods(repo)) == pytest.approx(leaves(before[0]), rel=1e-3, abs=1e-4)
    for name, period in periods(repo).items():
        assert [period[key] for key in ("gpu_hours", "cpu_hours_allocated", "jobs")] == [
            before[0][name][key] for key in ("gpu_hours", "cpu_hours_allocated", "jobs")]
    after = json.loads((repo / "data/manifest.json").read_text())
    assert after["ledger_id"] == manifest["ledger_id"]
    assert after["sequence"] == manifest["sequence"] + 1
    daybook("verify", repo, "--gate-key", tmp_path / "state/gate-key.pem")


@contextlib.contextmanager
def running_gate(cluster, links):
    """The three private services, started one by one as a pod's containers are."""
    state = cluster.state
    services = {
        "ingest": ["--secret", state / "ingest/user-hash.secret", "--from-dump", cluster.dump],
        "aggregate": ["--state", state / "aggregate", "--ingest", links / "ingest/socket"],
        "privacy-gate": ["--state", state / "gate", "--outbox", state / "outbox", "--signing-key",
                         state / "gate/signing-key.pem", "--aggregate", links / "aggregate/socket"]}
    with contextlib.ExitStack() as stack:
        for name, arguments in services.items():
            (links / name).mkdir()
            process = stack.enter_context(subprocess.Popen(
                [DAYBOOK.with_name(f"daybook-{name}"), "--config", cluster.config, "--listen",
                 links / name / "socket", *arguments]))
            stack.callback(process.terminate)
        yield links / "privacy-gate/socket", process.pid


def test_running_gate_is_confined_and_adopts_over_its_socket(legacy, tmp_path_factory):
    legacy.run(sacct=NEXT_DAY, verb="collect")
    with running_gate(legacy, tmp_path_factory.mktemp("l")) as (socket, pid):
        common = ["--config", legacy.config, "--gate", socket]
        said = daybook("adopt", legacy.repo, *common, "--private-state",
                       private_state(legacy.root / "old")).stdout
        assert "give ingest" in said and "set aside" in said
        daybook("collect", *common, "--now", "2025-07-20T02:00:00")
        assert "Seccomp:\t2" in Path(f"/proc/{pid}/status").read_text()
        assert "NoNewPrivs:\t1" in Path(f"/proc/{pid}/status").read_text()
    legacy.run(verb="publish", now=None)
    assert legacy.periods()["2025-06"]["gpu_hours"]["allocated"] == 216


def test_peer_without_this_versions_service_is_refused(legacy, tmp_path_factory):
    links = tmp_path_factory.mktemp("l")
    with running_gate(legacy, links):
        said = daybook("collect", "--config", legacy.config, "--gate", links / "aggregate/socket",
                       expect=1).stderr
    assert "is of another version; install one version everywhere" in said


def test_history_from_another_zone_gets_a_warning(legacy):
    legacy.configure(timezone="America/Chicago")
    result = daybook("adopt", legacy.repo, "--config", legacy.config, "--state", legacy.state)
    assert "set timezone" in result.stderr
