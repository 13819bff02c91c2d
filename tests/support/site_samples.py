"""Small clusters that a site must also look right for, each published by the real pipeline."""
from datetime import date, datetime, timedelta

import yaml

from support.cluster import jobs
from support.program import daybook

MARKUP = "<img src=x onerror=alert(1)>"
FORMULA = "=1+1"
LOGO = ('<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 8 8">'
        '<circle cx="4" cy="4" r="4" fill="teal"/></svg>')


def daily_jobs(first, count, accounts=("kelp", "fern")):
    """On each day, three people of each account run jobs of a few hours."""
    return jobs("\n".join(
        f"{date.fromisoformat(first) + timedelta(days=day)} {account} " + " ".join(
            f"{account}{person}:{1 + (day * 7 + person * 3 + len(account) * place) % 17}"
            for person in range(3))
        for day in range(count) for place, account in enumerate(accounts)))


def build(cluster, **options):
    return daybook("site", cluster.repo, "--config", cluster.config,
                   "--out", cluster.root / "site", **options)


def one_day(cluster):
    cluster.run(sacct=daily_jobs("2025-06-02", 1))


def no_gpus(cluster):
    (cluster.config / "cluster.yaml").write_text("gpu_models: {}\n")
    cluster.run(sacct=daily_jobs("2025-06-01", 40).replace("gres/gpu=1,", ""))


def awkward(cluster):
    """Names that are markup or a formula, a colour too pale for text, and no optional source.

    5 June has no sreport row, and 11 to 14 June were never collected."""
    groups = yaml.safe_load((cluster.config / "groups.yaml").read_text())
    for account, name in {"kelp": MARKUP, "kelp-extra": MARKUP, "fern": FORMULA}.items():
        groups["accounts"][account].update(display_name=name, department=name, division=name)
    cluster.configure("groups", **groups)
    cluster.configure("cluster", cloud_pricing={"source": f"</script>{MARKUP}"},
                      gpu_models={"a100": {"display": f'"{MARKUP}'}})
    (cluster.config / "logo.svg").write_text(LOGO)
    cluster.configure(site={"title": f"R&D {MARKUP}", "logo": "logo.svg", "color": "#ffe000",
                            "contact": "help@cluster.example"})
    sreport = "".join(f"2025-06-{day:02}|oak|gres/gpu|180000|36000|0|1166400|0|1382400\n"
                      for day in range(3, 21) if day != 5)
    cluster.write_dump(daily_jobs("2025-06-03", 18, ("kelp", "fern", "moss")), sreport=sreport)
    cluster.run("--since", "2025-06-03", "--until", "2025-06-11")
    cluster.run("--since", "2025-06-15", "--until", "2025-06-21")


def predicted(cluster):
    """Enough jobs to train on, whose waits grow with their time limits."""
    rows = ["JobIDRaw|User|Account|Partition|State|Submit|Start|End|TimelimitRaw|AllocTRES|NNodes"]
    for job in range(1, 900):
        submit = datetime(2025, 4, 1) + timedelta(hours=2.4 * job)
        limit = 60 * (1 + job % 4)
        start = submit + timedelta(minutes=limit // 6 + job * 37 % 23)
        times = "|".join(time.isoformat() for time in (submit, start, start + timedelta(hours=1)))
        rows.append(f"{job}|u{job % 7}|kelp|gpu|COMPLETED|{times}|{limit}|cpu=1,gres/gpu=1|1")
    cluster.configure(prediction={"enabled": True, "model_dir": str(cluster.root / "model")})
    cluster.run(sacct="\n".join(rows) + "\n")


def ten_years(cluster):
    timeline = [{"effective": "2015-01-01", "gpus": {"a100": 8}}]
    cluster.configure("cluster", capacity_timeline=timeline)
    cluster.run(sacct=daily_jobs("2015-01-01", 3653))
