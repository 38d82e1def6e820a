// Where the C++ core meets the interpreter: signals, progress and exceptions.
#pragma once

#include <Python.h>

#include <system_error>

#include "sawtree/support/job.hpp"
#include "sawtree/support/workspace.hpp"

namespace sawtree::python {

// A control whose monitor looks for Ctrl-C and calls `report(stage, fraction)`, unless that is
// None. An exception from either stops the call and stays set. `report` must outlive the call.
inline Control make_control(unsigned threads, PyObject* report) {
    const auto monitor = [report](const Progress& progress) {
        const PyGILState_STATE state = PyGILState_Ensure();
        if (PyErr_CheckSignals() == 0 && report != Py_None) {
            Py_XDECREF(PyObject_CallFunction(report, "sd", progress.stage, progress.fraction));
        }
        const bool go_on = !PyErr_Occurred();
        PyGILState_Release(state);
        return go_on;
    };
    return {threads, monitor};
}

// Turns the C++ exception in flight into a Python one.
inline void raise_exception() {
    if (PyErr_Occurred()) return;
    try {
        throw;
    } catch (const OutOfMemory& error) {
        PyErr_SetString(PyExc_MemoryError, error.what());
    } catch (const std::bad_alloc&) {
        PyErr_SetString(PyExc_MemoryError, "out of memory; choose a smaller job");
    } catch (const std::system_error& error) {
        PyObject* arguments =
            Py_BuildValue("iN", error.code().value(), PyUnicode_DecodeFSDefault(error.what()));
        if (arguments != nullptr) PyErr_SetObject(PyExc_OSError, arguments);
        Py_XDECREF(arguments);
    } catch (const std::invalid_argument& error) {
        PyErr_SetString(PyExc_ValueError, error.what());
    } catch (const std::exception& error) {
        PyErr_SetString(PyExc_RuntimeError, error.what());
    }
}

}  // namespace sawtree::python
