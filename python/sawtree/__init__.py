"""Proven bounds from self-avoiding-walk trees."""

from sawtree import plot, theory
from sawtree._control import Progress
from sawtree.errors import JobTooLarge, SawtreeError
from sawtree.lattices.bounds import ConnectiveBound, branching_matrix, connective_bound
from sawtree.lattices.checker import CertificateError, verify
from sawtree.lattices.growth import growth_bound
from sawtree.lattices.mixing import MixingBound, mixing_bound
from sawtree.lattices.walks import count_walks

__version__ = "0.1.0"

__all__ = [
    "CertificateError",
    "ConnectiveBound",
    "JobTooLarge",
    "MixingBound",
    "Progress",
    "SawtreeError",
    "branching_matrix",
    "connective_bound",
    "count_walks",
    "growth_bound",
    "mixing_bound",
    "plot",
    "theory",
    "verify",
]
