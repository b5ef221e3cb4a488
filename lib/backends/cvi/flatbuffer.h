#pragma once

#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string_view>
#include <vector>

namespace npu::cvi {

struct OutOfBounds : std::runtime_error {
    OutOfBounds() : std::runtime_error("an offset in it points outside") {}
};

template <typename T>
T read_at(std::string_view bytes, uint64_t position) {
    if (position > bytes.size() || bytes.size() - position < sizeof(T))
        throw OutOfBounds();
    T value;
    std::memcpy(&value, bytes.data() + position, sizeof value);
    return value;
}

/// A table of a FlatBuffer. Fields go by their place in the schema, and absent ones are 0 or empty.
class Table {
public:
    static Table root_of(std::string_view buffer) { return {buffer, read_at<uint32_t>(buffer, 0)}; }

    template <typename T>
    T scalar(int field) const {
        const uint64_t position = find(field);
        return position == 0 ? T{} : read_at<T>(buffer_, position);
    }

    template <typename T>
    std::vector<T> scalars(int field) const {
        std::vector<T> values;
        for (const uint64_t position : elements(field, sizeof(T)))
            values.push_back(read_at<T>(buffer_, position));
        return values;
    }

    Table table(int field) const;
    std::vector<Table> tables(int field) const;
    std::string_view string(int field) const;
    std::vector<std::string_view> strings(int field) const;

private:
    Table(std::string_view buffer, uint64_t position) : buffer_(buffer), position_(position) {}

    uint64_t find(int field) const;
    uint64_t follow(uint64_t position) const;
    std::vector<uint64_t> elements(int field, size_t size) const;
    std::string_view string_at(uint64_t position) const;

    std::string_view buffer_;
    uint64_t position_; ///< 0 for an absent table.
};

} // namespace npu::cvi
