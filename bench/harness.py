"""Timing through each interface. Every job has a process of its own, for its peak memory."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

ROOT = Path(__file__).parent.parent
BUILD = ROOT / "build" / "bench"

# A job is repeated, and its best time taken, until this many seconds or runs have gone into it.
REPEAT_SECONDS = 5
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


def build_programs() -> None:
    for arguments in (["-S", ROOT, "-B", BUILD, "-DSAWTREE_BENCH=ON"], ["--build", BUILD, "-j2"]):
        _run(["cmake", *arguments])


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
    whole = _best(lambda: _run([sys.executable, "-m", "sawtree", *arguments, "--json"]))
    return replace(whole, result=str(json.loads(whole.result)[field]))


def compare(title: str, rows: dict[str, Measurement], expected: float, within: float) -> None:
    """Prints the rows, and fails unless every result is the expected one."""
    print(title)
    for name, row in rows.items():
        print(f"  {name:22}{row}", flush=True)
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
    while len(runs) < most_runs and time.perf_counter() - start < REPEAT_SECONDS:
        runs.append(measure())
    return min(runs, key=lambda run: run.seconds)
