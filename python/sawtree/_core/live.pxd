from libcpp.memory cimport shared_ptr

from sawtree.cpp cimport LiveModel


# The `core` of a `sawtree.LiveModel`.
cdef class Live:
    cdef shared_ptr[LiveModel] shared

    # The model, to ask or to change. It is yours for as long as nothing else uses this object.
    cdef LiveModel* model(self) except NULL
