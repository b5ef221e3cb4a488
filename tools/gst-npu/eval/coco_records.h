#pragma once

#include <functional>
#include <map>

#include "eval/dataset.h"
#include "npu/error.h"

namespace npu::cli {

/// One entry of a list, with each of its plain values as text. Exporters differ in whether they
/// write 1, 1.0, "1" or true.
struct Record {
    const std::string& path;
    std::string list{};
    size_t place = 0;
    std::map<std::string, std::vector<std::string>> fields{};

    template <typename... Parts>
    [[noreturn]] void refuse(const Parts&... parts) const {
        throw Error(Error::Kind::Settings, "Entry ", place, " of \"", list, "\" in ", path, " ",
                    parts...);
    }

    bool has(const char* key) const { return fields.count(key) > 0; }

    const std::string& text(const char* key) const;
    double number(const char* key, size_t index = 0) const;
    RecordId id(const char* key) const;
};

/// Hands over the images, annotations and categories of a COCO file, one at a time. It reads the
/// JSON as a stream, because nearly all of it is masks.
void read_coco_records(const std::string& path, std::function<void(const Record&)> take);

} // namespace npu::cli
