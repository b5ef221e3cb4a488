#include "backends/dnndk/kernel.h"

#include <algorithm>

#include "backends/dnndk/elf_file.h"
#include "backends/dpu/fix_point.h"
#include "base/file.h"
#include "base/text.h"
#include "npu/error.h"

namespace npu::dnndk {

namespace {

// A kernel's sections are tables of 32-bit words. These are the places of those that matter here.
enum MetadataWord { kNodeCount = 3, kMemorySize = 5, kFirstMean, kAbi = 9, kMemoryMode = 11 };
enum ConfigurationWord { kPixelsAtOnce = 18, kInputChannelsAtOnce, kOutputChannelsAtOnce };
enum TensorWord { kRole, kHeight, kWidth, kChannels, kOffset, kFixPoint = 7, kPixelStride };
enum EarlyNodeWord { kInputHeight = 3, kInputWidth, kInputChannels, kInputFixPoint = 9 };

constexpr int kWordsOfTensor = 13;
constexpr int kWordsOfCode = 4;
constexpr int kWordsOfParameter = 10;
constexpr int kWordsOfWorkload = 2;

enum Role { kKernelInput = 2, kKernelOutput = 4 };
enum Abi { kWithNodeTable = 0x10006, kWithCodeInNodes = 0x10007, kWithMemoryMode = 0x20001 };
constexpr int kSplitMemory = 1;
constexpr size_t kMaxName = 200;

int32_t word(std::string_view table, uint64_t index) {
    return value_at<int32_t>(table, 4 * index);
}

/// Takes the first words off a table.
std::string_view take(std::string_view& table, uint64_t count) {
    const auto taken = slice(table, 0, 4 * count);
    table.remove_prefix(taken.size());
    return taken;
}

uint32_t take_word(std::string_view& table) {
    return word(take(table, 1), 0);
}

std::string_view take_list(std::string_view& table, uint64_t words_of_item = 1) {
    return take(table, take_word(table) * words_of_item);
}

std::string choose_kernel(const Sections& sections, const ModelFile& file) {
    constexpr std::string_view kPrefix = ".deephi.metadata.";
    std::vector<std::string> names;
    for (const auto& section : sections) {
        if (starts_with(section.first, kPrefix))
            names.emplace_back(section.first.substr(kPrefix.size()));
    }
    if (names.empty())
        throw Error(Error::Kind::Model, file.path, " holds no DPU kernel. Use the .elf that ",
                    "DNNDK's compiler wrote, or the libdpumodel library linked from it.");

    const auto& wanted = file.names.kernel;
    const std::string& name = wanted.empty() && names.size() == 1 ? names[0] : wanted;
    if (std::count(names.begin(), names.end(), name) == 0)
        throw Error(Error::Kind::Settings, file.path, " holds the kernels ", join(names, ", "),
                    ". Set kernel to one of them in its .modelinfo.");
    if (name.size() > kMaxName || name.find('/') != name.npos)
        throw FormatError("its kernel has an impossible name");
    return name;
}

struct Boundary {
    Port port;
    TensorInfo info;
};

/// The tensors that enter and leave one kernel.
class KernelReader {
public:
    KernelReader(const Sections& sections, const ModelFile& file)
        : sections_(sections), file_(file), name_(choose_kernel(sections, file)),
          metadata_(section("metadata")),
          abi_(metadata_.size() / 4 > kAbi ? word(metadata_, kAbi) : 0) {}

    Kernel read() const {
        if (abi_ >= kWithMemoryMode && word(metadata_, kMemoryMode) == kSplitMemory)
            throw Error(Error::Kind::Model, file_.path, " is compiled for split I/O memory, which ",
                        "gst-npu does not run. Compile it without that option.");
        Kernel kernel{file_.path, name_, {}, {}, {}};
        if (abi_ >= kWithNodeTable)
            read_nodes(kernel);
        else
            take_stated_nodes(kernel);

        Signature& signature = kernel.signature;
        signature.layout = InputLayout::Packed;
        // Later layers, and even the outputs, reuse the input's memory.
        signature.keeps_input = false;
        signature.metadata["kernel"] = name_;
        signature.metadata["target"] = target();
        read_caffe_mean(signature);
        return kernel;
    }

private:
    std::string_view section(const char* kind) const {
        const auto found = sections_.find(concat(".deephi.", kind, ".", name_));
        if (found == sections_.end())
            throw FormatError(concat("it lacks its ", kind, " section"));
        return found->second;
    }

    /// A DPU is named after its operations in one cycle. Early files do not have them.
    std::string target() const {
        const auto found = sections_.find(".deephi.configurable." + name_);
        if (found == sections_.end() || found->second.size() / 4 <= kOutputChannelsAtOnce)
            return "DPU";
        uint32_t operations = 2;
        for (const int factor : {kPixelsAtOnce, kInputChannelsAtOnce, kOutputChannelsAtOnce})
            operations *= word(found->second, factor);
        return concat("DPU B", operations);
    }

    /// Adds those of a node's tensors that have the role, unless an earlier node had them.
    void collect(std::string_view node, std::string_view tensor_ids, Role role,
                 std::map<uint32_t, Boundary>& found) const {
        for (int index = 0; !tensor_ids.empty(); ++index) {
            const uint32_t id = take_word(tensor_ids);
            const auto record =
                slice(section("tensor"), uint64_t{4} * kWordsOfTensor * id, 4 * kWordsOfTensor);
            if (word(record, kRole) != role)
                continue;
            const Port port{std::string(node), index, word(record, kPixelStride)};
            const auto scale = dpu::quantization_of(static_cast<int8_t>(word(record, kFixPoint)));
            const TensorInfo info = tensor_at(port, word(record, kHeight), word(record, kWidth),
                                              word(record, kChannels), scale);
            const int64_t end = word(record, kOffset) + static_cast<int64_t>(info.byte_size());
            if (word(record, kOffset) < 0 || end > word(metadata_, kMemorySize))
                throw FormatError(
                    concat("a tensor of its node ", node, " lies outside its memory"));
            found.emplace(id, Boundary{port, info});
        }
    }

