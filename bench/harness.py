"""Timing through each interface. Every job has a process of its own, for its peak memory."""

import json
import os
import secrets
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

ROOT = Path(__file__).parent.parent
BUILD = ROOT / "build" / "bench"

THREADS = 2

# Every random input comes from this. It is put back in the environment, for the jobs to inherit.
SEED = int(os.environ.setdefault("SEED", str(secrets.randbelow(10**6))))

# A job is repeated, and its best time taken, until this many seconds or runs have gone into it.
_repeat_seconds = 5.0
MOST_RUNS = 5

# A job's peak memory starts at its parent's, so jobs are started by a process that stays small.
_LAUNCHER = ProcessPoolExecutor(1)


@dataclass(frozen=True)
class Measurement:
    result: str
    seconds: float
    peak_bytes: int

    def __str__(self) -> str:
        return f"{self.seconds:8.3f} s {self.peak_bytes / 1e6:6.0f} MB  {self.result}"


def prepare(full: bool) -> None:
    """Builds the C++ programs, and sets how long jobs are repeated."""
    global _repeat_seconds
    _repeat_seconds = 5.0 if full else 0.5
    for arguments in (["-S", ROOT, "-B", BUILD, "-DSAWTREE_BENCH=ON"], ["--build", BUILD, "-j2"]):
        _run(["cmake", *arguments])


def process(*command: object) -> Measurement:
    """A whole process, start-up included. The result is what it printed."""
    return _best(lambda: _run(list(command)))


def program(name: str, *arguments: object, runs: int = MOST_RUNS) -> Measurement:
    """One of the C++ programs here. It times itself."""
    return _best(lambda: _self_timed([BUILD / "bench" / name, *arguments]), runs)


def python(expression: str, setup: str = "") -> Measurement:
    """A Python expression, without the time for imports and `setup`."""
    code = (
        f"import time, sawtree\n{setup}\nstart = time.perf_counter()\n"
        f"print({expression}, time.perf_counter() - start)"
    )
    return _best(lambda: _self_timed([sys.executable, "-c", code]))


def command_line(field: str | int, *arguments: object) -> Measurement:
    """A whole `sawtree` command, start-up included. The result is one field of its JSON."""
    whole = process(sys.executable, "-m", "sawtree", *arguments, "--json")
    return replace(whole, result=str(json.loads(whole.result)[field]))


def show(name: str, row: Measurement, result: str | None = None) -> None:
    """Prints a row, with other text for its result if that is given."""
    print(f"  {name:22}{row if result is None else replace(row, result=result)}", flush=True)


def compare(title: str, rows: dict[str, Measurement], expected: float, within: float) -> None:
    """Prints the rows, and fails unless every result is the expected one.

    A row "X" is also compared with the row "X, one thread", if there is one.
    """
    print(title)
    for name, row in rows.items():
        alone = rows.get(f"{name}, one thread")
        gain = f" ({alone.seconds / row.seconds:.2f} times one thread)" if alone else ""
        show(name, row, row.result + gain)
        if not abs(float(row.result) - expected) <= within:
            sys.exit(f"{title}, {name}: expected {expected}")


def _run(command: list[object]) -> Measurement:
    return _LAUNCHER.submit(_launch, command).result()


def _launch(command: list[object]) -> Measurement:
    start = time.perf_counter()
    with subprocess.Popen([str(word) for word in command], stdout=subprocess.PIPE) as process:
        assert process.stdout is not None
        output = process.stdout.read().decode()
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"failed: {command}")
    unit = 1 if sys.platform == "darwin" else 1024
    return Measurement(output, time.perf_counter() - start, usage.ru_maxrss * unit)


def _self_timed(command: list[object]) -> Measurement:
    whole = _run(command)
    result, seconds = whole.result.split()
    return Measurement(result, float(seconds), whole.peak_bytes)


def _best(measure: Callable[[], Measurement], most_runs: int = MOST_RUNS) -> Measurement:
    start = time.perf_counter()
    runs = [measure()]
    while len(runs) < most_runs and time.perf_counter() - start < _repeat_seconds:
        runs.append(measure())
    return min(runs, key=lambda run: run.seconds)
