// Gives libFuzzer the target that GST_NPU_FUZZ_TARGET names. Without one, it lists them.

#include <cstdio>
#include <cstdlib>

#include <glib.h>

#include "fuzz/protobuf_mutator.h"
#include "fuzz/target.h"

namespace {

const npu::fuzz::Target* target = nullptr;
size_t accepted = 0;

} // namespace

extern "C" {

size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
    const auto& all = npu::fuzz::targets();
    const char* name = std::getenv("GST_NPU_FUZZ_TARGET");
    if (!name || all.count(name) == 0) {
        for (const auto& entry : all)
            std::puts(entry.first.c_str());
        std::exit(name ? EXIT_FAILURE : EXIT_SUCCESS);
    }
    target = all.at(name);
    g_log_set_always_fatal(GLogLevelFlags(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING));
    std::atexit([] { std::fprintf(stderr, "stat::accepted: %zu\n", accepted); });
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    accepted += npu::fuzz::accepts([&] {
        target->feed({reinterpret_cast<const char*>(data), size});
    });
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size, unsigned seed) {
    std::minstd_rand random(seed);
    if (target->format != npu::fuzz::Target::Format::Protobuf || random() % 4 == 0)
        return LLVMFuzzerMutate(data, size, max_size);
    auto* bytes = reinterpret_cast<char*>(data);
    return npu::fuzz::mutate_protobuf({bytes, size}, random).copy(bytes, max_size);
}

// These replace GLib's. The sanitiser sees a read past the end of a heap block, but not of a map.

GMappedFile* g_mapped_file_new(const gchar* filename, gboolean /*writable*/, GError** error) {
    gchar* text = nullptr;
    gsize size = 0;
    if (!g_file_get_contents(filename, &text, &size, error))
        return nullptr;
    return reinterpret_cast<GMappedFile*>(g_bytes_new_take(g_realloc(text, size), size));
}

gchar* g_mapped_file_get_contents(GMappedFile* file) {
    return static_cast<gchar*>(
        const_cast<void*>(g_bytes_get_data(reinterpret_cast<GBytes*>(file), nullptr)));
}

gsize g_mapped_file_get_length(GMappedFile* file) {
    return g_bytes_get_size(reinterpret_cast<GBytes*>(file));
}

void g_mapped_file_unref(GMappedFile* file) {
    g_bytes_unref(reinterpret_cast<GBytes*>(file));
}
}
