"""A real slapd on loopback, with 1,201 accounts and 3 groups.

Anyone gets slapd's default limit of 500 entries. READER may page through them all.
"""
import contextlib
import socket
import subprocess
import time

import pytest

from labs.https_git_lab import make_certificate
from labs.sshd_lab import free_port

BASE = "dc=example,dc=org"
READER, PASSWORD = f"cn=reader,{BASE}", "lab-ldap-password"


def entries():
    yield f"dn: {BASE}\nobjectClass: dcObject\nobjectClass: organization\no: Example\n"
    yield f"dn: {READER}\nobjectClass: person\nsn: reader\nuserPassword: {PASSWORD}\n"
    for number in range(1201):
        yield (f"dn: uid=holder{number},{BASE}\nobjectClass: account\nobjectClass: posixAccount\n"
               f"cn: Holder\nuidNumber: {70000 + number}\ngidNumber: 100\nhomeDirectory: /\n")
    for number in range(3):
        yield f"dn: cn=group{number},{BASE}\nobjectClass: posixGroup\ngidNumber: {100 + number}\n"


class Slapd:
    def __init__(self, folder):
        self.port, self.tls_port = free_port(), free_port()
        self.ca_file = make_certificate(folder / "authority", "Lab authority")
        certificate = make_certificate(folder / "server", "127.0.0.1", folder / "authority")
        self.password_file = folder / "password"
        self.password_file.write_text(PASSWORD + "\n")
        self.config = folder / "slapd.conf"
        self.config.write_text("\n".join([
            *(f"include /etc/ldap/schema/{name}.schema" for name in ("core", "cosine", "nis")),
            "modulepath /usr/lib/ldap", "moduleload back_mdb",
            f"TLSCertificateFile {certificate}", f"TLSCertificateKeyFile {folder}/server.key",
            "database mdb", f"suffix {BASE}", f"directory {folder}", "dbnosync",
            f'limits dn.exact="{READER}" size.prtotal=unlimited', ""]))
        subprocess.run(["/usr/sbin/slapadd", "-q", "-f", self.config], input="\n".join(entries()),
                       text=True, check=True)

    def settings(self, **changes):
        """`sources.directory` for READER, over TLS."""
        return {"enabled": True, "ldap_uri": f"ldaps://127.0.0.1:{self.tls_port}", "base_dn": BASE,
                "ca_file": str(self.ca_file), "bind_dn": READER,
                "bind_password_file": str(self.password_file), **changes}

    def await_listening(self, process):
        deadline = time.monotonic() + 60
        while process.poll() is None and time.monotonic() < deadline:
            with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
                return
            time.sleep(0.05)
        raise RuntimeError("slapd did not start")


@pytest.fixture(scope="module")
def slapd(tmp_path_factory):
    server = Slapd(tmp_path_factory.mktemp("slapd"))
    addresses = f"ldaps://127.0.0.1:{server.tls_port} ldap://127.0.0.1:{server.port}"
    with subprocess.Popen(["/usr/sbin/slapd", "-d", "0", "-f", server.config,
                           "-h", addresses]) as process:
        try:
            server.await_listening(process)
            yield server
        finally:
            process.terminate()
