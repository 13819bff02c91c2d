import pytest

from cluster import kubernetes_lab
from labs.https_git_lab import https_git  # noqa: F401
from labs.slurm_lab import slurm  # noqa: F401
from labs.sshd_lab import sshd  # noqa: F401


@pytest.fixture(scope="session")
def images():
    kubernetes_lab.build_images()


@pytest.fixture
def bridges(images, tmp_path_factory):
    """A new Kubernetes, since the lab does not hand out a volume twice."""
    kubernetes_lab.start()
    made = kubernetes_lab.Bridges(tmp_path_factory.mktemp("links"))
    yield made
    kubernetes_lab.lab("down")
    made.close()
