#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace npu::protobuf {

class WireError : public std::runtime_error {
public:
    /// `place` is the part of the message that is at fault, if one is.
    explicit WireError(const std::string& fault, std::string_view place = {})
        : std::runtime_error(fault), place_(place.data()) {}

    /// The fault, with its offset in the file that the message lies in.
    std::string placed_in(std::string_view file) const;

private:
    const char* place_;
};

/// One level of a protobuf message. Nested messages stay bytes, so weights are never touched.
class Message {
public:
    /// Throws WireError if the bytes are not a whole message.
    explicit Message(std::string_view bytes);

    std::vector<std::string_view> all(int number) const;
    bool has(int number) const { return last(number) != nullptr; }
    /// Absent fields are empty or 0.
    std::string_view bytes(int number) const;
    /// Of a packed list, the first.
    int64_t integer(int number) const;
    /// The numbers of a packed repeated field.
    std::vector<int64_t> integers(int number) const;
    Message child(int number) const { return Message(bytes(number)); }

private:
    struct Field {
        uint64_t number;
        uint64_t integer;
        std::string_view bytes;
    };

    const Field* last(int number) const;

    std::vector<Field> fields_;
};

} // namespace npu::protobuf
