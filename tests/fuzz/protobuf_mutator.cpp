#include "fuzz/protobuf_mutator.h"

#include <vector>

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

namespace npu::fuzz {

namespace {

constexpr int kVarint = 0;
constexpr int kDelimited = 2;

struct Field {
    uint64_t key;
    std::string value; ///< As it is written, but without its length.
};

std::string varint(uint64_t number) {
    std::string bytes;
    for (; number > 0x7F; number >>= 7)
        bytes += static_cast<char>(number | 0x80);
    return bytes + static_cast<char>(number);
}

uint64_t take_varint(std::string_view& rest) {
    uint64_t number = 0;
    for (int shift = 0, byte = 0x80; byte > 0x7F && shift < 64 && !rest.empty(); shift += 7) {
        byte = static_cast<uint8_t>(rest[0]);
        number |= uint64_t(byte & 0x7F) << shift;
        rest.remove_prefix(1);
    }
    return number;
}

/// None if the bytes are something else, such as a name.
std::vector<Field> fields_of(std::string_view rest) {
    std::vector<Field> fields;
    while (!rest.empty()) {
        const uint64_t key = take_varint(rest);
        if (key % 8 == kVarint) {
            fields.push_back({key, varint(take_varint(rest))});
            continue;
        }
        const uint64_t size = key % 8 == kDelimited ? take_varint(rest) : key % 8 == 5 ? 4 : 8;
        if (size > rest.size())
            return {};
        fields.push_back({key, std::string(rest.substr(0, size))});
        rest.remove_prefix(size);
    }
    return fields;
}

std::string mutate_bytes(std::string bytes, size_t growth) {
    const size_t size = bytes.size();
    bytes.resize(size + growth);
    bytes.resize(LLVMFuzzerMutate(reinterpret_cast<uint8_t*>(bytes.data()), size, bytes.size()));
    return bytes;
}

} // namespace

std::string mutate_protobuf(std::string_view message, std::minstd_rand& random) {
    std::vector<Field> fields = fields_of(message);
    if (fields.empty() || random() % 32 == 0)
        return mutate_bytes(std::string(message), 16);

    const auto field = fields.begin() + random() % fields.size();
    const int action = random() % 24;
    if (action == 0)
        fields.erase(field);
    else if (action == 1)
        fields.push_back(*field);
    else if (action == 2)
        field->key = field->key % 8 + 8 * (random() % 34);
    else if (field->key % 8 == kVarint)
        field->value = varint(action % 2 ? random() % 70 : (1ULL << random() % 64) - random() % 2);
    else if (field->key % 8 == kDelimited)
        field->value = mutate_protobuf(field->value, random);
    else
        field->value = mutate_bytes(field->value, 0);

    std::string bytes;
    for (const auto& [key, value] : fields)
        bytes += varint(key) + (key % 8 == kDelimited ? varint(value.size()) : "") + value;
    return bytes;
}

} // namespace npu::fuzz
