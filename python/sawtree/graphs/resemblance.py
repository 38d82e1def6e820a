"""Signs that a file which reads as an edge list was meant as something else."""

import unicodedata

import numpy as np

from sawtree.graphs.labels import TextLabels
from sawtree.graphs.layout import NUMBER
from sawtree.graphs.source import shown


def lookalikes(names: TextLabels) -> str:
    """Two names that differ only in letter case or Unicode form, if there are any."""
    keys = np.fromiter(map(hash, map(_folded, names)), np.int64)  # a set would take far more
    ordered = np.sort(keys)
    suspects = np.flatnonzero(np.isin(keys, ordered[1:][ordered[1:] == ordered[:-1]]))
    first: dict[str, str] = {}
    for name in (names[vertex] for vertex in suspects):
        if (twin := first.setdefault(_folded(name), name)) != name:
            return f"{shown(twin)} and {shown(name)}"
    return ""


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold()


def is_adjacency(rows: list[list[str]]) -> bool:
    """Whether the first rows of a square table have only 0 and 1, or are symmetric."""
    if len({len(row) for row in rows}) > 1 or not all(all(map(NUMBER.fullmatch, r)) for r in rows):
        return False
    corner = np.array([row[: len(rows)] for row in rows], float)
    symmetric = (corner == corner.T).all() and not corner.diagonal().any()
    return bool(symmetric or np.isin(corner, (0, 1)).all())


def lists_neighbours(rows: list[list[str]]) -> bool:
    """Whether each row is a vertex and several others, whose rows name it in turn."""
    lists = {row[0]: set(row[1:]) for row in rows}
    mutual = [u != v and u in lists[v] for u in lists for v in lists[u] if v in lists]
    return len(lists) == len(rows) and min(map(len, rows)) > 2 and bool(mutual) and all(mutual)


def has_ends_in_third_column(rows: list[list[str]], columns: tuple[int, int]) -> bool:
    """As in 'ann knows bob', or in DIMACS's 'e 1 2' without its header."""
    if columns != (0, 1) or min(map(len, rows)) < 3:
        return False
    firsts = {row[0] for row in rows}
    return firsts == {"e"} or any(r[2] in firsts and not NUMBER.fullmatch(r[2]) for r in rows)
