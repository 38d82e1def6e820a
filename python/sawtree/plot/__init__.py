"""Pictures on matplotlib axes. matplotlib is imported when one is drawn."""

from sawtree.plot.lattices import bound_against_cost, state

__all__ = ["bound_against_cost", "state"]
