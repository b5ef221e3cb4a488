#include "model/catalogue.h"

#include "base/file.h"
#include "base/shared_library.h"
#include "formats/key_file.h"
#include "model/vendor_files.h"

namespace npu {

namespace {

constexpr KeyFileRules kRules{"catalogue"};

std::string stock_file(const std::string& name) {
    return module_path("model/stock/" + name);
}

Statements statements_in(KeySection& entry, const std::string& path, const Keys& keys) {
    if (const auto input = entry.take("takes"))
        throw Error(Error::Kind::Model, path, " takes ", input->text,
                    ", not a picture. Use a model for video.");
    VendorStatements stated(keys, Source::Catalogue);
    const std::string origin = concat("the catalogue's ", entry.name());
    if (const auto names = entry.take("names"))
        stated.name(make_labels(split(names->text, ","), origin));
    if (const auto file = entry.take("labels"))
        stated.name(file->text == "coco" ? Labels{coco_labels(), origin}
                                         : read_labels(stock_file(file->text)));
    for (const auto& [key, value] : entry.take_rest())
        stated.state(key.c_str(), value.text, value.origin);
    return std::move(stated.all);
}

} // namespace

uint64_t fingerprint_of(const std::string& path) {
    const MappedFile file(path, "model");
    const GlibString digest(g_compute_checksum_for_data(
        G_CHECKSUM_SHA256, reinterpret_cast<const guchar*>(file.bytes().data()),
        file.bytes().size()));
    return g_ascii_strtoull(std::string(digest.get(), 16).c_str(), nullptr, 16);
}

Statements look_up(const std::string& path, const Keys& keys) {
    // Only a file of a known size is worth reading through.
    const std::string size = concat(MappedFile(path, "model").bytes().size());
    std::optional<uint64_t> fingerprint;
    for (KeySection& entry : KeySection::read_all(stock_file("catalogue.ini"), kRules)) {
        const std::string file = entry.take("file").value_or(KeySection::Value()).text;
        const auto facts = words(file, " ");
        if (facts.size() != 2 || facts[0] != size)
            continue;
        if (!fingerprint)
            fingerprint = fingerprint_of(path);
        if (g_ascii_strtoull(std::string(facts[1]).c_str(), nullptr, 16) == fingerprint)
            return statements_in(entry, path, keys);
    }
    return {};
}

} // namespace npu
