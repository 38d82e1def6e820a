"""One exact count by a peer: `PEER FILE MODEL`. Prints ln Z and the seconds, without imports."""

import math
import sys
import time
from itertools import combinations

import cotengra
import networkx as nx
import numpy as np
import pyganak


def with_ganak(graph: nx.Graph, model: str) -> float:
    """A clause for each edge; for matchings, of the line graph."""
    if model == "monomer-dimer":
        numbers = {frozenset(edge): i for i, edge in enumerate(graph.edges)}
        stars = ([numbers[frozenset(edge)] for edge in graph.edges(v)] for v in graph)
        size, conflicts = len(numbers), [pair for star in stars for pair in combinations(star, 2)]
    else:
        size, conflicts = len(graph), list(graph.edges)
    counter = pyganak.Counter()
    counter.new_vars(size)
    counter.add_clauses([[-u - 1, -v - 1] for u, v in conflicts])
    return math.log(counter.count())


def with_cotengra(graph: nx.Graph, model: str, optimize: object) -> float:
    """A tensor for each edge; for matchings, for each vertex."""
    if model == "monomer-dimer":
        indices = [[frozenset(edge) for edge in graph.edges(v)] for v in graph]
        tensors = [1.0 * (np.indices([2] * len(star)).sum(0) <= 1) for star in indices]
    else:
        indices = list(graph.edges)
        tensors = [np.array([[1.0, 1.0], [1.0, 0.0]])] * len(indices)
    tree = cotengra.array_contract_tree(
        indices, (), shapes=[t.shape for t in tensors], optimize=optimize
    )
    if tree.contraction_width() > 29:
        sys.exit("too wide")
    return math.log(tree.contract(tensors))


if __name__ == "__main__":
    peer, path, model = sys.argv[1:]
    graph = nx.read_edgelist(path, nodetype=int)
    start = time.perf_counter()
    if peer == "pyganak":
        log_z = with_ganak(graph, model)
    elif peer == "cotengra, greedy":
        log_z = with_cotengra(graph, model, "greedy")
    else:
        search = cotengra.HyperOptimizer(max_time=2, minimize="combo", parallel=False)
        log_z = with_cotengra(graph, model, search)
    print(log_z, time.perf_counter() - start)
