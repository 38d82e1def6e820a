from libc.stdint cimport int8_t, int32_t, int64_t
from libcpp.vector cimport vector

from sawtree._core.lattice cimport Lattice
from sawtree._core.support cimport Control, Storage, raise_exception


cdef extern from "sawtree/lattice/adaptive.hpp" namespace "sawtree" nogil:
    const size_t kMostAdaptiveStates

    cdef cppclass Automaton:
        vector[int8_t] symmetries
        vector[int64_t] cell_starts
        vector[int8_t] cells
        vector[int8_t] moves
        vector[int32_t] successors
        vector[int8_t] frames

    cdef cppclass GrowthCertificate:
        Automaton automaton
        vector[int64_t] weights
        double upper

    cdef cppclass MixingCertificate:
        Automaton automaton
        size_t sets
        vector[double] intercepts
        vector[double] slopes
        vector[double] tangents
        double activity

    cdef cppclass Budget:
        size_t states
        double seconds

    GrowthCertificate c_adaptive_bound "sawtree::adaptive_bound" (
        const Lattice&, bint weitz, const Budget&, GrowthCertificate seed, const Control&,
        const Storage&
    ) except +raise_exception

    MixingCertificate c_mixing_bound "sawtree::mixing_bound" (
        const Lattice&, const Budget&, double wanted, const Control&, const Storage&
    ) except +raise_exception
