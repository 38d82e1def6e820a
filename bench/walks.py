"""Walk counts on lattices and on random graphs, beside a plain depth-first search."""

import tempfile
from pathlib import Path

from graph_input import write_edges
from harness import THREADS, command_line, compare, program, python

# (lattice, length, walks): OEIS A001411 and A001412.
LATTICES = [("square", 23, 17266613812), ("cubic", 18, 2237723684094)]
LONG_LATTICES = [("square", 26, 329712786220), ("cubic", 20, 49917327838734)]

# (vertices, edges, length)
GRAPHS = [(1000, 1500, 11), (1000, 4000, 6), (10**6, 15 * 10**5, 4)]
LONG_GRAPHS = [(1000, 1500, 14), (10**6, 15 * 10**5, 6)]


def run(full: bool) -> None:
    for job in LATTICES + LONG_LATTICES * full:
        on_lattice(*job)
    with tempfile.TemporaryDirectory() as folder:
        for job in GRAPHS + LONG_GRAPHS * full:
            on_graph(*job, str(Path(folder) / "edges.txt"))


def on_lattice(lattice: str, length: int, expected: int) -> None:
    rows = {
        "C++, one thread": program("lattices_core", "walks", lattice, "saw", length, 1),
        "C++": program("lattices_core", "walks", lattice, "saw", length, THREADS),
        "Python": python(f"sawtree.count_walks({lattice!r}, {length}, threads={THREADS})[-1]"),
        "command line": command_line(-1, "walks", lattice, length, "--threads", THREADS),
    }
    if lattice == "square" and length <= 23:
        rows["baseline, one thread"] = program("lattices_baseline", "walks", length)
    compare(f"{lattice}, walks of length {length}", rows, expected, within=0)


def on_graph(n: int, m: int, length: int, path: str) -> None:
    write_edges(path, n, m, "{}")
    baseline = program("walks_core", path, length, 0)
    call = f"sawtree.count_walks(graph, {length}, threads={THREADS})[-1]"
    rows = {
        "C++, one thread": program("walks_core", path, length, 1),
        "C++": program("walks_core", path, length, THREADS),
        "Python": python(call, f"graph = sawtree.read_graph({path!r})"),
        "command line": command_line(-1, "walks", path, length, "--threads", THREADS),
        "baseline, one thread": baseline,
    }
    title = f"{n:,} vertices, {m:,} random edges, walks of length {length}"
    compare(title, rows, int(baseline.result), within=0)
