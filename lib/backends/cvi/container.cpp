#include "backends/cvi/container.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace npu::cvi {

namespace {

using Digest = std::array<uint8_t, 16>;

struct Header {
    char magic[8];
    uint32_t body_size;
    uint8_t major;
    uint8_t minor;
    Digest md5; ///< Of all that follows the header.
    char chip[16];
    char writer[2]; ///< Meant as padding, but the compiler and model_tool differ in it.
};
static_assert(sizeof(Header) == 48);

// Field numbers of cvimodel.fbs.
enum ModelField { kVersion = 0, kPrograms = 6, kSections = 7, kTarget = 8 };
enum SectionField { kSize = 2, kOffset = 3 };

Digest md5_of(std::string_view bytes) {
    const Handle<GChecksum, g_checksum_free> checksum(g_checksum_new(G_CHECKSUM_MD5));
    g_checksum_update(checksum.get(), reinterpret_cast<const guchar*>(bytes.data()), bytes.size());
    Digest digest{};
    gsize size = digest.size();
    g_checksum_get_digest(checksum.get(), digest.data(), &size);
    return digest;
}

} // namespace

Container::Container(const std::string& path) : path_(path), file_(path, "model") {
    if (!starts_with(file_.bytes(), "CviModel"))
        throw Error(Error::Kind::Model, path, " is not a cvimodel. Check the file, or compile the ",
                    "network with Sophgo's tpu_mlir for a CV18xx chip.");
    try {
        check();
    } catch (const OutOfBounds& error) {
        throw damage(error.what());
    }
}

Error Container::damage(std::string_view what) const {
    return {Error::Kind::Model,
            "The cvimodel ",
            path_,
            " is truncated or corrupted: ",
            what,
            ". Copy or download it again."};
}

Table Container::model() const {
    const auto bytes = file_.bytes();
    return Table::root_of(bytes.substr(sizeof(Header), read_at<Header>(bytes, 0).body_size));
}

std::vector<Table> Container::programs() const {
    return model().tables(kPrograms);
}

void Container::check() {
    const auto bytes = file_.bytes();
    const auto require_length = [&](uint64_t needed) {
        if (bytes.size() < needed)
            throw damage(concat("it has ", bytes.size(), " bytes of at least ", needed));
    };
    require_length(sizeof(Header));
    const auto header = read_at<Header>(bytes, 0);
    if (header.major != 1 || header.minor == 0)
        throw Error(Error::Kind::Model, path_, " has the cvimodel format ", int{header.major}, ".",
                    int{header.minor},
                    ", and gst-npu reads 1.1 onwards. Compile it with tpu_mlir.");

    const uint64_t sections_start = sizeof(Header) + uint64_t{header.body_size};
    require_length(sections_start);
    uint64_t end = sections_start;
    for (const Table& section : model().tables(kSections))
        end = std::max(end, sections_start + section.scalar<uint32_t>(kOffset) +
                                section.scalar<uint32_t>(kSize));
    require_length(end);

    const std::string_view writer(header.writer, sizeof header.writer);
    is_verified_ = md5_of(bytes.substr(sizeof(Header))) == header.md5;
    if (!is_verified_ && writer != "AA")
        throw damage("its MD5 checksum does not match");

    // The checksum leaves out the header, so that is held against the body.
    const std::string_view chip_field(header.chip, sizeof header.chip);
    chip_ = chip_field.substr(0, chip_field.find('\0'));
    const auto version = model().scalar<std::array<uint8_t, 2>>(kVersion);
    const auto target = model().string(kTarget);
    const bool ends_cleanly = chip_field.find_first_not_of('\0', chip_.size()) == chip_field.npos;
    if (end != bytes.size() || version != std::array{header.major, header.minor} ||
        (!target.empty() && target != chip_) ||
        !(writer == "AA" || (writer == "Cv" && ends_cleanly)))
        throw damage("its header disagrees with its body");
}

} // namespace npu::cvi
