#include "cli/output_files.h"

#include <algorithm>

#include <sys/stat.h>

#include "base/file.h"
#include "cli/folders.h"
#include "dump/dump.h"
#include "model/modelinfo.h"
#include "model/vendor_files.h"
#include "npu/error.h"

namespace npu::cli {

namespace {

/// A model's other parts need not have its name, and no command has an output of these kinds.
constexpr std::string_view kModelParts[] = {".modelinfo",  ".cfg",  ".weights",   ".prototxt",
                                            ".caffemodel", ".data", ".onnx_data", ".mud"};

} // namespace

void OutputGuard::protect(const std::vector<std::string>& inputs) {
    for (const std::string& input : inputs) {
        if (struct stat status{}; stat(input.c_str(), &status) == 0)
            inputs_.emplace(status.st_dev, status.st_ino);
    }
}

void OutputGuard::protect_model(const std::string& path) {
    const bool is_whole_folder = is_folder(path) || is_dump(path);
    const std::string model = is_folder(path) ? concat(path, "/", kDumpIndex) : path;
    protect(find_vendor_files(model, model));
    if (extension_of(model) == ".mud")
        protect_model(model_in_mud(model));
    protect({model, ModelInfo(model).label_file()});
    for (const std::string& file : files_in(folder_of(model))) {
        if (is_whole_folder ||
            std::count(std::begin(kModelParts), std::end(kModelParts), extension_of(file)) > 0)
            protect({file});
    }
}

void OutputGuard::check(const std::string& path) const {
    struct stat status {};
    if (stat(path.c_str(), &status) != 0) {
        if (!is_folder(folder_of(path)))
            throw Error(Error::Kind::Write, "Cannot write ", path, ": there is no folder ",
                        folder_of(path), ".");
        return;
    }
    if (inputs_.count({status.st_dev, status.st_ino}))
        throw Error(Error::Kind::Write, path, " is one of the inputs. Write to another place.");
    if (!S_ISREG(status.st_mode))
        throw Error(Error::Kind::Write, path, " is a folder or a device. Name a file.");
    if (!force_)
        throw Error(Error::Kind::Write, path, " exists. Write to another place, or add --force.");
}

void save_file(const std::string& path, std::string_view bytes) {
    GlibError error;
    if (!g_file_set_contents(path.c_str(), bytes.data(), bytes.size(), error.out()))
        throw Error(Error::Kind::Write, "Cannot write ", path, ": ", error->message, ".");
}

} // namespace npu::cli
