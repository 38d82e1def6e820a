"""The monomer-dimer model: matchings, weighted by their edges' activities."""

from collections.abc import Hashable
from contextlib import suppress
from typing import Any

import numpy as np

from sawtree.counting.activities import Activity
from sawtree.counting.model import FREE, Conditioned, Model
from sawtree.counting.places import Places, describe
from sawtree.graphs import as_graph


class MonomerDimer(Model):
    """The monomer-dimer model on a graph: anything that `as_graph` takes, but for a multigraph.

    `activity` is the dimer activity: one number, one for each edge in the order of `graph.edges`,
    or a mapping from pairs of labels. At activity 1, Z is the number of matchings. `given` pins
    edges either way, and vertices as monomers (True).

    >>> model = MonomerDimer([("a", "b"), ("b", "c")], activity=2)
    >>> 3 / 5 in model.marginal("a"), 2 / 5 in model.marginal(("a", "b"))
    (True, True)
    """

    _name = "monomer-dimer"
    _on_edges = True

    def __init__(self, graph: Any, activity: Activity = 1.0) -> None:
        graph = as_graph(graph)
        if graph.parallel_edges:
            raise ValueError(
                f"this multigraph has parallel edges ({graph.parallel_edges:,}), which could count "
                "as one dimer or as several; pass a simple graph, and to count them as several, "
                "add up their activities"
            )
        super().__init__(graph, activity)

    def _locate(self, where: Hashable) -> tuple[Places, int]:
        if not isinstance(where, tuple | frozenset) or len(where) != 2:
            return self._vertices, self._vertices.find(where)
        vertex = self._graph.find(where)
        if vertex < 0:
            return self._edges, self._edges.find(where)
        edge = None
        with suppress(ValueError):
            edge = self._edges.find(where)
        if edge is not None:
            raise ValueError(f"{where!r} names both a vertex and an edge; relabel the graph")
        return self._vertices, vertex

    def _condition(self) -> Conditioned:
        for vertex in np.flatnonzero(self._vertex_pins == 0)[:1]:
            raise ValueError(
                f"{describe(self._vertices, vertex)} cannot be pinned False, since the recursion's "
                "bounds would fail; pin one of its edges True instead"
            )
        u, v = self._graph.edges.T
        present = self._edge_pins == 1
        covering = np.bincount(self._graph.edges[present].ravel(), minlength=self._graph.n_vertices)
        uses = covering + (self._vertex_pins == 1)
        for vertex in np.flatnonzero(uses > 1)[:1]:
            how = (
                "in two pinned edges" if covering[vertex] > 1 else "a monomer, and in a pinned edge"
            )
            raise ValueError(f"{describe(self._vertices, vertex)} is {how}")
        pinned = self._pinned_activities(self._edges, self._edge_pins)

        used = uses > 0
        free = (self._edge_pins == FREE) & (self._activities > 0) & ~used[u] & ~used[v]
        vertices = (covering == 0).astype(np.int8)  # A vertex with no free edge is decided.
        vertices[u[free]] = vertices[v[free]] = FREE
        return Conditioned(
            self._activities * free, pinned, vertices, present - free.astype(np.int8)
        )
