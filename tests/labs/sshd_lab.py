"""A real OpenSSH server on loopback, which lets the current user in with a key of the lab's."""
import contextlib
import getpass
import os
import socket
import subprocess
import time
from pathlib import Path

import pytest

SSHD = "/usr/sbin/sshd"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def make_key(path, kind="ed25519", passphrase=""):
    bits = ["-b", "2048"] if kind == "rsa" else []
    subprocess.run(["ssh-keygen", "-q", "-t", kind, *bits, "-N", passphrase, "-f", path],
                   check=True)
    return path


def public_half(key):
    return " ".join(Path(f"{key}.pub").read_text().split()[:2])


class Sshd:
    """`key` may log in as `user`, and `known_hosts` has the Ed25519 one of its two host keys.

    Programs put in `bin` come first in a session's PATH. `ssh_config` suits `ssh -F`, and sends
    every host name to this server, so it also serves as its own jump host.
    """

    def __init__(self, folder):
        self.folder, self.port, self.user = folder, free_port(), getpass.getuser()
        self.bin, self.log = folder / "bin", folder / "sshd.log"
        self.bin.mkdir()
        self.host_keys = {kind: make_key(folder / f"host-{kind}", kind)
                          for kind in ("ecdsa", "ed25519")}
        self.key = make_key(folder / "key")
        self.authorize(self.key)
        self.known_hosts = folder / "known_hosts"
        self.known_hosts.write_text(self.known_hosts_line(self.host_keys["ed25519"]))
        self.ssh_config = folder / "ssh_config"
        self.ssh_config.write_text(
            f"HostName 127.0.0.1\nPort {self.port}\nUser {self.user}\nIdentityFile {self.key}\n"
            f"IdentitiesOnly yes\nUserKnownHostsFile {self.known_hosts}\nBatchMode yes\n")
        (folder / "sshd_config").write_text("\n".join([
            f"ListenAddress 127.0.0.1:{self.port}",
            *(f"HostKey {key}" for key in self.host_keys.values()),
            f"AuthorizedKeysFile {folder}/authorized_keys",
            f"SetEnv PATH={self.bin}:/usr/bin:/bin HOME={folder}",
            "PidFile none", "StrictModes no", "UsePAM no", "PermitUserRC no",
            "PasswordAuthentication no", "KbdInteractiveAuthentication no", ""]))
        self.process = None

    def known_hosts_line(self, key):
        return f"[127.0.0.1]:{self.port} {public_half(key)}\n"

    def authorize(self, key, command=None):
        """With `command`, that runs in place of whatever the key's holder asks for."""
        options = f'command="{command}" ' if command else ""
        with open(self.folder / "authorized_keys", "a") as keys:
            keys.write(f"{options}{public_half(key)}\n")

    def url(self, path):
        return f"ssh://{self.user}@127.0.0.1:{self.port}{path}"

    def start(self):
        if os.geteuid() == 0:
            # sshd drops privileges into this folder, which its service would make.
            os.makedirs("/run/sshd", exist_ok=True)
        self.process = subprocess.Popen(
            [SSHD, "-D", "-f", self.folder / "sshd_config", "-E", self.log])
        deadline = time.monotonic() + 60
        while self.process.poll() is None and time.monotonic() < deadline:
            with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
                return
            time.sleep(0.05)
        raise RuntimeError(f"sshd did not start: {self.log.read_text()}")

    def stop(self):
        self.process.terminate()
        self.process.wait()

    @contextlib.contextmanager
    def stopped(self):
        self.stop()
        try:
            yield
        finally:
            self.start()


@pytest.fixture(scope="module")
def sshd(tmp_path_factory):
    server = Sshd(tmp_path_factory.mktemp("sshd"))
    server.start()
    yield server
    server.stop()
