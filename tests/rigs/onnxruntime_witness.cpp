// Stands in for ONNX Runtime, as far as writing down the environment in which it is loaded.

#include <cstdlib>
#include <fstream>

#include <unistd.h>

namespace {

[[gnu::constructor]] void record_environment() {
    const char* path = std::getenv("WITNESS_RECORD");
    std::ofstream record(path ? path : "");
    for (char** entry = environ; *entry; ++entry)
        record << *entry << '\0';
}

} // namespace