    void read_nodes(Kernel& kernel) const {
        std::map<uint32_t, Boundary> inputs;
        std::map<uint32_t, Boundary> outputs;
        auto table = section("node");
        for (int count = word(metadata_, kNodeCount); count > 0; --count) {
            take_word(table); // Its kind.
            const auto node = string_at(section("strtab"), take_word(table));
            take(table, kWordsOfWorkload);
            take_list(table); // Registers.
            collect(node, take_list(table), kKernelInput, inputs);
            collect(node, take_list(table), kKernelOutput, outputs);
            if (abi_ >= kWithCodeInNodes) {
                take_list(table, kWordsOfCode);
                take_list(table, kWordsOfParameter);
            }
            take_list(table); // The nodes before it.
            take_list(table); // Those after it.
        }
        if (inputs.size() != 1 || outputs.empty())
            throw Error(Error::Kind::Model, "The kernel ", name_, " of ", file_.path, " has ",
                        inputs.size(), " inputs and ", outputs.size(),
                        " outputs. Compile it with the picture as its only input.");

        const NodeNames& names = file_.names;
        const auto& stated_input =
            names.input.empty() ? std::vector<std::string>() : std::vector{names.input};
        const Boundary input = choose(inputs, stated_input, "input-node")[0];
        if (input.port.pixel_stride > input.info.shape.back())
            throw Error(Error::Kind::Model, "The kernel ", name_, " of ", file_.path, " joins its ",
                        "picture to other channels. Put a convolution before that concatenation.");
        kernel.input = input.port;
        kernel.signature.input = input.info;
        for (const Boundary& output : choose(outputs, names.outputs, "output-nodes")) {
            kernel.outputs.push_back(output.port);
            kernel.signature.outputs.push_back(output.info);
        }
    }

    /// n2cube ends the process on a name that it does not know.
    std::vector<Boundary> choose(const std::map<uint32_t, Boundary>& all,
                                 const std::vector<std::string>& stated, const char* key) const {
        std::vector<Boundary> chosen;
        std::vector<std::string> known;
        for (const auto& entry : all) {
            const std::string& node = known.emplace_back(entry.second.port.node);
            if (stated.empty() || std::count(stated.begin(), stated.end(), node) > 0)
                chosen.push_back(entry.second);
        }
        for (const std::string& node : stated) {
            if (std::count(known.begin(), known.end(), node) == 0)
                throw Error(Error::Kind::Settings, key, " in the .modelinfo of ", file_.path,
                            " names ", node, ", but the model has ", join(known, ", "),
                            " there. Correct the key, or remove it.");
        }
        return chosen;
    }

    /// The earliest files do not say which tensors leave the kernel. Their first record is that
    /// of the first layer.
    void take_stated_nodes(Kernel& kernel) const {
        if (file_.names.input.empty() || file_.names.outputs.empty())
            throw Error(
                Error::Kind::Settings, file_.path, " is too old to list its nodes. Set ",
                "input-node and output-nodes in its .modelinfo, as the compiler printed them.");
        kernel.input.node = file_.names.input;
        for (const std::string& node : file_.names.outputs)
            kernel.outputs.push_back({node});
        const auto record = section("tensor");
        kernel.signature.input =
            tensor_at(kernel.input, word(record, kInputHeight), word(record, kInputWidth),
                      word(record, kInputChannels),
                      dpu::quantization_of(static_cast<int8_t>(word(record, kInputFixPoint))));
    }

    /// n2cube's own image loader takes this off BGR pixels. The file records no scale.
    void read_caffe_mean(Signature& signature) const {
        std::array<float, 3> mean{};
        for (size_t channel = 0; channel < mean.size(); ++channel)
            mean[channel] = word(metadata_, kFirstMean + channel);
        if (*std::max_element(mean.begin(), mean.end()) <= 0)
            return;
        signature.mean = mean;
        signature.color_order = ColorOrder::Bgr;
    }

    const Sections& sections_;
    const ModelFile& file_;
    std::string name_;
    std::string_view metadata_;
    int abi_;
};

} // namespace

std::string Port::name() const {
    return index == 0 ? node : concat(node, ":", index);
}

TensorInfo tensor_at(const Port& port, int height, int width, int channels,
                     Quantization quantization) {
    const int64_t pixel = port.pixel_stride == 0 ? channels : port.pixel_stride;
    const Dims shape{1, height, width, channels};
    if (std::min({height, width, channels}) <= 0 || pixel < channels ||
        int64_t{height} * width > INT32_MAX / pixel)
        throw FormatError(concat("its node ", port.node, " has the shape ", to_string(shape)));
    return {port.name(),
            DataType::Int8,
            shape,
            {pixel * width * height, pixel * width, pixel, 1},
            quantization};
}

Kernel read_kernel(const ModelFile& file) {
    const MappedFile mapping(file.path, "model");
    try {
        return KernelReader(sections_of(mapping.bytes()), file).read();
    } catch (const FormatError& error) {
        throw Error(Error::Kind::Model, file.path,
                    " is not a DNNDK model, or is damaged: ", error.what(),
                    error.place ? concat(", at byte ", error.place - mapping.bytes().data()) : "",
                    ". Copy or compile it again.");
    }
}

} // namespace npu::dnndk
