"""Replaces each key by the commands of docs/keys.md, and checks what that page says it costs."""
import re
import shutil
import subprocess

import pytest

from support.cluster import jobs
from support.program import ROOT, daybook, git

JUNE = jobs("2025-06-02 kelp ann:1 bob:2 cy:3\n2025-06-02 moss di:1 ed:1 flo:1")
JULY = jobs("2025-07-02 kelp ann:1 bob:2 cy:3\n2025-07-02 moss di:1 ed:1 flo:1")
AUGUST = jobs("2025-08-02 kelp ann:1 bob:2 cy:3\n2025-08-02 moss di:1 ed:1 flo:1")
LATER = "2025-09-20T02:00:00"


def follow(heading, folder, **options):
    """Runs the first block of commands under a heading of the page."""
    section = (ROOT / "docs/keys.md").read_text().split(f"# {heading}\n")[1]
    commands = re.search(r"```sh\n(.*?)```", section, re.DOTALL)[1]
    return subprocess.run(["sh", "-ec", commands], cwd=folder, capture_output=True, text=True,
                          **{"check": True, **options})


@pytest.fixture
def running(cluster):
    cluster.run(sacct=JUNE)
    return cluster


def test_new_signing_key_costs_a_new_pin_and_no_figure(running):
    pinned = shutil.copy(running.state / "gate-key.pem", running.root / "old-key.pem")
    before, ledger = running.periods(), running.read("data/manifest.json")["ledger_id"]
    follow("Replacing the signing key", running.root)
    running.run(verb="collect")
    assert "another key" in running.run("--gate-key", pinned, verb="publish", expect=1).stderr
    running.run(verb="publish")
    assert running.periods() == before
    assert running.read("data/manifest.json")["ledger_id"] == ledger
    assert git(running.repo, "diff", "--name-only", "HEAD~") == "data/manifest.json"
    daybook("verify", running.repo, "--gate-key", running.state / "gate-key.pem")
    assert "another key" in daybook("verify", running.repo, "--gate-key", pinned, expect=1).stderr
    git(running.repo, "checkout", "HEAD~")
    daybook("verify", running.repo, "--gate-key", pinned)


def test_signature_can_be_checked_without_daybook(running):
    shutil.copy(running.state / "gate-key.pem", running.root)
    assert "Verified" in follow("Checking a signature by hand", running.root).stdout
    (running.repo / "data/index.json").write_text("{}")
    assert follow("Checking a signature by hand", running.root, check=False).returncode != 0


@pytest.mark.parametrize("key", ["gate/signing-key.pem", "ingest/user-hash.secret"])
def test_lost_key_is_not_silently_made_anew(running, key):
    (running.state / key).unlink()
    assert "docs/keys.md" in running.run(expect=1).stderr


@pytest.mark.parametrize("protection", ["threshold", "differencing"])
def test_new_secret_costs_head_counts_across_it_and_no_total(cluster, protection):
    cluster.configure(privacy={"protection": protection})
    cluster.run(sacct=JUNE)
    june = cluster.periods()["2025-06-02"]
    follow("Replacing the user-name secret", cluster.root)
    assert "--accept-new-secret" in cluster.run(sacct=JULY, now=LATER, expect=1).stderr
    cluster.run("--accept-new-secret", now=LATER)
    cluster.run(sacct=AUGUST, now=LATER)

    found = cluster.periods()
    assert found["2025-06-02"] == june
    assert [found[month]["unique_users"] for month in ("2025-06", "2025-07", "2025-08")] == [6] * 3
    year = found["2025"]
    assert year["gpu_hours"]["allocated"] == 27 and year["unique_users"] is None
    assert [(row["gpu_hours"], row["users"]) for row in year["groups"]
            if row["name"] == "Kelp Lab"] == [(18, 3)]
    assert cluster.read("data/records.json")["researchers_all_time"] is None
    assert cluster.read("_data/summary.json")["unique_users_trailing_year"] is None
    assert sum(cluster.read("data/growth.json")["new_users_by_month"].values()) <= 6

    cluster.run(sacct=JUNE + JULY + AUGUST, now=LATER)
    assert cluster.periods()["2025"]["unique_users"] == 6
    assert cluster.periods()["2025-06-02"]["groups"][0] == june["groups"][0]
    assert cluster.read("data/records.json")["researchers_all_time"] == 6


def test_two_people_under_two_secrets_are_not_four(cluster):
    cluster.run(sacct=jobs("2025-06-02 kelp ann:1 bob:2"))
    follow("Replacing the user-name secret", cluster.root)
    cluster.run("--accept-new-secret", sacct=jobs("2025-06-20 kelp ann:1 bob:2"))
    assert [row["name"] for row in cluster.periods()["2025-06"]["groups"]] == ["Other"]


def test_restored_backup_and_new_state_are_refused_until_adopted(running):
    backup = shutil.copytree(running.state, running.root / "backup")
    running.run(sacct=JULY)
    head = git(running.repo, "rev-parse", "HEAD")
    shutil.rmtree(running.state)
    refusal = running.run(sacct=AUGUST, now=LATER, expect=1).stderr
    assert "another ledger" in refusal and "daybook adopt" in refusal
    shutil.rmtree(running.state)
    backup.rename(running.state)
    assert "replayed" in running.run(verb="publish", expect=1).stderr
    assert "forked" in running.run(now=LATER, expect=1).stderr
    assert git(running.repo, "rev-parse", "HEAD") == head
    daybook("adopt", running.repo, "--config", running.config, "--state", running.state)
    running.run(now=LATER)
    assert running.periods()["2025"]["gpu_hours"]["allocated"] == 27
