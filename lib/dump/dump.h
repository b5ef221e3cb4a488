#pragma once

#include "base/parse.h"
#include "formats/npy.h"
#include "model/backend.h"
#include "model/input_keys.h"
#include "model/model_file.h"

// A dump is a folder with the tensors of one run, an .npy file each, and dump.json, which names
// them and gives their quantisation. docs/command.md describes the format.

namespace npu {

enum class TensorRole { Input, Layer, Output };

inline constexpr Choice<TensorRole> kTensorRoles[] = {
    {"input", TensorRole::Input}, {"layer", TensorRole::Layer}, {"output", TensorRole::Output}};

struct DumpedTensor {
    TensorRole role = TensorRole::Layer;
    TensorInfo info;
    std::string file; ///< A name in the dump's folder.
};

/// What was run, and on what.
struct DumpOrigin {
    std::string model;
    std::string runtime;
    std::string input; ///< The picture's file, or the first raw one.
    /// Where the picture lay in the input. Nothing for raw input.
    std::optional<Placement> placement;
    /// The model's own. A dump that was read has it without padding, and with a batch of 1.
    Signature signature;
};

struct Dump {
    std::string folder;
    DumpOrigin origin;
    /// The inputs, the inner layers in the order in which they ran, and the outputs.
    std::vector<DumpedTensor> tensors;

    /// Maps the file, and checks it against the index. It has the tensor's name and quantisation.
    StoredTensor load(const DumpedTensor& tensor) const;
};

/// Whether `path` is a dump's folder or its index.
bool is_dump(const std::string& path);

/// Reads the index only. `path` names it or its folder.
Dump read_dump(const std::string& path);

/// Throws if it exists and holds anything.
void create_empty_folder(const std::string& path);

/// Writes each tensor as it comes, and the index last, so a dump that has an index is whole.
class DumpWriter {
public:
    /// The folder must be new or empty.
    explicit DumpWriter(std::string folder);

    void add(TensorRole role, const TensorView& tensor);
    Dump finish(DumpOrigin origin);

private:
    Dump dump_;
};

} // namespace npu
