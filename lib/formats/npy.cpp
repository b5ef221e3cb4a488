#include "formats/npy.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>

#include "base/parse.h"
#include "base/text.h"
#include "formats/packing.h"

namespace npu {

namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr size_t kAlignment = 64;
constexpr size_t kMaxRank = 32;

constexpr Choice<DataType> kTypes[] = {
    {"|u1", DataType::UInt8},   {"|i1", DataType::Int8},  {"<i2", DataType::Int16},
    {"<i4", DataType::Int32},   {"<i8", DataType::Int64}, {"<f2", DataType::Float16},
    {"<f4", DataType::Float32},
};

class NpyReader {
public:
    explicit NpyReader(const std::string& path)
        : path_(path), file_(std::make_shared<MappedFile>(path, "tensor")) {}

    StoredTensor read() {
        const std::string_view data = read_header();
        TensorInfo info = TensorInfo::dense("", type(), shape());
        if (starts_with(value_of("fortran_order"), "True")) {
            info.strides =
                TensorInfo::dense("", info.type, {info.shape.rbegin(), info.shape.rend()}).strides;
            std::reverse(info.strides.begin(), info.strides.end());
        }
        double size = size_of(info.type);
        for (const int64_t length : info.shape)
            size *= static_cast<double>(length);
        if (size != static_cast<double>(data.size()))
            refuse(data, concat(data.size(), " bytes of data follow, which is not a ",
                                name_of(info.type), " ", to_string(info.shape)));
        return {info, file_, reinterpret_cast<const std::byte*>(data.data())};
    }

private:
    [[noreturn]] void refuse(std::string_view at, std::string_view fault) const {
        throw Error(Error::Kind::Model, "Cannot read ", path_, " at byte ",
                    at.data() - file_->bytes().data(), ": ", fault, ". Copy or save it again.");
    }

    /// Returns what follows it.
    std::string_view read_header() {
        const std::string_view bytes = file_->bytes();
        if (bytes.size() < 12 || !starts_with(bytes, kMagic))
            refuse(bytes, "it is not a NumPy file");
        if (bytes[6] < 1 || bytes[6] > 3)
            refuse(bytes.substr(6), "its version is not 1, 2 or 3");
        const size_t start = bytes[6] == 1 ? 10 : 12;
        size_t length = 0;
        for (size_t at = start; at-- > 8;)
            length = length << 8 | static_cast<uint8_t>(bytes[at]);
        if (length > bytes.size() - start)
            refuse(bytes.substr(8), "its header is longer than the file");
        header_ = bytes.substr(start, length);
        return bytes.substr(start + length);
    }

    /// The header is a Python dictionary. This is all of it after a key's colon.
    std::string_view value_of(const char* key) const {
        const size_t colon = header_.find(':', header_.find(key));
        if (colon == header_.npos)
            refuse(header_, concat("its header has no ", key));
        return trim(header_.substr(colon + 1));
    }

    DataType type() const {
        const auto name = unquote(split(value_of("descr"), ",}")[0]);
        for (const auto& known : kTypes) {
            const bool is_byte = size_of(known.value) == 1 && name.size() == 3;
            if (name == known.name || (is_byte && name.substr(1) == known.name + 1))
                return known.value;
        }
        throw Error(Error::Kind::Model, path_, " holds elements of the type ", name,
                    ", which gst-npu does not read. Save it as float32.");
    }

    Dims shape() const {
        const auto text = value_of("shape");
        Dims shape;
        // Beside a 0, the file's length does not bound the other sizes.
        double count = 1;
        for (const auto word : words(text.substr(0, text.find(')')), "(, L")) {
            shape.push_back(to_int(word).value_or(-1));
            count *= std::max<int64_t>(shape.back(), 1);
            if (shape.back() < 0 || shape.size() > kMaxRank || count > G_MAXINT)
                refuse(word, "its shape is impossible");
        }
        return shape;
    }

    const std::string& path_;
    std::shared_ptr<MappedFile> file_;
    std::string_view header_;
};

std::string header_of(const TensorInfo& info) {
    std::string text =
        concat("{'descr': '", name_in(kTypes, info.type), "', 'fortran_order': False, 'shape': (",
               join(info.shape, ", "), info.shape.size() == 1 ? "," : "", "), }");
    const size_t unpadded = kMagic.size() + 4 + text.size() + 1;
    text += std::string((kAlignment - unpadded % kAlignment) % kAlignment, ' ') + '\n';
    return concat(kMagic, '\1', '\0', static_cast<char>(text.size() & 0xFF),
                  static_cast<char>(text.size() >> 8), text);
}

/// A bfloat16 is the upper half of a float32.
std::string widened(const std::string& halves) {
    std::string floats(2 * halves.size(), '\0');
    for (size_t at = 0; at < halves.size(); at += 2)
        floats.replace(2 * at + 2, 2, halves, at, 2);
    return floats;
}

} // namespace

StoredTensor read_npy(const std::string& path) {
    return NpyReader(path).read();
}

TensorInfo as_stored(const TensorInfo& info) {
    const DataType type = info.type == DataType::BFloat16 ? DataType::Float32 : info.type;
    return TensorInfo::dense(info.name, type, info.shape, info.quantization);
}

void write_npy(const std::string& path, const TensorView& tensor) {
    const std::string header = header_of(as_stored(*tensor.info));
    const std::string data =
        tensor.info->type == DataType::BFloat16 ? widened(pack(tensor)) : pack(tensor);

    const auto close = [](FILE* file) { return std::fclose(file); };
    std::unique_ptr<FILE, decltype(close)> file(std::fopen(path.c_str(), "wb"), close);
    const auto put = [&](const std::string& bytes) {
        return std::fwrite(bytes.data(), 1, bytes.size(), file.get()) == bytes.size();
    };
    if (!file || !put(header) || !put(data) || close(file.release()) != 0)
        throw Error(Error::Kind::Write, "Cannot write ", path, ": ", g_strerror(errno), ".");
}

} // namespace npu
