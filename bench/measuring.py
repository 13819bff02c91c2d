"""What the benchmarks of `make bench-more` share."""
import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).resolve().parents[1]


class Result(NamedTuple):
    output: str
    errors: str
    # With that of its children.
    cpu_seconds: float
    # Of its largest process.
    peak_mib: float


def parser_for(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--daybook", type=lambda text: os.path.abspath(text),
                        default=os.environ.get("DAYBOOK", str(ROOT / "build/bin/daybook")))
    return parser


def run(*command: object, expect: int = 0, **options: Any) -> Result:
    """Ends the benchmark unless the command exits with `expect`."""
    words = [str(word) for word in command]
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        child = subprocess.Popen(words, stdout=output, stderr=errors, **options)
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        result = Result(output.read(), errors.read(), usage.ru_utime + usage.ru_stime,
                        usage.ru_maxrss / 1024)
    if child.returncode != expect:
        sys.exit(f"{' '.join(words)}: exit {child.returncode}\n{result.errors}")
    return result


def judge(what: str, value: float, most: float, least: float = 0) -> bool:
    met = least <= value <= most
    limit = f"{least:g} to {most:g}" if least else f"at most {most:g}"
    print(f"  {what:<52}{value:9.3f}   {limit}{'' if met else '   MISSED'}", flush=True)
    return met
