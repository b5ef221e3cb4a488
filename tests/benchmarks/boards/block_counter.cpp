// A plugin for QEMU. At the end of each marked span, it appends to the file of its option `out` a
// line for each block that ran: how often, where, and its instructions. An empty line follows.

#include <cstdint>
#include <cstdio>
#include <cstring>
#include <deque>
#include <string>

#include "marks.h"

// Debian ships no header for this interface.
extern "C" {

struct QemuBlock;
struct QemuInstruction;
using PluginId = uint64_t;

void qemu_plugin_register_vcpu_tb_trans_cb(PluginId, void (*)(PluginId, QemuBlock*));
void qemu_plugin_register_vcpu_syscall_cb(PluginId, void (*)(PluginId, unsigned, int64_t, uint64_t,
                                                             uint64_t, uint64_t, uint64_t, uint64_t,
                                                             uint64_t, uint64_t, uint64_t));
void qemu_plugin_register_vcpu_tb_exec_inline(QemuBlock*, int operation, void* at, uint64_t value);
size_t qemu_plugin_tb_n_insns(const QemuBlock*);
uint64_t qemu_plugin_tb_vaddr(const QemuBlock*);
QemuInstruction* qemu_plugin_tb_get_insn(const QemuBlock*, size_t index);
const uint8_t* qemu_plugin_insn_data(const QemuInstruction*);
size_t qemu_plugin_insn_size(const QemuInstruction*);

int qemu_plugin_version = 1;
}

namespace {

constexpr int kAdd = 0;

struct Block {
    uint64_t runs = 0;
    std::string text;
};

std::deque<Block> blocks; // The translated code points at their counters.
std::FILE* out = nullptr;

void on_translation(PluginId /*plugin*/, QemuBlock* translated) {
    Block& block = blocks.emplace_back();
    block.text = std::to_string(qemu_plugin_tb_vaddr(translated));
    for (size_t index = 0; index < qemu_plugin_tb_n_insns(translated); ++index) {
        const QemuInstruction* instruction = qemu_plugin_tb_get_insn(translated, index);
        block.text += ' ';
        for (size_t at = 0; at < qemu_plugin_insn_size(instruction); ++at) {
            const uint8_t byte = qemu_plugin_insn_data(instruction)[at];
            block.text += {"0123456789abcdef"[byte / 16], "0123456789abcdef"[byte % 16]};
        }
    }
    qemu_plugin_register_vcpu_tb_exec_inline(translated, kAdd, &block.runs, 1);
}

template <typename... Unused>
void on_system_call(PluginId /*plugin*/, unsigned /*cpu*/, int64_t /*number*/, uint64_t mark,
                    uint64_t starts, Unused... /*arguments*/) {
    if (mark != npu::bench::kMark)
        return;
    for (Block& block : blocks) {
        if (!starts && block.runs > 0)
            std::fprintf(out, "%s %s\n", std::to_string(block.runs).c_str(), block.text.c_str());
        block.runs = 0;
    }
    if (!starts)
        std::fputc('\n', out);
    std::fflush(out);
}

} // namespace

extern "C" int qemu_plugin_install(PluginId plugin, const void* /*info*/, int count,
                                   char** options) {
    if (count != 1 || std::strncmp(options[0], "out=", 4) != 0)
        return 1;
    out = std::fopen(options[0] + 4, "w");
    qemu_plugin_register_vcpu_tb_trans_cb(plugin, on_translation);
    qemu_plugin_register_vcpu_syscall_cb(plugin, on_system_call);
    return out ? 0 : 1;
}
