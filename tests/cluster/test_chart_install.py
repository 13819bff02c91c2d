"""The chart on a real Kubernetes, against a real slurmdbd and real git servers."""
import shlex
import subprocess
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
import yaml

from cluster.kubernetes_lab import FOLDER, IMAGES, Namespace
from labs.https_git_lab import make_certificate
from labs.slurm_lab import GPUS, ZONE
from labs.sshd_lab import free_port, public_half
from support.cluster import jobs, periods
from support.program import DAYBOOK, daybook, git

TODAY = datetime.now(ZoneInfo(ZONE)).date()
DAYS = [TODAY - timedelta(back) for back in range(20, 0, -1)]
SLURM_CONF = """ClusterName=lab
SlurmctldHost=host.lab
SlurmUser=root
AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageHost=host.lab
SelectType=select/cons_tres
"""


@pytest.fixture(scope="module")
def history(slurm):
    slurm.load(jobs("\n".join(f"{day} {account} " + " ".join(
        f"{account}{n}:{1 + (day.day + n) % 9}" for n in range(3))
        for day in DAYS for account in ("kelp", "moss"))))
    return slurm


@pytest.fixture
def remote(tmp_path, https_git):
    """An empty repository, which the HTTPS server lets anyone read."""
    git(tmp_path, "init", "--bare", "--initial-branch=main", "data.git")
    https_git.public = True
    certificate = make_certificate(tmp_path / "git", "host.lab", tmp_path / "authority")
    https_git.socket.context.load_cert_chain(certificate, tmp_path / "git.key")
    return tmp_path / "data.git"


@pytest.fixture
def namespace(bridges, cluster, https_git):
    """With the keys stored by the very commands that `init` prints."""
    made = Namespace("books")
    printed = daybook("init", cluster.config, "--keys", cluster.root / "keys").stdout
    for line in printed.splitlines():
        if line.startswith("  kubectl "):
            made.kubectl(*shlex.split(line)[1:])
    made.store("configmap", "git-ca", {"ca.crt": https_git.ca_file})
    bridges.add(https_git.server_port)
    return made


@pytest.fixture
def values(cluster, https_git, remote):
    cluster.configure(timezone=ZONE, privacy={"protection": "differencing"})
    cluster.configure("cluster", capacity_timeline=[{"effective": "2000-01-01", "gpus": GPUS}])
    files = {name: yaml.safe_load((cluster.config / f"{name}.yaml").read_text())
             for name in ("cluster", "groups", "sources")}
    url = f"https://host.lab:{https_git.server_port}/data.git"
    # Suspended, so that the time of day cannot start a second run.
    return {**files, "images": IMAGES, "repository": url, "collect": {"suspend": True},
            "publish": {"suspend": True}, "caConfigMap": "git-ca",
            "audit": {"suspend": True, "repository": url}}


def checkout(remote):
    folder = remote.with_name(f"checkout-{git(remote, 'rev-parse', 'main')}")
    if not folder.exists():
        git(remote.parent, "clone", remote, folder)
    return folder


def assert_equal_to_sreport(remote, slurm, days):
    published = periods(checkout(remote))
    assert sorted(name for name in published if len(name) == 10) == [str(day) for day in days]
    for day in days:
        hours = published[str(day)]["gpu_hours"]
        assert hours["allocated"] > 0
        assert (tuple(round(3600 * hours[key]) for key in ("allocated", "down", "reported"))
                == slurm.usage(day, day + timedelta(1)))


def store_slurm_client(namespace, bridges, slurm, folder):
    (folder / "slurm.conf").write_text(SLURM_CONF)
    namespace.store("configmap", "daybook-slurm", {"slurm.conf": folder / "slurm.conf"})
    namespace.store("secret", "daybook-munge", {"munge.key": slurm.folder / "etc/munge.key"})
    for port in (6817, 6819):
        bridges.add(port, inside=[slurm.folder / "bin/inside"])


