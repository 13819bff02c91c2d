"""Attacks the promise of `differencing` with all that many nightly releases publish.

Within a group, each piece of usage has its own power of two of CPU time, so a published row spells
out what it is made of. The attacker thus knows who ran when, and lacks only the amounts.
DAYBOOK_ADVERSARY_CLUSTERS sets how many clusters are tried.
"""
import os
import random
from collections import Counter, namedtuple
from datetime import date, datetime, time, timedelta

import pytest

from support.audit import find_leak
from support.chain import Chain
from support.cluster import periods

CLUSTERS = int(os.environ.get("DAYBOOK_ADVERSARY_CLUSTERS", "12"))
BATCH = 50
DAYS = [date(2024, 11, 28) + timedelta(n) for n in (0, 1, 2, 3, 4, 31, 32, 33, 34)]
NIGHTS = [DAYS[0] + timedelta(n) for n in (1, 2, 3, 4, 5, 6, 7, 32, 33, 34, 35, 36, 37)]
LAST_NIGHT = date(2025, 1, 6)
GROUPS = {"kelp": "Kelp Lab", "fern": "Fern Lab", "stat101": "Statistics 101"}
TICK = 36  # Seconds in the smallest published amount, 0.01 hours.
MOST_BITS = 22

# One job's part of one day. `cpu` and `gpu` are in ticks.
Atom = namedtuple("Atom", "account person day arrives cpu gpu jobs")


def make_job(rng, number, account, person, day, bit):
    """Its atoms and its sacct row. Some jobs run past midnight, and some records come late."""
    ticks, cpus = 2 ** min(bit, 8), 2 ** max(bit - 8, 0)
    gpus = int(rng.random() < 0.85)
    arrives = day + timedelta(1 if rng.random() < 0.88 else rng.choice([2, 2, 3, 4, 6, 33]))
    atoms = [Atom(account, person, day, arrives, ticks * cpus, ticks * gpus, 1)]
    start, seconds = datetime.combine(day, time(1)), ticks * TICK
    if rng.random() < 0.12:
        start, seconds = start + timedelta(hours=23, seconds=-seconds), 3 * seconds
        atoms.append(Atom(account, person, day + timedelta(1), arrives, 2 * ticks * cpus,
                          2 * ticks * gpus, 0))
    times = f"{start:%FT%T}|{start:%FT%T}|{start + timedelta(0, seconds):%FT%T}"
    tres = f"cpu={cpus}" + ",gres/gpu=1" * gpus
    return atoms, (f"{number}|{person}|{account}|gpu|normal|COMPLETED|{times}|{seconds}|{tres}|"
                   f"1|{cpus}|0:0\n")


def make_jobs(rng, k):
    days = sorted(rng.sample(DAYS, rng.randint(3, 5)))
    made = []
    for account in [*GROUPS, "moss"]:
        people = [f"{account}{n}" for n in range(rng.randint(account in GROUPS, k + 2))]
        people += ["visitor"] * (rng.random() < 0.3)
        diligence, bit = rng.uniform(0.35, 1), 0
        for day in days:
            for person in people:
                if rng.random() < diligence and bit < MOST_BITS:
                    made.append(make_job(rng, len(made) + 1, account, person, day, bit))
                    bit += len(made[-1][0])
    return made


def check_amounts(published, atoms):
    assert published == [sum(atom.cpu for atom in atoms), sum(atom.gpu for atom in atoms),
                         sum(atom.jobs for atom in atoms)]


def read_period(period, known, everything):
    """The atoms of its total and of each named row. Other is their difference, so adds nothing."""
    total = frozenset(known)
    check_amounts([round(100 * period["cpu_hours_allocated"]),
                   round(100 * period["gpu_hours"]["allocated"]), period["jobs"]["total"]], total)
    named, other = [], [0, 0, 0]
    for row in period["groups"]:
        amounts = [round(100 * row["cpu_hours"]), round(100 * row["gpu_hours"]), row["jobs"]]
        if row["name"] == "Other":
            other = amounts
            continue
        named.append(frozenset(atom for atom in everything if atom.cpu & amounts[0]
                               and GROUPS.get(atom.account) == row["name"]))
        check_amounts(amounts, named[-1])
    check_amounts(other, total.difference(*named))
    return total, named


