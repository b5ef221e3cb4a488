#include "model/model_file.h"

#include "base/file.h"
#include "base/text.h"
#include "model/vendor_files.h"
#include "npu/error.h"

namespace npu {

std::string find_model_file(const std::string& model) {
    if (model.empty())
        throw Error(Error::Kind::Settings, "No model is set. Set model to a model file.");
    const std::string index = model + "/" + kDumpIndex;
    std::string path = file_exists(index) ? index : model;

    if (extension_of(path) == ".mud")
        path = model_in_mud(path);

    const MappedFile file(path, "model");
    const std::string start = lower_case(trim(file.bytes().substr(0, 64)));
    if (file.bytes().empty())
        throw Error(Error::Kind::Model, "The model ", path,
                    " is empty. Copy or download it again.");
    if (starts_with(start, "version https://git-lfs"))
        throw Error(Error::Kind::Model, path,
                    " is a Git LFS pointer, not the model. Run git lfs pull.");
    if (starts_with(start, "<!doctype html") || starts_with(start, "<html"))
        throw Error(Error::Kind::Model, path,
                    " is a web page, not a model. Download the raw file.");
    return path;
}

} // namespace npu
