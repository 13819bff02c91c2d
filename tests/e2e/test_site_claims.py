"""The site states nothing that the data does not show."""
import re

from support import site_samples
from support.cluster import jobs
from support.site_samples import build, daily_jobs

LATER = "2025-09-20T02:00:00"


def page(cluster, name):
    return (cluster.root / "site" / name).read_text()


def first_series(text, question):
    """The first column of the table behind a chart, by row. An unknown value is None."""
    table = text.split(f">{question}</h3>")[1].split("</table>")[0]
    rows = re.findall(r'<th scope="row"[^>]*>([^<]*)</th><td(?: data-value="([^"]*)")?', table)
    return {name.split(" (")[0]: float(value) if value else None for name, value in rows}


def test_month_without_newcomers_is_zero(cluster):
    cluster.run(sacct=jobs("2025-06-02 kelp ann:1 bob:2 cy:3\n2025-07-02 kelp ann:1 bob:2 cy:3"))
    build(cluster)
    assert first_series(page(cluster, "community.html"), "How many were new?") == {
        "June 2025": 3, "July 2025": 0}


def test_newcomers_after_a_new_secret_are_unknown_not_zero(cluster):
    cluster.run(sacct=jobs("2025-06-02 kelp ann:1 bob:2 cy:3"))
    (cluster.state / "ingest/user-hash.secret").write_text("5a" * 32)
    cluster.run("--accept-new-secret", sacct=jobs("2025-07-02 kelp di:1 ed:2 flo:3"), now=LATER)
    build(cluster)
    assert first_series(page(cluster, "community.html"), "How many were new?") == {
        "June 2025": 3, "July 2025": None}


def test_report_gives_availability_only_where_sreport_measured_it(cluster):
    measured = "".join(f"2025-06-{day:02}|oak|gres/gpu|180000|345600|0|856800|0|1382400\n"
                       for day in range(1, 31))
    cluster.write_dump(daily_jobs("2025-06-01", 40), sreport=measured)
    cluster.run()
    build(cluster)
    assert "availability was 75.0%" in page(cluster, "2025-06/report.html")
    assert "availability was" not in page(cluster, "2025-07/report.html")
    assert "On the days that have one, they differ" in page(cluster, "2025/report.html")


def test_workload_is_by_nodes_where_no_job_had_a_gpu(cluster):
    site_samples.no_gpus(cluster)
    build(cluster)
    text = page(cluster, "2025-06/workload.html")
    assert "1 node" in text and "GPU" not in text.split("<main")[1].split("</main>")[0]
