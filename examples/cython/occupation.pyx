# cython: boundscheck=False
"""The hard-core model from Cython. `edges` is what `sawtree.Graph.edges` holds."""

from libc.stdint cimport uint32_t
from libcpp.memory cimport unique_ptr

from sawtree.cpp cimport (
    Control, Doubles, Edge, Edges, Goal, Interval, LiveModel, Method, Model, Refinement, kWorkPerSecond,
    make_control,
)

import numpy as np


cdef Edges as_edges(const uint32_t[:, ::1] edges):
    if edges.shape[1] != 2:
        raise ValueError("edges must have two columns")
    return Edges(<const Edge*> &edges[0, 0], edges.shape[0])


cdef Doubles as_doubles(const double[::1] values):
    return Doubles(&values[0], values.shape[0])


def marginals(edges, activities, double tolerance):
    """Each vertex's lower and upper bound. The walker runs without the GIL."""
    cdef unique_ptr[Model] model
    model.reset(new Model(Model.hard_core(as_edges(edges), as_doubles(activities))))
    result = np.empty((len(activities), 2))
    cdef double[:, ::1] bounds = result
    cdef Interval p
    cdef uint32_t v
    with nogil:
        for v in range(bounds.shape[0]):
            p = model.get().marginal(v, tolerance, 0.01 * kWorkPerSecond)
            bounds[v, 0], bounds[v, 1] = p.lower, p.upper
    return result


def log_partition_without(edges, activities, vertices, double tolerance):
    """Bounds on ln Z with some vertices kept empty. Ctrl-C stops it."""
    cdef unique_ptr[LiveModel] live
    live.reset(new LiveModel(LiveModel.hard_core(as_edges(edges), as_doubles(activities))))
    for v in vertices:
        live.get().pin_vertex(v, False)

    cdef unique_ptr[Refinement] refinement
    refinement.reset(new Refinement(Refinement.log_partition(live.get().snapshot(), Method.kAuto)))
    cdef Control control = make_control(2, None)
    cdef Goal goal
    goal.tolerance = tolerance
    with nogil:
        refinement.get().narrow(goal, control)
    cdef Interval total = refinement.get().total()
    return total.lower, total.upper
