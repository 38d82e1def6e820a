"""Graphs from files."""

import os
from pathlib import Path

from sawtree.graphs.graph import Graph

FORMATS = ("edgelist",)


def read_graph(path: str | os.PathLike[str], *, format: str | None = None) -> Graph:
    """The graph in a file of integer pairs."""
    rows = Path(path).read_text("utf-8-sig").splitlines()
    return Graph.from_edges(map(int, row.split()) for row in rows if row.strip())
