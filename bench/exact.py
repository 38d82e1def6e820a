"""The exact sweep beside pyganak and cotengra. Every time includes the search for an order."""

import importlib.util
import math
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from graphs import MODELS, load, named, save
from harness import THREADS, command_line, compare, program, python

QUICK = ["grid_10x10", "reg3_60", "gnp3_100", "cube_4x4x4"]
FULL = ["grid_16x16", "grid_20x20", "grid_30x30", "reg3_100", "reg3_150", "reg3_200", "gnp3_200"]
FULL += ["cube_5x5x5", "cube_6x6x6", "grid_50x50", "reg3_1000", "gnp3_1000"]
PEERS = ["pyganak", "cotengra, greedy", "cotengra, searching"]


def peer(name: str, path: Path, model: str, seconds: float) -> tuple[float, float] | None:
    """ln Z and the time, unless the peer runs out of time or finds the graph too wide."""
    command = [sys.executable, Path(__file__).with_name("exact_peers.py"), name, path, model]
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=seconds + 1)
    except subprocess.TimeoutExpired:
        return None
    if done.returncode != 0 and "too wide" not in done.stderr and "MemoryError" not in done.stderr:
        sys.exit(f"{name} failed: {done.stderr[-500:]}")
    return None if done.returncode else tuple(map(float, done.stdout.split()[-2:]))


def against_peers(directory: Path, names: list[str], seconds: float) -> None:
    """pyganak gives an integer and cotengra a float, but `count()` is held to the faster."""
    print(f"{'seconds':26}{'count()':>9}{'ln Z':>9}", *(f"{name:>19}" for name in PEERS), " ratio")
    for name in names:
        path = save(named(name, seed=1), directory / "graph.txt")
        for model in MODELS:
            theirs = [peer(other, path, model, seconds) for other in PEERS]
            if not any(theirs):
                print(f"{name:11}{model:15} no peer finishes", flush=True)
                continue
            setup = f"import math; {load(path, model)}"
            ours = [
                python(f"math.log(model.count(threads={THREADS}))", setup),
                python(f"model.log_partition(method='exact', threads={THREADS}).lower", setup),
            ]
            logs = [float(row.result) for row in ours] + [found[0] for found in theirs if found]
            if max(logs) - min(logs) > 1e-9:
                sys.exit(f"{name}, {model}: the counts differ: {logs}")
            ratio = min(found[1] for found in theirs if found) / ours[0].seconds
            times = (f"{found[1]:19.3f}" if found else f"{'-':>19}" for found in theirs)
            print(
                f"{name:11}{model:15}{ours[0].seconds:9.4f}{ours[1].seconds:9.4f}",
                *times,
                f"{ratio:6.1f}",
                flush=True,
            )


def each_interface(path: Path, name: str, model: str) -> None:
    setup = f"import math; {load(path, model)}"
    log_z = "model.log_partition(method='exact', threads={}).lower"
    rows = {
        "ln Z in C++": program("counting_core", path, model, 1e-6, THREADS, "exact"),
        "ln Z, one thread": python(log_z.format(1), setup),
        "ln Z": python(log_z.format(THREADS), setup),
        "count(), one thread": python("math.log(model.count(threads=1))", setup),
        "count()": python(f"math.log(model.count(threads={THREADS}))", setup),
    }
    whole = command_line("count", "count", path, "--model", model, "--exact")
    rows["count --exact"] = replace(whole, result=str(math.log(int(whole.result))))
    compare(f"{name}, {model}, shuffled", rows, float(rows["count()"].result), 1e-9)


def run(full: bool) -> None:
    with tempfile.TemporaryDirectory() as directory:
        if all(map(importlib.util.find_spec, ["pyganak", "cotengra", "kahypar"])):
            against_peers(Path(directory), QUICK + FULL * full, 20 if full else 3)
        else:
            print('The peers are left out. To have them: pip install ".[bench]"')
        cases = [("grid_20x20", model) for model in MODELS] + [("grid_30x30", "hard-core")] * full
        for name, model in cases:
            each_interface(save(named(name), Path(directory, "graph.txt")), name, model)
