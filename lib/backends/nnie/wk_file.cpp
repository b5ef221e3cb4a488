#include "backends/nnie/wk_file.h"

#include <array>

#include "base/handle.h"
#include "npu/error.h"

namespace npu::nnie {

namespace {

using abi::BlobType;

// A file is a header, a table of segments, the parameters, and a table of layers. All numbers are
// little-endian. These are the places of the header's fields.
enum Field : uint64_t {
    kChecksum = 0,
    kSegmentTable = 8,
    kFormat = 16,
    kNnieVersion = 18,
    kRunMode = 48,
    kSegmentCount = 49,
    kParameters = 52,
    kParametersSize = 56,
    kLayerTable = 176, ///< Counted from the parameters.
    kLayerTableSize = 180,
};

constexpr uint64_t kHeaderSize = 192;
constexpr uint64_t kSegmentRecordSize = 16;
constexpr uint64_t kNodeRecordSize = 64;
constexpr uint64_t kLayerRecordSize = 48;

/// CRC-32, except that the register starts at zero.
uint32_t checksum_of(std::string_view bytes) {
    std::array<uint32_t, 256> table{};
    for (uint32_t byte = 0; byte < table.size(); ++byte) {
        table[byte] = byte;
        for (int bit = 0; bit < 8; ++bit)
            table[byte] = (table[byte] >> 1) ^ (table[byte] & 1 ? 0xedb88320 : 0);
    }
    uint32_t crc = 0;
    for (const char byte : bytes)
        crc = (crc >> 8) ^ table[(crc ^ static_cast<uint8_t>(byte)) & 0xff];
    return ~crc;
}

bool is_picture(const Node& node) {
    const auto fits = [&](uint32_t side, bool halved) {
        return side >= 8 && side <= 4096 && !(halved && side % 2 != 0);
    };
    const bool is_yuv = node.type != BlobType::U8;
    return (node.channels == 3 || (node.channels == 1 && !is_yuv)) && fits(node.width, is_yuv) &&
           fits(node.height, node.type == BlobType::Yvu420);
}

/// The driver counts a tensor's bytes, with its rows padded, in 32 bits.
bool is_tensor(const Node& node) {
    const double bytes = (4.0 * node.width + 32) * node.height * node.channels;
    return node.width > 0 && bytes > 0 && bytes <= UINT32_MAX;
}

class Reader {
public:
    Reader(std::string_view bytes, const std::string& path) : bytes_(bytes), path_(path) {}

    WkFile read() {
        check_format();
        check_checksum();
        if (number(kRunMode, 1) != 0)
            refuse("is compiled for simulation only. Compile it with [is_simulation] 0, which ",
                   "gives the file for the chip.");
        check_layer_table();

        WkFile file{version(), {}};
        const uint64_t count = number(kSegmentCount, 1);
        if (count == 0 || count > abi::kMaxSegments)
            damaged("it claims ", count, " segments");
        next_record_ = number(kSegmentTable);
        while (file.segments.size() < count)
            file.segments.push_back(take_segment(file.segments.size()));
        return file;
    }

private:
    template <typename... Parts>
    [[noreturn]] void refuse(const Parts&... parts) const {
        throw Error(Error::Kind::Model, path_, " ", parts...);
    }

    template <typename... Parts>
    [[noreturn]] void damaged(const Parts&... parts) const {
        refuse("is damaged: ", parts..., ". Copy it again in binary mode, or compile it again.");
    }

    uint64_t number(uint64_t at, int size = 4) const {
        uint64_t value = 0;
        while (size-- > 0)
            value = value << 8 | static_cast<uint8_t>(bytes_.at(at + size));
        return value;
    }

    void require_size(uint64_t size) const {
        if (bytes_.size() < size)
            refuse("is truncated: it has ", bytes_.size(), " bytes, but needs at least ", size,
                   ". Copy it again.");
    }

    void check_format() const {
        require_size(kHeaderSize);
        if (bytes_.substr(kFormat, 4) == "V100")
            refuse("has the format of an early nnie_mapper, which today's SDKs do not load. ",
                   "Compile it again with the mapper of the board's SDK.");
        if (number(kFormat, 2) != 0x0101)
            refuse("is not a .wk file of format 1.1. Use the output of nnie_mapper.");
    }

