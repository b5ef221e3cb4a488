#include "backends/cvi/flatbuffer.h"

namespace npu::cvi {

uint64_t Table::find(int field) const {
    if (position_ == 0)
        return 0;
    const uint64_t vtable = position_ - read_at<int32_t>(buffer_, position_);
    const int entry = 4 + 2 * field;
    if (entry >= read_at<uint16_t>(buffer_, vtable))
        return 0;
    const auto offset = read_at<uint16_t>(buffer_, vtable + entry);
    return offset == 0 ? 0 : position_ + offset;
}

uint64_t Table::follow(uint64_t position) const {
    return position == 0 ? 0 : position + read_at<uint32_t>(buffer_, position);
}

std::vector<uint64_t> Table::elements(int field, size_t size) const {
    const uint64_t start = follow(find(field));
    const uint64_t count = start == 0 ? 0 : read_at<uint32_t>(buffer_, start);
    if (start + 4 + count * size > buffer_.size())
        throw OutOfBounds();
    std::vector<uint64_t> positions(count);
    for (size_t index = 0; index < count; ++index)
        positions[index] = start + 4 + index * size;
    return positions;
}

std::string_view Table::string_at(uint64_t position) const {
    if (position == 0)
        return {};
    const uint64_t length = read_at<uint32_t>(buffer_, position);
    if (position + 4 + length > buffer_.size())
        throw OutOfBounds();
    return buffer_.substr(position + 4, length);
}

Table Table::table(int field) const {
    return {buffer_, follow(find(field))};
}

std::vector<Table> Table::tables(int field) const {
    std::vector<Table> result;
    for (const uint64_t position : elements(field, 4))
        result.push_back({buffer_, follow(position)});
    return result;
}

std::string_view Table::string(int field) const {
    return string_at(follow(find(field)));
}

std::vector<std::string_view> Table::strings(int field) const {
    std::vector<std::string_view> result;
    for (const uint64_t position : elements(field, 4))
        result.push_back(string_at(follow(position)));
    return result;
}

} // namespace npu::cvi
