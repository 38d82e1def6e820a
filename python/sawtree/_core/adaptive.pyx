from cython.operator cimport dereference
from libc.string cimport memcpy
from libcpp.memory cimport unique_ptr
from libcpp.utility cimport move

from sawtree._core.support cimport make_control

import numpy as np

MOST_STATES = kMostAdaptiveStates

ctypedef fused Number:
    int8_t
    int32_t
    int64_t
    double


cdef take(vector[Number]& source, dtype):
    """Copies a vector to an array, and frees it."""
    array = np.empty(source.size(), dtype)
    cdef Number[::1] view = array
    cdef vector[Number] empty
    memcpy(&view[0], source.data(), source.size() * sizeof(Number))
    source.swap(empty)
    return array


cdef fill(vector[Number]& target, array, dtype):
    cdef const Number[::1] view = np.ascontiguousarray(array, dtype).ravel()
    target.resize(view.shape[0])
    if view.shape[0]:
        memcpy(target.data(), &view[0], view.shape[0] * sizeof(Number))


cdef dict take_automaton(Automaton& automaton):
    return {
        "symmetries": take[int8_t](automaton.symmetries, np.int8),
        "cell_starts": take[int64_t](automaton.cell_starts, np.int64),
        "cells": take[int8_t](automaton.cells, np.int8),
        "moves": take[int8_t](automaton.moves, np.int8),
        "successors": take[int32_t](automaton.successors, np.int32),
        "frames": take[int8_t](automaton.frames, np.int8),
    }


def adaptive_bound(
    str lattice, bint weitz, size_t states, double seconds, seed, size_t memory_limit,
    bytes scratch, unsigned threads, report,
):
    cdef Control control = make_control(threads, report)
    cdef Storage storage
    cdef Budget budget
    cdef GrowthCertificate found
    cdef unique_ptr[Lattice] base
    base.reset(new Lattice(lattice.encode()))
    storage.memory_limit, storage.scratch = memory_limit, scratch
    budget.states, budget.seconds = states, seconds
    if seed is not None:
        fill[int64_t](found.automaton.cell_starts, seed["cell_starts"], np.int64)
        fill[int8_t](found.automaton.cells, seed["cells"], np.int8)
        fill[int8_t](found.automaton.moves, seed["moves"], np.int8)
        fill[int64_t](found.weights, seed["weights"], np.int64)
    with nogil:
        found = c_adaptive_bound(dereference(base), weitz, budget, move(found), control, storage)
    arrays = take_automaton(found.automaton)
    arrays["weights"] = take[int64_t](found.weights, np.int64)
    return found.upper, arrays


def mixing_bound(
    str lattice, size_t states, double seconds, double wanted, size_t memory_limit,
    unsigned threads, report,
):
    cdef Control control = make_control(threads, report)
    cdef Storage storage
    cdef Budget budget
    cdef MixingCertificate found
    cdef unique_ptr[Lattice] base
    base.reset(new Lattice(lattice.encode()))
    storage.memory_limit = memory_limit
    budget.states, budget.seconds = states, seconds
    with nogil:
        found = c_mixing_bound(dereference(base), budget, wanted, control, storage)
    arrays = take_automaton(found.automaton)
    arrays["intercepts"] = take[double](found.intercepts, np.float64)
    arrays["slopes"] = take[double](found.slopes, np.float64)
    arrays["tangents"] = take[double](found.tangents, np.float64)
    return found.activity, found.sets, arrays
