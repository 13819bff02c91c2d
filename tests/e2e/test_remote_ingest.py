"""Ingest over mutual TLS, on loopback. Python's own TLS plays the callers that Daybook will not."""
import contextlib
import socket
import ssl
import subprocess
import time

import pytest

from support.cluster import NOW, jobs
from support.program import DAYBOOK, daybook

INGEST = DAYBOOK.with_name("daybook-ingest")
HTTP2_GREETING = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + bytes([0, 0, 0, 4, 0, 0, 0, 0, 0])


@pytest.fixture(scope="module")
def pki(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pki")

    def openssl(line):
        subprocess.run(["openssl", *line.split()], cwd=folder, check=True, capture_output=True)

    def request(name):
        return (f"req -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout {name}.key "
                f"-subj /CN={name}")

    for authority in ("ca", "other-ca"):
        openssl(f"{request(authority)} -x509 -days 2 -out {authority}.crt")
    for name, authority, days, address in [
            ("server", "ca", 2, "127.0.0.1"), ("client", "ca", 2, "127.0.0.1"),
            ("stranger", "other-ca", 2, "127.0.0.1"), ("expired", "ca", -1, "127.0.0.1"),
            ("misnamed", "ca", 2, "127.0.0.2")]:
        openssl(f"{request(name)} -addext subjectAltName=IP:{address} -out {name}.csr")
        openssl(f"x509 -req -in {name}.csr -copy_extensions copy -CA {authority}.crt "
                f"-CAkey {authority}.key -days {days} -out {name}.crt")
    (folder / "secret").write_text("5a" * 32 + "\n")
    (folder / "secret").chmod(0o600)
    return folder


def tls(pki, name):
    return ["--tls-cert", pki / f"{name}.crt", "--tls-key", pki / f"{name}.key",
            "--tls-ca", pki / "ca.crt"]


def ingest_line(cluster, pki, port):
    cluster.write_dump(jobs("2025-06-02 kelp ana:2 bo:3"))
    return [INGEST, "--config", cluster.config, "--secret", pki / "secret",
            "--from-dump", cluster.dump, "--listen-tcp", f"127.0.0.1:{port}"]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as spare:
        return spare.getsockname()[1]


@contextlib.contextmanager
def serving(cluster, pki, name="server"):
    port = free_port()
    with subprocess.Popen([*ingest_line(cluster, pki, port), *tls(pki, name)]) as server:
        try:
            while True:
                assert server.poll() is None
                with contextlib.suppress(ConnectionRefusedError):
                    socket.create_connection(("127.0.0.1", port)).close()
                    break
                time.sleep(0.05)
            yield port
        finally:
            server.terminate()
    assert server.returncode == 0


def run_against(port, cluster, flags, **options):
    return daybook("run", "--config", cluster.config, "--state", cluster.state, "--repo",
                   cluster.repo, "--now", NOW, "--ingest", f"127.0.0.1:{port}", *flags, **options)


def is_answered(port, pki, name=None, encrypted=True):
    context = ssl.create_default_context(cafile=pki / "ca.crt")
    context.set_alpn_protocols(["h2"])
    if name:
        context.load_cert_chain(pki / f"{name}.crt", pki / f"{name}.key")
    try:
        with socket.create_connection(("127.0.0.1", port), timeout=60) as plain:
            link = context.wrap_socket(plain, server_hostname="127.0.0.1") if encrypted else plain
            with link:
                link.sendall(HTTP2_GREETING)
                return link.recv(9)[3:4] == b"\x04"
    except (ssl.SSLError, ConnectionError):
        return False


def test_run_through_a_remote_ingest(cluster, pki):
    with serving(cluster, pki) as port:
        run_against(port, cluster, tls(pki, "client"))
    assert cluster.periods()["2025-06-02"]["gpu_hours"]["allocated"] == 5


def test_server_answers_only_a_valid_certificate_of_its_authority(cluster, pki):
    with serving(cluster, pki) as port:
        assert not is_answered(port, pki, "stranger")
        assert not is_answered(port, pki, "expired")
        assert not is_answered(port, pki)
        assert not is_answered(port, pki, encrypted=False)
        assert is_answered(port, pki, "client")


@pytest.mark.parametrize("server, client", [
    ("stranger", "client"), ("misnamed", "client"), ("server", "stranger")])
def test_wrong_certificate_on_either_side_says_what_to_check(cluster, pki, server, client):
    with serving(cluster, pki, server) as port:
        assert "certificate" in run_against(port, cluster, tls(pki, client), expect=1).stderr
    assert not cluster.periods()


def test_no_tcp_without_all_of_tls(cluster, pki):
    port = free_port()
    whole = tls(pki, "server")
    for flags, says in [([], "needs mutual TLS"), (whole[:4], "--tls-ca is missing"),
                        (tls(pki, "expired"), "has expired"), (tls(pki, "absent"), "absent.crt"),
                        ([*whole[:3], pki / "client.key", *whole[4:]], "not the key"),
                        ([*whole[:5], pki / "secret"], "not a certificate")]:
        result = subprocess.run([*ingest_line(cluster, pki, port), *flags], capture_output=True,
                                text=True, timeout=60, check=False)
        assert (result.returncode, says in result.stderr) == (2, True), result.stderr
    assert "has expired" in run_against(port, cluster, tls(pki, "expired"), expect=2).stderr
