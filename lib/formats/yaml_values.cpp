#include "formats/yaml_values.h"

#include <algorithm>

#include "base/file.h"
#include "base/parse.h"
#include "base/shared_library.h"

namespace npu::yaml {

Document::Document(const std::string& text, const std::string& origin) {
    const SharedLibrary module(module_path("formats/libyaml-parser.so"),
                               origin + " is YAML. Install libyaml and build gst-npu with " +
                                   "-Dyaml=enabled, or use a file with one name a line.");
    std::string problem;
    module.function<decltype(npu_parse_yaml)>("npu_parse_yaml")(text, entries_, problem);
    if (!problem.empty())
        throw Error(Error::Kind::Settings, origin, " is not valid YAML: ", problem,
                    ". Indent with ",
                    "spaces, and put a path with backslashes in single quotation marks.");
}

const Entry* Document::find(std::string_view key) const {
    const auto found = std::find_if(entries_.begin(), entries_.end(),
                                    [&](const Entry& entry) { return same_name(entry.key, key); });
    return found == entries_.end() ? nullptr : &*found;
}

bool has_extension(const std::string& path) {
    return extension_of(path) == ".yaml" || extension_of(path) == ".yml";
}

} // namespace npu::yaml