def publish_nights(chain, rng, made):
    """Yields each night's date and periods. At times a group is off the allowlist for a night."""
    groups = chain.cluster.config / "groups.yaml"
    allowlist = groups.read_text()
    first = min(atoms[0].arrives for atoms, _ in made)
    later = [night for night in NIGHTS if night >= first]
    for night in sorted({*rng.sample(later, min(5, len(later))), max(first, LAST_NIGHT)}):
        dropped = rng.choice(list(GROUPS)) if rng.random() < 0.08 else "none"
        groups.write_text(allowlist.replace(f"  {dropped}:", "  #"))
        chain.cluster.write_dump("".join(row for atoms, row in made if atoms[0].arrives <= night))
        yield night, periods(chain.collect(f"--since={DAYS[0]}", f"--until={night}",
                                           f"--now={night}T23:00:00"))
    groups.write_text(allowlist)


def attack(chain, seed, protection):
    """Counts the cluster's leaks, and its allowlisted and named pieces of usage."""
    rng = random.Random(seed)
    k = rng.choice([2, 3, 3, 3, 4])
    made = make_jobs(rng, k)
    atoms = [atom for each, _ in made for atom in each]
    chain.forget()
    chain.cluster.configure(privacy={"k_anonymity": k, "resettle_days": rng.choice([1, 2, 3]),
                                     "protection": protection})
    totals, rows = set(), set()
    for night, published in publish_nights(chain, rng, made):
        for name, period in published.items():
            known = [atom for atom in atoms if atom.arrives <= night and atom.day < night
                     and atom.day.isoformat().startswith(name)]
            total, named = read_period(period, known, atoms)
            totals.add(total)
            rows.update(named)

    counts = Counter(listed=sum(atom.account in GROUPS for atom in atoms),
                     named=len(frozenset().union(*rows)))
    for measure in ("cpu", "gpu", "jobs"):
        person_of = {atom: atom.person for atom in atoms if getattr(atom, measure)}
        if few := find_leak(totals, rows, person_of, k):
            counts[f"seed {seed}: {measure} of {sorted(few)}"] = counts["leaks"] = 1
    return counts


@pytest.fixture
def chain(cluster, tmp_path_factory):
    made = Chain(cluster, tmp_path_factory.mktemp("links"))
    yield made
    made.close()


@pytest.mark.parametrize("first", range(0, CLUSTERS, BATCH))
def test_differencing_gives_nobody_away_and_still_names_groups(chain, first):
    seeds = range(first, min(first + BATCH, CLUSTERS))
    counts = sum((attack(chain, seed, "differencing") for seed in seeds), Counter())
    print(dict(counts))
    assert counts["leaks"] == 0, counts
    assert counts["named"] > 0.1 * counts["listed"]


def test_the_same_attack_finds_leaks_under_threshold(chain):
    seeds = range(max(4, CLUSTERS // 20))
    leaks = sum(attack(chain, seed, "threshold")["leaks"] for seed in seeds)
    print(f"{leaks} of {len(seeds)} clusters leak")
    assert leaks > len(seeds) / 2


def test_audit_finds_a_month_less_its_day():
    person_of = dict(enumerate("abcaxyz"))
    totals = {frozenset({0, 1, 2}), frozenset({3, 4, 5, 6})}
    day, month = frozenset({0, 1, 2}), frozenset({0, 1, 2, 3})
    assert find_leak(totals, {day}, person_of, 3) is None
    assert "a" in find_leak(totals, {day, month}, person_of, 3)


def test_audit_does_not_blame_rows_for_what_totals_give():
    person_of = dict(enumerate("abcd"))
    totals = {frozenset({0, 1, 2}), frozenset({0, 1, 2, 3})}
    assert find_leak(totals, {frozenset({0, 1, 2})}, person_of, 3) is None
