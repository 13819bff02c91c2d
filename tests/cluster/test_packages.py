"""The gate's image and the .deb, each in a clean root file system."""
import shutil
import subprocess

import pytest

from cluster.kubernetes_lab import FOLDER, IMAGES
from support.program import DAYBOOK


@pytest.fixture
def container(images, tmp_path):
    """Runs a command in a new container of an image, as the image's user."""
    def buildah(*arguments, offline=False):
        return subprocess.run(
            ["unshare", "--mount", *["--net"] * offline, "buildah", "--storage-driver", "overlay",
             "--root", FOLDER / "build/store", "--runroot", FOLDER / "build/run", *arguments],
            capture_output=True, text=True, check=False)

    def run(image, *command, volumes=(), offline=True):
        name = buildah("from", "--pull-never", image).stdout.strip()
        try:
            return buildah("run", "--isolation", "chroot", "--network", "host", "--cni-config-dir",
                           tmp_path, *(f"--volume={each}" for each in volumes), name, "--",
                           *command, offline=offline)
        finally:
            buildah("rm", name)
    return run


def test_gate_image_passes_a_good_checkout_and_fails_a_bad_one(container, demo, tmp_path):
    data, out = tmp_path / "data", tmp_path / "out"
    shutil.copytree(demo / "repo", data)
    shutil.copy(demo / "state/gate-key.pem", data)
    out.mkdir()
    out.chmod(0o777)
    volumes = [f"{data}:/data:ro", f"{out}:/out"]
    verify = ["daybook", "verify", "/data", "--gate-key", "/data/gate-key.pem"]
    for command in (verify, ["daybook", "site", "/data", "--out", "/out/site"]):
        result = container(IMAGES["gate"], *command, volumes=volumes)
        assert result.returncode == 0, result.stderr
    assert (out / "site/index.html").is_file()

    (data / "data/people.json").write_text("{}")
    assert container(IMAGES["gate"], *verify, volumes=volumes).returncode == 1


def test_gate_image_is_not_root_and_has_no_slurm_ssh_or_git(container):
    script = "id -u; for name in sacct ssh git daybook-publish; do command -v $name; done"
    assert container(IMAGES["gate"], "sh", "-c", script).stdout == "10000\n"


def test_deb_runs_the_demo_in_a_clean_system(container):
    package = next(DAYBOOK.parents[1].glob("daybook_*.deb"))
    script = """apt-get update -qq
        DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends /daybook.deb
        test -f /lib/systemd/system/daybook.timer
        cd /var/lib/daybook
        runuser -u daybook -- daybook demo
        test -f demo/site/index.html"""
    result = container("localhost/debian:bookworm-slim", "sh", "-ec", script,
                       volumes=[f"{package}:/daybook.deb:ro"], offline=False)
    assert result.returncode == 0, result.stderr[-3000:]
    assert "Days written" in result.stdout
