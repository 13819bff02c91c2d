"""A real Prometheus on loopback, with made-up history. The labs and the benchmark use it too."""
import contextlib
import socket
import subprocess
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

# A series, such as 'up{instance="a"}', to its pairs of Unix time and value in ascending time.
History = Mapping[str, Iterable[tuple[float, float]]]


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def load(folder: Path, history: History) -> None:
    """Adds `history` to the database in `folder`, with promtool."""
    folder.mkdir(parents=True, exist_ok=True)
    text = folder / "history.txt"
    with text.open("w") as file:
        for series, samples in history.items():
            file.writelines(f"{series} {value} {moment}\n" for moment, value in samples)
        file.write("# EOF\n")
    # promtool reads the whole file once for each block, and a block is two hours by default.
    subprocess.run(["promtool", "tsdb", "create-blocks-from", "openmetrics", "--quiet",
                    "--max-block-duration=5000h", text, folder / "data"], check=True)
    text.unlink()


@contextlib.contextmanager
def serving(folder: Path, config: str = "", flags: Sequence[str] = ()) -> Iterator[str]:
    """Serves the database in `folder`, and gives the server's HOST:PORT."""
    address, log = f"127.0.0.1:{free_port()}", folder / "prometheus.log"
    (folder / "prometheus.yml").write_text(config)
    with log.open("w") as errors, subprocess.Popen(
            ["prometheus", f"--config.file={folder}/prometheus.yml",
             f"--storage.tsdb.path={folder}/data", "--storage.tsdb.retention.time=100y",
             f"--web.listen-address={address}", *flags], stderr=errors) as server:
        try:
            deadline = time.monotonic() + 120
            while "Server is ready" not in log.read_text():
                if server.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"Prometheus did not start:\n{log.read_text()}")
                time.sleep(0.05)
            yield address
        finally:
            server.terminate()
