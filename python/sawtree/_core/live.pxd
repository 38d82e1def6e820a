# The C++ `LiveModel`, for Cython code that runs without the GIL. Its header says what each call does.
from libc.stdint cimport int8_t, uint32_t
from libcpp.memory cimport shared_ptr

from sawtree._core.counting cimport Doubles, Edges, Graph, Interval, Model, Status
from sawtree._core.support cimport Control, raise_exception


cdef extern from "sawtree/counting/live_model.hpp" namespace "sawtree" nogil:
    cdef enum class Pin(int8_t):
        kFree
        kFalse
        kTrue

    cdef enum class ConflictKind "sawtree::Conflict::Kind":
        kNone
        kPinnedOtherwise
        kNoActivity
        kOccupiedNeighbour
        kTwoEdges
        kMonomerInEdge
        kNotMonomer

    cdef cppclass Conflict:
        ConflictKind kind
        uint32_t place

    cdef struct Answer:
        Interval interval
        Status status

    cdef cppclass Activities "std::span<const double>":
        const double& operator[](size_t)
        size_t size()

    cdef cppclass Pins "std::span<const sawtree::Pin>":
        const Pin& operator[](size_t)
        size_t size()

    cdef cppclass LiveModel:
        # These two, and `snapshot`, go straight into a `new`, which translates their exceptions.
        @staticmethod
        LiveModel hard_core(Edges edges, Doubles activities)

        @staticmethod
        LiveModel monomer_dimer(size_t vertices, Edges edges, Doubles activities)

        LiveModel(const LiveModel&) except +raise_exception
        Model snapshot()

        const Graph& graph()
        bint on_edges()
        Activities activities()
        Pins vertex_pins()
        Pins edge_pins()

        void set_activity(uint32_t place, double activity) except +raise_exception
        void pin_vertex(uint32_t vertex, bint value) except +raise_exception
        void pin_edge(uint32_t edge, bint value) except +raise_exception
        void unpin_vertex(uint32_t vertex) except +raise_exception
        void unpin_edge(uint32_t edge) except +raise_exception
        Conflict vertex_conflict(uint32_t vertex, bint value) except +raise_exception
        Conflict edge_conflict(uint32_t edge, bint value) except +raise_exception

        Answer marginal(uint32_t vertex, double tolerance) except +raise_exception
        Answer marginal(uint32_t vertex, double tolerance, const Control&) except +raise_exception
        Answer edge_marginal(uint32_t edge, double tolerance) except +raise_exception
        Answer edge_marginal(
            uint32_t edge, double tolerance, const Control&
        ) except +raise_exception
        Interval quick_marginal(
            uint32_t vertex, double tolerance, const Control&
        ) except +raise_exception
        Interval quick_edge_marginal(
            uint32_t edge, double tolerance, const Control&
        ) except +raise_exception


# The `core` of a `sawtree.LiveModel`.
cdef class Live:
    cdef shared_ptr[LiveModel] shared

    # The model, to ask or to change. It is yours for as long as nothing else uses this object.
    cdef LiveModel* model(self) except NULL
