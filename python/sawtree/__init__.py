"""Proven bounds from self-avoiding-walk trees."""

from sawtree import theory
from sawtree._control import Progress
from sawtree.errors import JobTooLarge, SawtreeError
from sawtree.graphs import Graph, as_graph, read_graph
from sawtree.lattices.bounds import ConnectiveBound, branching_matrix, connective_bound
from sawtree.lattices.growth import growth_bound
from sawtree.lattices.walks import count_walks

__version__ = "0.1.0"

__all__ = [
    "ConnectiveBound",
    "Graph",
    "JobTooLarge",
    "Progress",
    "SawtreeError",
    "as_graph",
    "branching_matrix",
    "connective_bound",
    "count_walks",
    "growth_bound",
    "read_graph",
    "theory",
]
