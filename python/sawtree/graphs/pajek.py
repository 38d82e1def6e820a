"""Pajek networks, alone or in a project file."""

from array import array
from collections.abc import Callable, Iterator

import numpy as np

from sawtree._core.input import split_row
from sawtree.graphs.graph import WEIGHTS_NOTE, Graph, simple_graph
from sawtree.graphs.markup import labels_from_names
from sawtree.graphs.source import Source, naturals, shown

_EDGE_SECTIONS = ("*edges", "*arcs", "*edgeslist", "*arcslist", "*matrix")

# Each of these has a *vertices section of its own, which holds values.
_DATA_SECTIONS = ("*partition", "*vector", "*permutation", "*cluster", "*hierarchy")


def read_pajek(source: Source) -> Iterator[Callable[[], Graph]]:
    network = None
    in_data = False
    for line in source.lines():
        if not (fields := split_row(line, " ")):
            continue
        keyword = fields[0].lower()
        if keyword in ("*network", *_DATA_SECTIONS):
            in_data = keyword != "*network"
        elif in_data:
            continue
        elif keyword == "*vertices" and (sizes := naturals(fields[1:3])):
            if network:
                yield network.finish()
            network = _Network(source, *sizes)
        elif network and keyword in _EDGE_SECTIONS:
            network.begin(keyword)
        elif network and not keyword.startswith("*"):
            network.add(fields)
        else:
            expected = "*Edges, *Arcs or the like" if network else "Pajek's '*Vertices NUMBER'"
            raise source.error(f"expected {expected}, not {shown(line)}")
    if network:
        yield network.finish()


class _Network:
    def __init__(self, source: Source, n: int, first_mode: int = 0) -> None:
        source.check_size(n)
        self._source = source
        self._n = n
        self._first_mode = first_mode  # of a two-mode network: the rows of its matrix
        self._section = "*vertices"
        self._rows = 0  # so far in the section
        self._names: dict[int, str] = {}
        self._ends = array("I")
        self._weighted = False

    def begin(self, section: str) -> None:
        if self._section == "*matrix":
            self._source.check_count(self._first_mode or self._n, self._rows, "rows")
        self._section, self._rows = section, 0

    def add(self, fields: list[str]) -> None:
        self._rows += 1
        if self._section == "*vertices":
            (vertex,) = self._vertices(fields[:1])
            if vertex in self._names:
                raise self._source.error(f"vertex {vertex + 1} is declared twice")
            self._names[vertex] = fields[1] if len(fields) > 1 else ""
            return
        if self._section == "*matrix":
            vertex, neighbours = self._rows - 1, self._matrix_row(fields)
        elif self._section.endswith("list"):
            vertex, *neighbours = self._vertices(fields)
        elif len(fields) >= 2:
            vertex, *neighbours = self._vertices(fields[:2])
            self._weighted |= fields[2:3] not in ([], ["1"], ["1.0"])
        else:
            raise self._source.error("an edge needs two ends; the file may be cut short")
        for neighbour in neighbours:
            self._ends.extend((vertex, neighbour))

    def finish(self) -> Callable[[], Graph]:
        if self._section == "*vertices" and self._n:
            raise self._source.error(
                "no edges follow the vertices; the file is cut short, or needs an *Edges line"
            )
        self.begin("")
        return self._graph

    def _graph(self) -> Graph:
        names = [self._names[vertex] for vertex in sorted(self._names)]
        labels, notes = labels_from_names(names, range(1, self._n + 1))
        notes += [WEIGHTS_NOTE] * self._weighted
        return simple_graph(labels, np.frombuffer(self._ends, np.uint32), notes)

    def _vertices(self, fields: list[str]) -> list[int]:
        numbers = naturals(fields)
        if not numbers or min(numbers) < 1 or max(numbers) > self._n:
            found = shown(" ".join(fields))
            raise self._source.error(f"expected vertices from 1 to {self._n}, not {found}")
        return [number - 1 for number in numbers]

    def _matrix_row(self, fields: list[str]) -> list[int]:
        self._source.check_count(self._n - self._first_mode, len(fields), "columns")
        try:
            values = [float(field) for field in fields]
        except ValueError:
            raise self._source.error(f"expected numbers, not {shown(' '.join(fields))}") from None
        self._weighted |= not set(values) <= {0, 1}
        return [column for column, value in enumerate(values, self._first_mode) if value]
