#include "match/gallery.h"

#include <cmath>
#include <cstring>

#include "base/file.h"
#include "base/parse.h"
#include "base/text.h"

namespace npu {

namespace {

constexpr std::string_view kMagic = "gst-npu gallery ";
constexpr int kVersion = 1;
constexpr float kUnit = INT16_MAX;
constexpr size_t kMaxLength = 1 << 16;
/// A loop of a fixed length is one that compilers turn into vector instructions.
constexpr size_t kBlock = 32;

static_assert(G_BYTE_ORDER == G_LITTLE_ENDIAN, "The file has the numbers as they are in memory.");

/// Wraps for vectors that are too long, which only a damaged file has.
int32_t dot(const int16_t* a, const int16_t* b, size_t length) {
    uint32_t sum = 0;
    for (const int16_t* end = a + length; a != end; a += kBlock, b += kBlock) {
        uint32_t part = 0;
        for (size_t index = 0; index < kBlock; ++index)
            part += a[index] * b[index];
        sum += part;
    }
    return static_cast<int32_t>(sum);
}

std::string one_line(const std::string& text) {
    return join(words(GlibString(g_utf8_make_valid(text.c_str(), -1)).get(), "\r\n"), " ");
}

} // namespace

Gallery::Gallery(uint64_t model, std::string model_name, size_t length)
    : model_(model), model_name_(std::move(model_name)), length_(length) {}

Gallery Gallery::read(const std::string& path) {
    const MappedFile file(path, "gallery");
    std::string_view rest = file.bytes();
    const auto expect = [&](bool holds) {
        if (!holds)
            throw Error(Error::Kind::Settings, path,
                        " is no gallery, or is damaged. Make it with gst-npu gallery.");
    };
    const auto line = [&] {
        const size_t end = rest.find('\n');
        expect(end != rest.npos && g_utf8_validate(rest.data(), static_cast<gssize>(end), nullptr));
        std::string text(rest.substr(0, end));
        rest.remove_prefix(end + 1);
        return text;
    };
    expect(starts_with(rest, kMagic));
    if (line() != concat(kMagic, kVersion))
        throw Error(Error::Kind::Settings, path,
                    " is of another version of gst-npu, or was copied ",
                    "as text. Update gst-npu, or copy it again.");
    const uint64_t model = g_ascii_strtoull(line().c_str(), nullptr, 16);
    std::string model_name = line();
    const size_t length = to_int(line()).value_or(0);
    const size_t count = to_int(line()).value_or(0);
    expect(length > 0 && length <= kMaxLength && count > 0 && count <= kMaxExamples);

    Gallery gallery(model, std::move(model_name), length);
    while (gallery.names_.size() < count)
        gallery.names_.push_back(line());
    expect(rest.size() == uint64_t{2} * count * gallery.padded_length());
    gallery.examples_.resize(rest.size() / 2);
    std::memcpy(gallery.examples_.data(), rest.data(), rest.size());
    return gallery;
}

std::string Gallery::to_bytes() const {
    std::string bytes = concat(kMagic, kVersion, '\n', std::hex, model_, std::dec, '\n',
                               one_line(model_name_), '\n', length_, '\n', size(), '\n');
    for (const std::string& name : names_)
        bytes += name + '\n';
    return bytes.append(reinterpret_cast<const char*>(examples_.data()), 2 * examples_.size());
}

size_t Gallery::padded_length() const {
    return (length_ + kBlock - 1) / kBlock * kBlock;
}

void Gallery::append_unit(const std::vector<float>& values, std::vector<int16_t>& to) const {
    double squares = 0;
    for (const double value : values)
        squares += value * value;
    const size_t end = to.size() + padded_length();
    for (const float value : values)
        to.push_back(std::isnormal(squares) ? std::lround(value / std::sqrt(squares) * kUnit) : 0);
    to.resize(end);
}

void Gallery::add(const std::string& name, const std::vector<float>& values) {
    if (size() == kMaxExamples || length_ > kMaxLength)
        throw Error(Error::Kind::Settings, "A gallery holds at most ", kMaxExamples,
                    " examples of ", kMaxLength, " values.");
    names_.push_back(one_line(name));
    append_unit(values, examples_);
}

Gallery::Match Gallery::nearest(const std::vector<float>& values) const {
    std::vector<int16_t> sought;
    append_unit(values, sought);
    size_t best = 0;
    int32_t highest = INT32_MIN;
    for (size_t index = 0; index < size(); ++index) {
        const int32_t product =
            dot(sought.data(), &examples_[index * sought.size()], sought.size());
        if (product > highest) {
            highest = product;
            best = index;
        }
    }
    return {names_[best], std::min(static_cast<float>(highest) / (kUnit * kUnit), 1.F)};
}

} // namespace npu
