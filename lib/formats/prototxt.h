#pragma once

#include <optional>
#include <string>
#include <vector>

// Protobuf's text format, read without a schema.

namespace npu::prototxt {

/// A field, which has either a value or fields of its own. Letter case does not matter in names.
struct Field {
    /// Throws if it is not in that format.
    static Field read(const std::string& path);

    /// Those of that name, in the file's order.
    std::vector<const Field*> all(std::string_view wanted) const;
    /// Null if there is none.
    const Field* first(std::string_view wanted) const;

    /// As in protobuf, an absent field is empty, 0 or false.
    std::string text(std::string_view wanted) const;
    std::vector<float> numbers(std::string_view wanted) const;
    float number(std::string_view wanted) const;
    bool flag(std::string_view wanted) const;

    std::string name;
    std::string value;
    std::vector<Field> fields;
    const std::string* path = nullptr; ///< Of the file, for errors. The caller of read() keeps it.
};

} // namespace npu::prototxt
