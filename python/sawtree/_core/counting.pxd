from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libcpp.string cimport string
from libcpp.vector cimport vector

from sawtree._core.support cimport Control, raise_exception


cdef extern from "counting_glue.hpp" namespace "sawtree::python":
    Control counting_control(unsigned threads, object report, object memory, object delegate)
    void raise_counting_exception()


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

    cdef cppclass Bytes "std::span<std::uint8_t>":
        Bytes()
        Bytes(uint8_t*, size_t)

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
        Interval marginal(uint32_t v, double tolerance, double most_work) except +raise_exception
        Interval edge_marginal(Edge, double tolerance, double most_work) except +raise_exception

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

    cdef enum class Method:
        kAuto
        kSaw
        kExact
        kWindow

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
        Refinement log_partition(const Model&, Method)

        @staticmethod
        Refinement marginals(const Model&, vector[uint32_t] vertices, bint edges, Method)

        Outcome narrow(const Goal&, const Control&) except +raise_counting_exception
        Outcome cut_at_depth(uint32_t depth, const Goal&, const Control&) except +raise_exception
        Interval total() except +raise_exception
        IntervalSpan probabilities(size_t i) except +raise_exception
        vector[Method] methods() except +raise_exception
        string serve(const string& task, double seconds, const Control&) except +raise_exception


cdef extern from "sawtree/counting/exact.hpp" namespace "sawtree" nogil:
    vector[uint64_t] count_configurations(
        const Model&, const Control&
    ) except +raise_counting_exception
    vector[vector[uint64_t]] count_by_size(
        const Model&, const Control&
    ) except +raise_counting_exception


cdef extern from "sawtree/counting/sampler.hpp" namespace "sawtree" nogil:
    cdef cppclass Sampler:
        Sampler(
            const Model&, size_t places, double tv, Method, const Control&
        ) except +raise_counting_exception
        Method method()
        void draw(
            uint64_t seed, uint64_t first, size_t count, Bytes rows, const Control&
        ) except +raise_counting_exception