    void check_checksum() const {
        const uint64_t end = number(kParameters) + number(kParametersSize);
        require_size(end);
        if (end < kHeaderSize || checksum_of(bytes_.substr(4, end - 4)) != number(kChecksum))
            damaged("its CRC does not match its content");
    }

    void check_layer_table() const {
        const uint64_t size = number(kLayerTableSize);
        if (number(kLayerTable) != number(kParametersSize) || size % kLayerRecordSize != 0)
            damaged("its layer table of ", size, " bytes at offset ", number(kLayerTable),
                    " does not follow its parameters");
        require_size(number(kParameters) + number(kLayerTable) + size);
    }

    Version version() const {
        const uint64_t major = number(kNnieVersion, 1);
        const uint64_t minor = number(kNnieVersion + 1, 1);
        if (major != 1 || (minor != 1 && minor != 2))
            refuse("is compiled for NNIE ", major, ".", minor, ". Use a model for 1.1 or 1.2.");
        return minor == 1 ? Version::Nnie11 : Version::Nnie12;
    }

    uint64_t take_record(uint64_t size) {
        const uint64_t at = next_record_;
        next_record_ += size;
        if (at < kHeaderSize || next_record_ > number(kParameters))
            damaged("its segment table has a record at offset ", at, ", outside the bytes ",
                    kHeaderSize, " to ", number(kParameters), " that hold the table");
        return at;
    }

    Segment take_segment(size_t index) {
        const uint64_t at = take_record(kSegmentRecordSize);
        const auto type = static_cast<abi::NetType>(number(at, 1));
        if (type == abi::NetType::Roi || type == abi::NetType::Recurrent)
            refuse("has ", type == abi::NetType::Roi ? "an ROI" : "a recurrent",
                   " segment (number ", index,
                   "), which gst-npu does not run. Use a plain CNN, with [net_type] 0.");

        const uint64_t inputs = number(at + 1, 1);
        const uint64_t outputs = number(at + 2, 1);
        if (type != abi::NetType::Cnn || number(at + 3, 1) != 0)
            damaged("segment ", index, " is of no known type");
        if (inputs == 0 || inputs > abi::kMaxNodes || outputs == 0 || outputs > abi::kMaxNodes)
            damaged("segment ", index, " claims ", inputs, " inputs and ", outputs, " outputs");
        const uint64_t start = number(at + 8);
        const uint64_t size = number(at + 12);
        if (start == 0 || size == 0 || start + size > number(kParametersSize))
            damaged("the ", size, " bytes of instructions at offset ", start,
                    " are not within its parameters");

        Segment segment;
        while (segment.inputs.size() < inputs)
            segment.inputs.push_back(take_node(true));
        while (segment.outputs.size() < outputs)
            segment.outputs.push_back(take_node(false));
        return segment;
    }

    Node take_node(bool is_input) {
        const uint64_t at = take_record(kNodeRecordSize);
        const std::string_view name = bytes_.substr(at + 16, 31);
        Node node;
        node.name = GlibString(g_utf8_make_valid(std::string(name).c_str(), -1)).get();
        node.height = number(at);
        node.width = number(at + 4);
        node.channels = number(at + 8);

        // The flag at 12 has opposite senses in inputs and outputs.
        const bool is_vector = (number(at + 12, 2) != 0) == is_input;
        node.type = is_input ? input_type(number(at + 14, 2)) : BlobType::S32;
        const bool fits = node.type == BlobType::S32 ? is_tensor(node) : is_picture(node);
        if (node.type == BlobType::S32 && is_vector && fits && node.height == 1 && node.width == 1)
            return {node.name, BlobType::Vector, 1, 1, node.channels};
        if (!fits || (node.type == BlobType::S32 && is_vector))
            damaged("\"", node.name, "\" has the shape ", node.channels, "x", node.height, "x",
                    node.width, ", which NNIE does not take for its type");
        return node;
    }

    BlobType input_type(uint64_t image_type) const {
        switch (image_type) {
        case 0:
            return BlobType::S32;
        case 1:
            return BlobType::U8;
        case 3:
            return BlobType::Yvu420;
        case 5:
            return BlobType::Yvu422;
        default:
            damaged("an input has the unknown image_type ", image_type);
        }
    }

    std::string_view bytes_;
    const std::string& path_;
    uint64_t next_record_ = 0;
};

} // namespace

WkFile read_wk(std::string_view bytes, const std::string& path) {
    return Reader(bytes, path).read();
}

} // namespace npu::nnie
