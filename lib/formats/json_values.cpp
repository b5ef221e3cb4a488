#include "formats/json_values.h"

#include "base/file.h"
#include "base/shared_library.h"
#include "npu/error.h"

namespace npu::json {

std::vector<Value> read_values(const std::string& path) {
    const SharedLibrary module(module_path("formats/libjson-parser.so"), "Install gst-npu again.");
    std::vector<Value> values;
    std::string problem;
    module.function<decltype(npu_parse_json)>("npu_parse_json")(read_text_file(path, "side file"),
                                                                values, problem);
    if (!problem.empty())
        throw Error(Error::Kind::Settings, path, " is not valid JSON: ", problem,
                    ". Correct it, or copy it again.");
    return values;
}

} // namespace npu::json
