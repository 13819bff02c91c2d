"""Runs the built `daybook`. The variable DAYBOOK names it; by default build/bin/daybook."""
import os
import resource
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
DAYBOOK = Path(os.environ.get("DAYBOOK", ROOT / "build/bin/daybook")).resolve()


def daybook(*arguments, expect=0, env=None, timeout=300, **options):
    """Asserts the exit code, unless `expect` is None. `env` adds to the environment."""
    result = subprocess.run(
        [DAYBOOK, *map(str, arguments)], capture_output=True, text=True, errors="replace",
        env={**os.environ, **(env or {})}, timeout=timeout, check=False,
        **({} if {"input", "stdin"} & set(options) else {"stdin": subprocess.DEVNULL}), **options)
    assert expect in (None, result.returncode), (
        f"exit {result.returncode}, expected {expect}\n{result.stdout}{result.stderr}")
    return result


def memory_cap(mib):
    """`ulimit -d`, for `preexec_fn`. Skips the test if the program cannot start under it."""
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (mib << 20, mib << 20))

    if daybook("--version", expect=None, preexec_fn=cap).returncode != 0:
        pytest.skip("a sanitized program cannot start under a cap")
    return cap


def git(repository, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@cluster.example"]
    return subprocess.run(["git", *identity, "-C", repository, *arguments], capture_output=True,
                          text=True, check=True).stdout.strip()
