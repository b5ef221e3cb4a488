// Precompiled.

#include <pybind11/pybind11.h>

#include <future>
#include <map>
#include <variant>
