"""Pictures on matplotlib axes. matplotlib is imported when one is drawn."""

from sawtree.plot.meanfield import decision_graph, histogram, phase_diagram

__all__ = ["decision_graph", "histogram", "phase_diagram"]
