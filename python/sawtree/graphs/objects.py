"""Graphs from the objects of other libraries."""

import os
from collections.abc import Iterable
from itertools import chain
from typing import Any

import numpy as np

from sawtree.graphs.arrays import is_instance, is_sparse, number_pairs
from sawtree.graphs.files import read_graph
from sawtree.graphs.graph import Graph, simple_graph
from sawtree.graphs.labels import Ends, Labels, compact


def as_graph(graph: object) -> Graph:
    """The `Graph` that an object stands for.

    It may be a networkx, igraph or rustworkx graph, an adjacency matrix (SciPy sparse, or a square
    NumPy array), edges (pairs of labels, or an array of shape (m, 2)), or the path of a file.

    >>> as_graph([(10, 30), (30, 20), (20, 20)]).notes
    ('dropped 1 loop',)
    """
    if isinstance(graph, Graph):
        return graph
    if isinstance(graph, str | os.PathLike):
        return read_graph(graph)
    if is_instance(graph, "networkx", "Graph"):
        return _from_networkx(graph)
    if is_instance(graph, "igraph", "Graph"):
        return _from_igraph(graph)
    if is_instance(graph, "rustworkx", "PyGraph", "PyDiGraph"):
        return _from_rustworkx(graph)
    if is_sparse(graph):
        return Graph.from_adjacency(graph)
    if hasattr(graph, "__array__"):
        return _from_array(np.asarray(graph))
    if isinstance(graph, Iterable) and not isinstance(graph, bytes | dict):
        return Graph.from_edges(graph)
    raise TypeError(
        f"cannot make a graph of a {type(graph).__name__}; give a networkx, igraph or rustworkx "
        "graph, an adjacency matrix, a list of edges or the path of a file"
    )


def _from_array(table: Any) -> Graph:
    if table.shape == (2, 2) and table.dtype.kind in "iuf":
        raise ValueError(
            "a 2 x 2 array could be two edges or an adjacency matrix; "
            "say which with Graph.from_edges or Graph.from_adjacency"
        )
    if table.ndim == 2 and len(table) == table.shape[1] and table.dtype.kind in "biufc":
        return Graph.from_adjacency(table)
    if table.shape == (0,) or table.shape[1:] == (2,):
        return Graph.from_edges(table)
    raise ValueError(
        f"an array of {table.dtype} with shape {table.shape} is neither an adjacency matrix, "
        "a square of numbers, nor a list of edges, of shape (m, 2)"
    )


def _from_networkx(graph: Any) -> Graph:
    return _merged(*number_pairs(graph.edges(), graph), graph.is_directed())


def _from_igraph(graph: Any) -> Graph:
    ends = np.fromiter(chain.from_iterable(graph.get_edgelist()), np.uint32)
    labels: Labels = range(graph.vcount())
    notes = []
    if "name" in graph.vs.attributes():
        names = graph.vs["name"]
        if None not in names and len(set(names)) == len(names):
            labels = compact(names)
        else:
            notes.append("labelled the vertices by index: their names are missing or repeated")
    return _merged(labels, ends, graph.is_directed(), notes)


def _from_rustworkx(graph: Any) -> Graph:
    labels, ends = number_pairs(np.asarray(graph.edge_list()).reshape(-1, 2), graph.node_indices())
    return _merged(labels, ends, is_instance(graph, "rustworkx", "PyDiGraph"))


def _merged(labels: Labels, ends: Ends, directed: bool, notes: Iterable[str] = ()) -> Graph:
    return simple_graph(labels, ends, notes, pairs="multidigraph" if directed else "multigraph")
