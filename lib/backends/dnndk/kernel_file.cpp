#include "backends/dnndk/kernel_file.h"

#include <cerrno>

#include <unistd.h>

#include "backends/dnndk/elf_file.h"
#include "base/file.h"
#include "base/text.h"
#include "npu/error.h"

namespace npu::dnndk {

namespace {

/// The kernels net_0, net_1 and so on share one library.
std::string library_of(std::string_view name) {
    if (name.size() > 2 && name.end()[-2] == '_' && g_ascii_isdigit(name.back()))
        name.remove_suffix(2);
    return concat("libdpumodel", name, ".so");
}

/// From ABI 1.6 on, n2cube finds all of a kernel through sections named ".deephi.KIND.KERNEL".
std::string renamed(const Kernel& kernel, const std::string& name) {
    constexpr std::string_view kPrefix = ".deephi.";
    const MappedFile file(kernel.path, "model");
    std::string copy(file.bytes());
    for (const auto& section : sections_of(file.bytes())) {
        const std::string_view title = section.first;
        const std::string_view owner = title.substr(title.find('.', kPrefix.size()) + 1);
        if (starts_with(title, kPrefix) && owner == kernel.name)
            copy.replace(owner.data() - file.bytes().data(), owner.size(), name);
    }
    return copy;
}

[[noreturn]] void fail(const Kernel& kernel, const char* reason) {
    throw Error(Error::Kind::Write, "Cannot put ", kernel.path, " into a temporary folder for ",
                "n2cube: ", reason, ". Set TMPDIR to a folder that this user can write.");
}

} // namespace

KernelFile::KernelFile(const Kernel& kernel, const std::string& name) {
    GlibError error;
    folder_.reset(g_dir_make_tmp("gst-npu-XXXXXX", error.out()));
    if (!folder_)
        fail(kernel, error->message);
    path_ = concat(folder(), "/", library_of(name));

    if (name == kernel.name) {
        const Handle<char, free> target(realpath(kernel.path.c_str(), nullptr));
        if (!target || symlink(target.get(), path_.c_str()) != 0)
            fail(kernel, g_strerror(errno));
    } else if (const std::string copy = renamed(kernel, name);
               !g_file_set_contents(path_.c_str(), copy.data(), copy.size(), error.out())) {
        fail(kernel, error->message);
    }
}

KernelFile::~KernelFile() {
    unlink(path_.c_str());
}

void KernelFile::remove_folder(char* path) {
    rmdir(GlibString(path).get());
}

} // namespace npu::dnndk
