"""Git's own HTTP server, `git http-backend`, behind TLS and a token on loopback."""
import base64
import os
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest


def make_certificate(stem, name, issuer=None):
    """Writes STEM.key and STEM.pem: an authority or, with `issuer`, a server's certificate."""
    signing = ["-CA", f"{issuer}.pem", "-CAkey", f"{issuer}.key",
               "-addext", f"subjectAltName=DNS:{name}",
               "-addext", "basicConstraints=critical,CA:FALSE"] if issuer else []
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                    "ec_paramgen_curve:prime256v1", "-nodes", "-days", "2", "-subj", f"/CN={name}",
                    "-keyout", f"{stem}.key", "-out", f"{stem}.pem", *signing],
                   check=True, capture_output=True)
    return stem.with_suffix(".pem")


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def log_message(self, *_):
        pass

    def answer(self, status, headers=(), body=b""):
        self.send_response(status)
        for name, value in [*headers, ("Content-Length", len(body))]:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def read_body(self):
        if self.headers.get("Transfer-Encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = b""
        while size := int(self.rfile.readline(), 16):
            body += self.rfile.read(size + 2)[:-2]
        self.rfile.readline()
        return body

    def token(self):
        credential = self.headers.get("Authorization", "").removeprefix("Basic ")
        return base64.b64decode(credential).decode().partition(":")[2]

    def backend(self, body):
        url = urlsplit(self.path)
        environment = {
            "PATH": os.environ["PATH"], "GIT_PROJECT_ROOT": str(self.server.root),
            "GIT_HTTP_EXPORT_ALL": "1", "REMOTE_USER": "lab", "REQUEST_METHOD": self.command,
            "PATH_INFO": url.path, "QUERY_STRING": url.query, "CONTENT_LENGTH": str(len(body)),
            "CONTENT_TYPE": self.headers.get("Content-Type", "")}
        output = subprocess.run(["git", "http-backend"], input=body, env=environment,
                                capture_output=True, check=False).stdout
        head, _, content = output.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return int(headers.pop("Status", "200").split()[0]), headers.items(), content

    def serve(self):
        server, body = self.server, self.read_body()
        server.tokens_seen.append(self.token())
        if server.redirect:
            return self.answer(302, [("Location", server.redirect + self.path)])
        pushing = "git-receive-pack" in self.path
        anonymous_read = server.public and not pushing
        if not anonymous_read and self.token() not in (server.token, server.read_only_token):
            return self.answer(401, [("WWW-Authenticate", 'Basic realm="git"')])
        if pushing and self.token() != server.token:
            return self.answer(403)
        fault = server.push_fault if self.path.endswith("/git-receive-pack") else None
        if fault is None:
            return self.answer(*self.backend(body))
        if fault == "silent":
            server.pushing.set()
            server.closing.wait()
        else:
            self.backend(body[:len(body) // 2] if fault == "cut" else body)
        self.close_connection = True
        return None

    do_GET = do_POST = serve


class HttpsGit(ThreadingHTTPServer):
    """Serves the repositories under `root`.

    `push_fault` makes the server vanish during a push: "cut" after half the pack, "unanswered"
    after taking all of it, "silent" without closing the connection.
    """

    token, read_only_token = "lab-token-may-write", "lab-token-may-read"
    public = False

    def __init__(self, root):
        super().__init__(("127.0.0.1", 0), Handler)
        self.root, self.push_fault, self.redirect, self.tokens_seen = root, None, None, []
        self.pushing, self.closing = threading.Event(), threading.Event()
        self.ca_file = make_certificate(root / "authority", "Lab authority")
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(make_certificate(root / "server", "localhost", root / "authority"),
                                root / "server.key")
        self.socket = context.wrap_socket(self.socket, server_side=True)

    def handle_error(self, *_):
        """Clients that hang up are part of the tests."""

    def url(self, path):
        return f"https://localhost:{self.server_port}/{path.relative_to(self.root)}"


@pytest.fixture
def https_git(tmp_path):
    with HttpsGit(tmp_path) as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.05,))
        thread.start()
        yield server
        server.closing.set()
        server.shutdown()
        thread.join()
