#include "formats/protobuf.h"

namespace npu::protobuf {

namespace {

enum WireType { kVarint = 0, kFixed64 = 1, kDelimited = 2, kFixed32 = 5 };

std::string_view take(std::string_view& rest, uint64_t count) {
    if (count > rest.size())
        throw WireError("it ends too early", rest);
    const auto taken = rest.substr(0, count);
    rest.remove_prefix(count);
    return taken;
}

uint64_t take_varint(std::string_view& rest) {
    uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
        const auto byte = static_cast<uint8_t>(take(rest, 1)[0]);
        value |= static_cast<uint64_t>(byte & 0x7F) << shift;
        if (byte < 0x80)
            return value;
    }
    throw WireError("a number in it does not end", rest);
}

} // namespace

std::string WireError::placed_in(std::string_view file) const {
    return what() + (place_ ? ", at byte " + std::to_string(place_ - file.data()) : "");
}

Message::Message(std::string_view bytes) {
    while (!bytes.empty()) {
        const uint64_t key = take_varint(bytes);
        Field field{key >> 3, 0, {}};
        switch (field.number == 0 ? -1 : static_cast<int>(key & 7)) {
        case kVarint:
            field.integer = take_varint(bytes);
            break;
        case kFixed64:
            field.bytes = take(bytes, 8);
            break;
        case kDelimited:
            field.bytes = take(bytes, take_varint(bytes));
            break;
        case kFixed32:
            field.bytes = take(bytes, 4);
            break;
        default:
            throw WireError("it has a malformed field", bytes);
        }
        fields_.push_back(field);
    }
}

const Message::Field* Message::last(int number) const {
    for (auto field = fields_.rbegin(); field != fields_.rend(); ++field) {
        if (field->number == static_cast<uint64_t>(number))
            return &*field;
    }
    return nullptr;
}

std::vector<std::string_view> Message::all(int number) const {
    std::vector<std::string_view> found;
    for (const Field& field : fields_) {
        if (field.number == static_cast<uint64_t>(number))
            found.push_back(field.bytes);
    }
    return found;
}

std::string_view Message::bytes(int number) const {
    const Field* field = last(number);
    return field ? field->bytes : std::string_view();
}

int64_t Message::integer(int number) const {
    const Field* field = last(number);
    if (!field)
        return 0;
    std::string_view packed = field->bytes;
    return static_cast<int64_t>(packed.empty() ? field->integer : take_varint(packed));
}

std::vector<int64_t> Message::integers(int number) const {
    std::vector<int64_t> values;
    for (auto packed = bytes(number); !packed.empty();)
        values.push_back(static_cast<int64_t>(take_varint(packed)));
    return values;
}

} // namespace npu::protobuf
