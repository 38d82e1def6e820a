"""Proven bounds from self-avoiding-walk trees."""

from sawtree import meanfield, plot, theory
from sawtree._control import Progress
from sawtree.errors import JobTooLarge, SawtreeError
from sawtree.lattices.bounds import ConnectiveBound, branching_matrix, connective_bound
from sawtree.lattices.growth import growth_bound
from sawtree.lattices.walks import count_walks

__version__ = "0.1.0"

__all__ = [
    "ConnectiveBound",
    "JobTooLarge",
    "Progress",
    "SawtreeError",
    "branching_matrix",
    "connective_bound",
    "count_walks",
    "growth_bound",
    "meanfield",
    "plot",
    "theory",
]
