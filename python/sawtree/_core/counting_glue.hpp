// What the counting calls need of the interpreter, beyond what all calls do.
#pragma once

#include "sawtree/counting/exact.hpp"
#include "sawtree/counting/sampler.hpp"
#include "sawtree/glue.hpp"

namespace sawtree::python {

// Holds the interpreter's lock, and the references that are taken under it.
class Locked {
  public:
    Locked() = default;
    Locked(const Locked&) = delete;
    ~Locked() {
        for (PyObject* object : owned_) Py_DECREF(object);
        PyGILState_Release(state_);
    }

    // A failed call stops the job, and its exception stays set.
    PyObject* own(PyObject* result) {
        if (result == nullptr) throw Stopped();
        return owned_.emplace_back(result);
    }

  private:
    PyGILState_STATE state_ = PyGILState_Ensure();
    std::vector<PyObject*> owned_;
};

// `memory()` returns the bytes available. `delegate(tasks, until)`, unless it is None, returns a
// list of bytes. All must outlive the call.
inline Control counting_control(unsigned threads, PyObject* report, PyObject* memory,
                                PyObject* delegate) {
    Control control = make_control(threads, report);
    control.available_memory = [memory] {
        Locked python;
        return PyFloat_AsDouble(python.own(PyObject_CallNoArgs(memory)));
    };
    if (delegate == Py_None) return control;
    control.delegate = [delegate](const std::vector<std::string>& tasks, double until) {
        Locked python;
        PyObject* list = python.own(PyList_New(0));
        for (const std::string& task : tasks) {
            if (PyList_Append(list,
                              python.own(PyBytes_FromStringAndSize(task.data(), task.size()))) != 0)
                throw Stopped();
        }
        list = python.own(PyObject_CallFunction(delegate, "Od", list, until));
        std::vector<std::string> replies;
        for (Py_ssize_t i = 0; i < PyList_Size(list); ++i) {
            char* data;
            Py_ssize_t size;
            if (PyBytes_AsStringAndSize(PyList_GetItem(list, i), &data, &size) != 0)
                throw Stopped();
            replies.emplace_back(data, size);
        }
        return replies;
    };
    return control;
}

// For Cython, which ties the handling of exceptions to a declaration.
inline Outcome narrow(Refinement& refinement, const Goal& goal, const Control& control) {
    return refinement.narrow(goal, control);
}

// The refusals have their messages made in `sawtree.counting.refusals`.
inline void raise_counting_exception() {
    const auto raise = [](const char* name, const char* format, auto... arguments) {
        PyObject* module = PyImport_ImportModule("sawtree.counting.refusals");
        PyObject* error =
            module ? PyObject_CallMethod(module, name, format, arguments...) : nullptr;
        if (error) PyErr_SetObject(reinterpret_cast<PyObject*>(Py_TYPE(error)), error);
        Py_XDECREF(error);
        Py_XDECREF(module);
    };
    if (PyErr_Occurred()) return;
    try {
        throw;
    } catch (const TooWide& refusal) {
        raise("too_wide", "Idd", refusal.forecast.boundary, refusal.forecast.work,
              refusal.forecast.bytes);
    } catch (const OddCycle& refusal) {
        raise("OddCycle", "II", refusal.edge.first, refusal.edge.second);
    } catch (const OutOfReach& refusal) {
        raise("out_of_reach", "dd", refusal.width, refusal.forecast);
    } catch (...) {
        raise_exception();
    }
}

}  // namespace sawtree::python
