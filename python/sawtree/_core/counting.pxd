from libc.stdint cimport uint32_t, uint64_t
from libcpp.vector cimport vector

from sawtree._core.support cimport Control, raise_exception


cdef extern from "sawtree/support/interval.hpp" namespace "sawtree" nogil:
    cdef struct Interval:
        double lower
        double upper


cdef extern from "sawtree/graph/graph.hpp" namespace "sawtree" nogil:
    cdef struct Edge:
        uint32_t first
        uint32_t second


cdef extern from "<span>" nogil:
    cdef cppclass Edges "std::span<const sawtree::Edge>":
        Edges()
        Edges(const Edge*, size_t)

    cdef cppclass Vertices "std::span<const std::uint32_t>":
        Vertices()
        Vertices(const uint32_t*, size_t)

    cdef cppclass Doubles "std::span<const double>":
        Doubles()
        Doubles(const double*, size_t)

    cdef cppclass IntervalSpan "std::span<const sawtree::Interval>":
        const Interval& operator[](size_t)
        size_t size()


cdef extern from "sawtree/graph/graph.hpp" namespace "sawtree" nogil:
    cdef cppclass Graph:
        Graph(size_t vertices, Edges edges) except +raise_exception
        uint32_t begin(uint32_t vertex)
        uint32_t degree(uint32_t vertex)
        uint32_t edge(uint32_t slot)


cdef extern from "sawtree/graph/walk_counts.hpp" namespace "sawtree" nogil:
    vector[uint64_t] count_walks(
        const Graph&, Vertices starts, uint32_t length, const Control&
    ) except +raise_exception
    vector[double] estimate_walks(
        const Graph&, Vertices starts, uint32_t length
    ) except +raise_exception


cdef extern from "sawtree/counting/model.hpp" namespace "sawtree" nogil:
    const double kLargestActivity

    cdef cppclass Model:
        Model(const Model&) except +raise_exception
        Graph& graph()

        @staticmethod
        Model hard_core(
            Edges edges, Doubles activities, Doubles pinned
        )

        @staticmethod
        Model monomer_dimer(
            size_t vertices,
            Edges edges,
            Doubles activities,
            Doubles pinned,
        )


cdef extern from "sawtree/counting/refinement.hpp" namespace "sawtree" nogil:
    const double kWorkPerSecond

    cdef cppclass Goal:
        double tolerance
        double seconds
        double most_work
        double patience

    cdef enum class Status:
        kReached
        kTimedOut
        kTooCostly
        kExhausted

    cdef struct Outcome:
        Status status
        double work
        double forecast

    cdef cppclass Refinement:
        Refinement(Refinement) except +raise_exception

        @staticmethod
        Refinement log_partition(const Model&)

        @staticmethod
        Refinement marginals(const Model&, vector[uint32_t] vertices, bint edges)

        Outcome narrow(const Goal&, const Control&) except +raise_exception
        Outcome cut_at_depth(uint32_t depth, const Goal&, const Control&) except +raise_exception
        Interval total() except +raise_exception
        IntervalSpan probabilities(size_t i) except +raise_exception
