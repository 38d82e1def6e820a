"""Loading edge lists, beside igraph's readers."""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from harness import SEED, command_line, compare, python

# (labels, the format of a label, igraph's reader for them)
LISTS = [
    ("integers", "{}", "Read_Edgelist({!r}, directed=False)"),
    ("words", "v{}", "Read_Ncol({!r}, weights=False, directed=False)"),
]


def run(full: bool) -> None:
    # (vertices, edges): graphs as large as cubic ones, and a denser one.
    for n, m in [(1000, 1500), (10**6, 15 * 10**5)] + [(10**6, 10**7)] * full:
        for labels, label, reader in LISTS:
            edge_list(n, m, labels, label, reader)


def edge_list(n: int, m: int, labels: str, label: str, reader: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder) / "edges.txt")
        write_edges(path, n, m, label)
        walks = command_line(1, "walks", path, 1)  # Each edge is two walks of one step.
        rows = {
            "Python": python(f"sawtree.read_graph({path!r}).n_edges"),
            "command line": replace(walks, result=str(int(walks.result) // 2)),
            "igraph": python(f"igraph.Graph.{reader.format(path)}.ecount()", "import igraph"),
        }
    compare(f"edge list of {m:,} lines, labelled by {labels}", rows, expected=m, within=0)


def write_edges(path: str, n: int, m: int, label: str) -> None:
    """Writes m distinct random edges on n vertices, in random order."""
    rng = np.random.default_rng(SEED)
    # Each edge is one vertex and a step of under half way round a circle.
    steps, starts = np.divmod(rng.choice(n * (n // 2 - 1), m, replace=False), n)
    edges = np.stack((starts, (starts + steps + 1) % n), axis=1)
    with Path(path).open("w") as file:
        for block in np.array_split(edges, 100):
            file.write((f"{label} {label}\n" * len(block)).format(*block.ravel().tolist()))