def test_slurm_client_in_the_pod_and_ssh_remote(namespace, bridges, values, history, sshd, remote,
                                                tmp_path):
    store_slurm_client(namespace, bridges, history, tmp_path)
    hosts = tmp_path / "known_hosts"
    hosts.write_text(f"[host.lab]:{sshd.port} {public_half(sshd.host_keys['ed25519'])}\n")
    namespace.store("secret", "daybook-git", {"ssh-key": sshd.key, "known_hosts": hosts})
    bridges.add(sshd.port)
    values["repository"] = sshd.url(remote).replace("127.0.0.1", "host.lab")

    for wrong, says in [({"cluster": {**values["cluster"], "gpu_models": {}}}, "unknown model"),
                        ({"groups": {"acounts": {}}}, "did you mean accounts"),
                        ({"publish": {"gitSecret": "daybook-gti"}}, "no Secret daybook-gti"),
                        ({"caConfigMap": "daybook-slurm"}, "has no key ca.crt")]:
        refused = namespace.helm("install", {**values, **wrong}, check=False)
        assert refused.returncode != 0 and says in refused.stdout + refused.stderr
        assert namespace.kubectl("get", "cronjobs", "-o", "name") == ""
        namespace.helm("uninstall", check=False)
    assert "doctor" in namespace.helm("install", values).stdout
    namespace.create(namespace.one_off("doctor"))
    namespace.create(namespace.one_off("doctor-publish"))

    assert "seccomp" in namespace.run("collect")
    with sshd.stopped():
        namespace.run("publish", succeeds=False)
    namespace.run("publish")
    assert_equal_to_sreport(remote, history, DAYS[-7:])
    namespace.run("audit")

    # Publish would refuse the release if the upgrade or the reinstall had lost the ledger.
    values["groups"]["accounts"]["kelp"]["department"] = "Ecology"
    values["groups"]["accounts"]["kelp-extra"]["department"] = "Ecology"
    namespace.helm("upgrade", values)
    namespace.create(namespace.one_off("backfill").replace("YYYY-MM-DD", str(DAYS[0])))
    namespace.helm("uninstall")
    namespace.helm("install", values)
    namespace.run("publish")
    assert_equal_to_sreport(remote, history, DAYS)
    assert periods(checkout(remote))[str(DAYS[0])]["groups"][0]["department"] == "Ecology"
    namespace.run("audit")

    namespace.helm("upgrade", {**values, "audit": {**values["audit"], "maxAge": "1s"}})
    assert "is stale" in namespace.run("audit", succeeds=False)
    namespace.helm("upgrade", values)
    altered = checkout(remote)
    (altered / "data/index.json").write_text((altered / "data/index.json").read_text() + "\n")
    git(altered, "commit", "-am", "Alter a file")
    git(altered, "push")
    assert "data/index.json" in namespace.run("audit", succeeds=False)


@pytest.fixture
def remote_ingest(namespace, bridges, cluster, history, values, tmp_path):
    """daybook-ingest beside the lab's own Slurm binaries; gives the address that pods dial."""
    authority = make_certificate(tmp_path / "ingest-authority", "Ingest authority")
    server = make_certificate(tmp_path / "ingest", "host.lab", authority.with_suffix(""))
    client = make_certificate(tmp_path / "aggregate", "aggregate", authority.with_suffix(""))
    namespace.store("secret", "daybook-ingest-tls", {
        "tls.crt": client, "tls.key": client.with_suffix(".key"), "ca.crt": authority})
    history.connect(cluster)
    cluster.configure(job_summaries={"enabled": True, "folder": "/unused"})
    port = free_port()
    bridges.add(port)
    with subprocess.Popen([
            DAYBOOK.with_name("daybook-ingest"), "--config", cluster.config, "--secret",
            cluster.root / "keys/user-hash.secret", "--listen-tcp", f"127.0.0.1:{port}",
            "--tls-cert", server, "--tls-key", server.with_suffix(".key"), "--tls-ca", authority
    ]) as process:
        yield f"host.lab:{port}"
        process.terminate()


def claim_for_summaries(namespace):
    """The lab's last volume, as a storage administrator would hand it over."""
    folder = FOLDER / "node/volumes/lab-4/jobs"
    subprocess.run(["install", "-d", "-o", "900", folder], check=True)
    namespace.kubectl("create", "-f", "-", input=yaml.safe_dump({
        "apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": "summaries"},
        "spec": {"accessModes": ["ReadWriteOncePod"],
                 "resources": {"requests": {"storage": "1Gi"}}}}))
    return folder


def test_remote_ingest_https_remote_summaries_and_adoption(namespace, values, remote_ingest,
                                                           history, https_git, remote, tmp_path):
    (tmp_path / "token").write_text(https_git.token + "\n")
    namespace.store("secret", "daybook-git", {"token": tmp_path / "token"})
    summaries = claim_for_summaries(namespace)
    values["ingest"] = {"mode": "remote", "address": remote_ingest}
    values["sources"]["job_summaries"] = {"enabled": True}
    values["shared"] = {"jobSummaries": {"claimName": "summaries", "subPath": "jobs"}}
    values["gate"] = {"userId": 900}
    namespace.helm("install", values)
    namespace.run("collect")
    namespace.run("publish")
    assert_equal_to_sreport(remote, history, DAYS[-7:])
    before = periods(checkout(remote))

    for lost in FOLDER.glob("node/volumes/lab-[123]/*"):
        subprocess.run(["rm", "-r", lost], check=True)
    namespace.run("collect")
    assert "adopt" in namespace.run("publish", succeeds=False)
    namespace.create(namespace.one_off("adopt"))
    namespace.run("collect")
    namespace.run("publish")
    namespace.run("audit")
    after = periods(checkout(remote))
    for day in map(str, DAYS[-7:]):
        assert [after[day][key] for key in ("gpu_hours", "groups")] == [
            before[day][key] for key in ("gpu_hours", "groups")]

    # fsGroup would have given these the pod's group, and that group the right to write.
    files = list(summaries.glob("*/*"))
    assert files and summaries.stat().st_gid == 0
    assert not [path for path in files if path.stat().st_mode & 0o027]
