"""A real Prometheus with loaded history, and servers that misbehave as no real one will."""
import contextlib
import socket
import sys
import threading
from datetime import datetime, timezone

from support.program import ROOT

sys.path.insert(0, str(ROOT / "examples/job-summary"))
from local_prometheus import free_port, load, serving  # noqa: E402, F401


def unix(text):
    return int(datetime.fromisoformat(text).replace(tzinfo=timezone.utc).timestamp())


def sampled(first, last, value, step=60, gap=None):
    """Samples from `first` to `last`, but none in `gap`. `value` may be a function of the seconds
    since `first`."""
    hole = range(*map(unix, gap)) if gap else ()
    return [(moment, value(moment - unix(first)) if callable(value) else value)
            for moment in range(unix(first), unix(last) + 1, step) if moment not in hole]


def http(code, body):
    return f"HTTP/1.1 {code} X\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()


class Babbler:
    """Answers whatever comes with `reply`, and then stays silent. `heard` has what came."""

    def __init__(self, reply=b""):
        self.reply, self.heard, self.connections = reply, [], []
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]

    def __enter__(self):
        threading.Thread(target=self.accept, daemon=True).start()
        return self

    def __exit__(self, *_):
        for each in [self.listener, *self.connections]:
            with contextlib.suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
            each.close()

    def accept(self):
        with contextlib.suppress(OSError):
            while True:
                self.connections.append(self.listener.accept()[0])
                threading.Thread(target=self.talk, args=self.connections[-1:], daemon=True).start()

    def talk(self, connection):
        with contextlib.suppress(OSError):
            while request := connection.recv(65536):
                self.heard.append(request)
                connection.sendall(self.reply)
