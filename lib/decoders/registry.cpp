#include "decoders/registry.h"

#include <algorithm>
#include <mutex>
#include <set>

#include "base/file.h"
#include "base/shared_library.h"
#include "decoders/common/shared_keys.h"
#include "decoders/program_decoders.h"

namespace npu {

namespace {

constexpr char kPathVariable[] = "GST_NPU_DECODER_PATH";

/// An entry of the path is a module, or a folder of them.
std::set<std::string> modules_at(const std::string& entry) {
    if (!file_exists(entry))
        throw Error(Error::Kind::NotFound, kPathVariable, " names ", entry,
                    ", which does not exist. Correct it.");
    const Handle<GDir, g_dir_close> folder(g_dir_open(entry.c_str(), 0, nullptr));
    if (!folder)
        return {entry.find('/') == entry.npos ? "./" + entry : entry};
    std::set<std::string> modules;
    while (const char* name = g_dir_read_name(folder.get())) {
        if (extension_of(name) == ".so")
            modules.insert(concat(entry, '/', name));
    }
    return modules;
}

const DecoderFactory* open_module(const std::string& file) {
    const SharedLibrary module(file, concat("Build it against this gst-npu's <npu/decoder.h>, or ",
                                            "take it off ", kPathVariable, "."));
    const auto entry = module.function<decltype(npu_decoder)>("npu_decoder");
    const DecoderFactory* factory = nullptr;
    try {
        factory = entry();
    } catch (const std::exception& error) {
        throw Error(Error::Kind::Runtime, "The decoder ", file, " failed: ", error.what());
    }
    if (factory && factory->version != kDecoderVersion)
        throw Error(Error::Kind::Settings, "The decoder ", file, " is built for version ",
                    factory->version, " of <npu/decoder.h>, but this gst-npu has version ",
                    kDecoderVersion, ". Build it again.");
    if (!factory || !factory->fit || !factory->name || !*factory->name)
        throw Error(Error::Kind::Settings, "The decoder ", file,
                    " gives no factory with a name and a fit function. Correct npu_decoder().");
    return factory;
}

void add(const DecoderFactory* factory, const std::string& file, std::vector<KnownDecoder>& known) {
    for (const KnownDecoder& other : known) {
        if (other.factory == factory)
            return;
        const auto families = families_of(*other.factory);
        if (same_name(other.factory->name, factory->name) ||
            std::count(families.begin(), families.end(), factory->name) > 0)
            throw Error(Error::Kind::Settings, "The decoder ", file, " is called ", factory->name,
                        ", as is ", other.file.empty() ? "a built-in one" : other.file,
                        ". Rename it.");
    }
    known.push_back({factory, file});
}

struct LinkedDecoders {
    static LinkedDecoders& of_process() {
        static LinkedDecoders linked;
        return linked;
    }

    std::mutex mutex;
    std::vector<KnownDecoder> all = built_in_decoders(); ///< And then the program's own.
};

std::vector<KnownDecoder> linked_decoders() {
    LinkedDecoders& linked = LinkedDecoders::of_process();
    const std::lock_guard lock(linked.mutex);
    return linked.all;
}

} // namespace

const std::vector<KnownDecoder>& built_in_decoders() {
    static const std::vector<KnownDecoder> decoders{
#define NPU_DECODER(name) {&name##_decoder()},
#include "decoders/decoders.inc"
#undef NPU_DECODER
    };
    return decoders;
}

void add_program_decoder(const DecoderFactory& factory, const std::string& origin) {
    LinkedDecoders& linked = LinkedDecoders::of_process();
    const std::lock_guard lock(linked.mutex);
    add(&factory, origin, linked.all);
}

std::vector<KnownDecoder> all_decoders() {
    std::vector<KnownDecoder> known = linked_decoders();
    const char* path = g_getenv(kPathVariable);
    for (const auto entry : words(path ? path : "", ":")) {
        for (const std::string& file : modules_at(std::string(entry)))
            add(open_module(file), file, known);
    }
    return known;
}

std::vector<std::string> families_of(const DecoderFactory& factory) {
    return factory.families.empty() ? std::vector<std::string>{factory.name} : factory.families;
}

std::string check_family(std::string_view text, std::string_view origin) {
    std::vector<std::string> names;
    for (const auto& [factory, file] : all_decoders()) {
        if (std::string family = factory->family_called ? factory->family_called(text) : "";
            !family.empty())
            return family;
        for (const std::string& family : families_of(*factory)) {
            if (same_name(text, family))
                return family;
            names.push_back(family);
        }
    }
    throw Error(Error::Kind::Settings, origin, " is \"", text, "\". Use one of ", join(names, ", "),
                ". For a decoder of your own, put its module's folder in GST_NPU_DECODER_PATH.");
}

Keys keys_of(const std::vector<KnownDecoder>& decoders) {
    Keys keys{kFamily};
    for (const KnownDecoder& decoder : decoders)
        add_keys(keys, decoder.factory->keys);
    return keys;
}

Keys options_of(const std::vector<KnownDecoder>& decoders) {
    Keys keys = object_options();
    for (const KnownDecoder& decoder : decoders)
        add_keys(keys, decoder.factory->options);
    return keys;
}

} // namespace npu
