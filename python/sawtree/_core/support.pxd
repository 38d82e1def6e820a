from libcpp.string cimport string

from sawtree.cpp cimport Control, make_control, raise_exception


cdef extern from "sawtree/support/workspace.hpp" namespace "sawtree" nogil:
    cdef cppclass Storage:
        size_t memory_limit
        string scratch
