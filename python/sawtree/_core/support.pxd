from libcpp.string cimport string


cdef extern from "sawtree/support/job.hpp" namespace "sawtree" nogil:
    cdef cppclass Control:
        unsigned threads


cdef extern from "sawtree/support/workspace.hpp" namespace "sawtree" nogil:
    cdef cppclass Storage:
        size_t memory_limit
        string scratch


cdef extern from "glue.hpp" namespace "sawtree::python":
    Control make_control(unsigned threads, object report)
    void raise_exception()
