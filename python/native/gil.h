#pragma once

#include <functional>
#include <memory>
#include <string>

#include <pybind11/pybind11.h>

#include "npu/error.h"

// Two rules keep the GIL and the library's locks apart. Whatever may wait is called through
// without_gil(). And the library's threads take the GIL only in with_gil(), never to destroy
// something.

namespace npu::python {

namespace py = pybind11;

/// A reference that any thread may copy and drop, with or without the GIL.
using Kept = std::shared_ptr<PyObject>;
Kept keep(py::object object);

void without_gil(const std::function<void()>& body);

/// Runs `body` without the GIL. On the main thread, a signal whose handler raises ends the wait
/// with py::error_already_set. The body then runs on alone, so it must own all that it uses.
void interruptibly(std::function<void()> body);
/// Throws what a signal's handler raises.
void check_signals();

/// Drops `owned` on another thread, and waits some seconds for that. The garbage collector runs
/// anywhere, also under a lock that the destructor's threads need.
void destroy_apart(std::shared_ptr<void> owned);

/// Runs Python code for the library. What that raises is thrown as an Error, and take_raised()
/// has the original.
void with_gil(const std::function<void()>& body);

struct Raised {
    Kept exception;
    std::string text; ///< Of the Error that stands for it.

    bool is_told_by(const Error& error) const;
    /// Throws the original if `error` tells of it.
    void rethrow_for(const Error& error) const;
};

/// The last exception of with_gil() on this thread, if there is one.
Raised take_raised();

/// Waits for all calls of with_gil() and refuses later ones, as Python ends any thread that asks
/// for the GIL during its exit.
void prepare_for_exit();

} // namespace npu::python
