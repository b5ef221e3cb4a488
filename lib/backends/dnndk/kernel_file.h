#pragma once

#include "backends/dnndk/kernel.h"
#include "base/handle.h"

namespace npu::dnndk {

/// n2cube takes no path, and looks for a library named after the kernel. It only reads that file's
/// sections, so an .elf of that name in a temporary folder serves as well.
class KernelFile {
public:
    /// It is a link to the model, or a changed copy if `name` is not the kernel's own. The two
    /// names have the same length.
    KernelFile(const Kernel& kernel, const std::string& name);
    ~KernelFile();

    std::string folder() const { return folder_.get(); }

private:
    static void remove_folder(char* path);

    Handle<char, remove_folder> folder_;
    std::string path_;
};

} // namespace npu::dnndk
