"""Samples through each sampler. The result is the mean number of vertices or edges in one."""

import shlex
import sys
import tempfile
from pathlib import Path

from graphs import MODELS, load, named, save
from harness import SEED, THREADS, process, program, python, show

QUICK = [("grid_16x16", 10_000), ("reg3_1000", 100), ("grid_50x50", 10)]
FULL = [("roads_3000", 10_000), ("reg3_100000", 10), ("grid_50x50", 100)]


def run(full: bool) -> None:
    with tempfile.TemporaryDirectory() as directory:
        for name, size in QUICK + FULL * full:
            path = save(named(name), Path(directory, "graph.txt"))
            for model in MODELS:
                print(f"{name}, {model}, {size:,} samples")
                show("C++", program("sampling_core", path, model, size, SEED, THREADS))
                for label, threads in (("Python, one thread", 1), ("Python", THREADS)):
                    call = f"model.sample({size}, seed={SEED}, threads={threads}).sum() / {size}"
                    show(label, python(call, load(path, model)))
                # The rows are counted in a pipe, since holding them would inflate later peaks.
                command = [sys.executable, "-m", "sawtree", "sample", path, "--model", model]
                command += ["--size", size, "--seed", SEED]
                row = process("sh", "-c", f"{shlex.join(map(str, command))} | wc -l")
                if int(row.result) != size:
                    sys.exit(f"expected {size} rows, not {row.result}")
                show("command line", row, "")
