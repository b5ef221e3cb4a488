#include "backends/cvi/program.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "backends/cvi/container.h"

namespace npu::cvi {

namespace {

// Field numbers of cvimodel.fbs.
enum ProgramField { kOwnMemorySize = 1, kInputNames = 2, kOutputNames = 3, kTensors = 4 };
enum TensorField {
    kName = 1,
    kAddress = 2,
    kType = 3,
    kShape = 4,
    kQuantization = 6,
    kScale = 8,
    kMean = 9,
    kPixelFormat = 10,
    kAligned = 11,
    kAlignedSize = 12,
};
enum ShapeField { kDimensions = 0 };
enum QuantizationField { kQscale = 4 };

constexpr std::pair<uint8_t, DataType> kTypes[] = {
    {0, DataType::Float32}, {1, DataType::Int32}, {3, DataType::BFloat16},
    {4, DataType::Int16},   {6, DataType::Int8},  {7, DataType::UInt8},
};

struct PixelFormat {
    std::string_view name;
    InputLayout layout;
    ColorOrder order;
};

constexpr PixelFormat kPixelFormats[] = {
    {"RGB_PACKED", InputLayout::Packed, ColorOrder::Rgb},
    {"BGR_PACKED", InputLayout::Packed, ColorOrder::Bgr},
    {"RGB_PLANAR", InputLayout::Planar, ColorOrder::Rgb},
    {"BGR_PLANAR", InputLayout::Planar, ColorOrder::Bgr},
    {"GRAYSCALE", InputLayout::Planar, ColorOrder::Rgb},
    {"YUV_NV12", InputLayout::NV12, ColorOrder::Rgb},
    {"YUV_NV21", InputLayout::NV21, ColorOrder::Rgb},
};

int64_t round_up(int64_t size, int64_t unit) {
    return (size + unit - 1) / unit * unit;
}

class ProgramReader {
public:
    explicit ProgramReader(const ModelFile& file) : file_(file), container_(file.path) {}

    Program read() { return checked(&ProgramReader::read_tables); }
    std::vector<TensorInfo> inner_tensors() { return checked(&ProgramReader::read_inner_tables); }

private:
    template <typename Result>
    Result checked(Result (ProgramReader::*step)()) {
        try {
            return (this->*step)();
        } catch (const OutOfBounds& error) {
            throw container_.damage(error.what());
        }
    }

    std::vector<TensorInfo> read_inner_tables() {
        const std::string input = read_tables().signature.input.name;
        const Table program = container_.programs()[file_.program];
        const auto outputs = program.strings(kOutputNames);
        std::vector<TensorInfo> tensors;
        for (const Table& tensor : program.tables(kTensors)) {
            const auto name = tensor.string(kName);
            try {
                if (name != input && std::count(outputs.begin(), outputs.end(), name) == 0)
                    tensors.push_back(read_output(tensor));
            } catch (const Error&) {
                // Without a known type and scale, it holds nothing that could be compared.
            }
        }
        return tensors;
    }

    template <typename... Parts>
    Error unsuitable(const Parts&... parts) const {
        return {Error::Kind::Model, file_.path, " ", parts...};
    }

    Program read_tables() {
        const auto programs = container_.programs();
        if (file_.program >= static_cast<int>(programs.size()))
            throw Error(Error::Kind::Settings, "The .modelinfo asks for program ", file_.program,
                        ", but ", file_.path, " has ", programs.size(), ". Count them from 0.");
        const Table& program = programs[file_.program];
        const auto inputs = program.strings(kInputNames);
        if (inputs.size() != 1)
            throw unsuitable("has ", inputs.size(), " inputs. Compile it with the picture as its ",
                             "only input.");

        result_.chip = container_.chip();
        Signature& signature = result_.signature;
        signature.metadata["target"] = result_.chip;
        // A model may reuse its input's memory for later layers.
        signature.keeps_input = false;
        read_input(find_tensor(program, inputs[0]));
        for (const auto name : program.strings(kOutputNames))
            signature.outputs.push_back(read_output(find_tensor(program, name)));
        if (!container_.is_verified())
            signature.warnings.push_back(
                concat("model_tool wrote no checksum into ", file_.path, ", so damage to it could ",
                       "give wrong results or abort the process. Add one with tools/cvi/stamp."));
        return result_;
    }

    Table find_tensor(const Table& program, std::string_view name) const {
        for (const Table& tensor : program.tables(kTensors)) {
            if (tensor.string(kName) != name)
                continue;
            // Bits 40 to 42 choose the memory, and 0 is the scratch that all requests share.
            const auto address = tensor.scalar<int64_t>(kAddress);
            if (address >= 0 && (address >> 40 & 7) == 0 &&
                program.scalar<uint32_t>(kOwnMemorySize) == 0)
                throw unsuitable("keeps \"", name, "\" in the TPU's scratch memory, where other ",
                                 "runs would overwrite it. Compile it with a current tpu_mlir.");
            return tensor;
        }
        throw container_.damage(concat("it lacks the tensor \"", name, "\""));
    }

    TensorInfo read_tensor(const Table& tensor) const {
        const std::string name(tensor.string(kName));
        const Dims shape = tensor.table(kShape).scalars<int64_t>(kDimensions);
        double elements = 1;
        for (const int64_t size : shape)
            elements *= size > 0 ? static_cast<double>(size) : G_MAXDOUBLE;
        if (shape.size() != 4 || elements > G_MAXINT)
            throw container_.damage(concat("\"", name, "\" has the shape ", to_string(shape)));
        for (const auto& [number, type] : kTypes) {
            if (number == tensor.scalar<uint8_t>(kType))
                return TensorInfo::dense(name, type, shape);
        }
        throw unsuitable("has a tensor \"", name, "\" of a type that gst-npu does not read. ",
                         "Compile it with int8, bf16 or fp32 inputs and outputs.");
    }

    /// Floats carry a meaningless qscale, which the older compiler leaves at 0.
    float qscale_of(const Table& tensor, const TensorInfo& info) const {
        const auto qscale = tensor.table(kQuantization).scalar<float>(kQscale);
        const bool is_given = qscale > 0 && std::isnormal(qscale);
        if (info.type == DataType::Int8 && !is_given)
            throw unsuitable("gives no scale for its int8 tensor \"", info.name,
                             "\". Compile it with a current tpu_mlir.");
        return is_integer(info.type) && is_given ? qscale : 1;
    }

    TensorInfo read_output(const Table& tensor) const {
        TensorInfo info = read_tensor(tensor);
        info.quantization.scale = qscale_of(tensor, info);
        if (info.shape[0] % result_.signature.batch != 0)
            throw unsuitable("has an output ", to_string(info.shape), " that does not begin with ",
                             "its batch. Compile it with a batch of 1.");
        info.shape[0] /= result_.signature.batch;
        return info;
    }

    void read_input(const Table& tensor) {
        Signature& signature = result_.signature;
        TensorInfo& input = signature.input = read_tensor(tensor);
        signature.batch = std::exchange(input.shape[0], 1);
        // For an input, qscale is the other way up: stored = real * qscale.
        input.quantization.scale = 1 / qscale_of(tensor, input);
        result_.input_item_size = input.byte_size();

        const auto name = tensor.string(kPixelFormat);
        if (name.empty())
            return;
        const auto* format = std::find_if(std::begin(kPixelFormats), std::end(kPixelFormats),
                                          [&](const PixelFormat& f) { return f.name == name; });
        if (format == std::end(kPixelFormats))
            throw unsuitable("takes ", name, " pictures. Compile it for packed or planar RGB or ",
                             "BGR, grey, NV12 or NV21.");
        signature.layout = format->layout;
        signature.color_order = format->order;
        signature.takes_raw_pixels = input.type == DataType::UInt8;
        if (signature.takes_raw_pixels)
            input.quantization = {};
        else
            read_normalisation(tensor);
        lay_out_picture(tensor);
    }

    /// The older compiler records real = pixel * scale - mean.
    void read_normalisation(const Table& tensor) {
        const auto mean = tensor.scalars<float>(kMean);
        const auto scale = tensor.scalars<float>(kScale);
        if (mean.size() != 3 || scale.size() != 3 || std::count(scale.begin(), scale.end(), 0) > 0)
            return;
        result_.signature.scale = {scale[0], scale[1], scale[2]};
        result_.signature.mean = {mean[0] / scale[0], mean[1] / scale[1], mean[2] / scale[2]};
        for (size_t channel = 0; channel < scale.size(); ++channel) {
            if (!std::isfinite((*result_.signature.mean)[channel] * scale[channel]))
                throw container_.damage("its mean or its scale is not a number");
        }
    }

    void lay_out_picture(const Table& tensor) {
        TensorInfo& input = result_.signature.input;
        const InputLayout layout = *result_.signature.layout;
        const bool aligned = tensor.scalar<uint8_t>(kAligned) != 0;
        const bool is_cv183x = result_.chip == "cv183x";
        const int64_t row_unit = !aligned ? 1 : is_cv183x ? 32 : 64;
        const int64_t plane_unit = !aligned ? 1 : is_cv183x ? 4096 : 64;
        const auto element = static_cast<int64_t>(size_of(input.type));

        Dims& shape = input.shape;
        const bool is_yuv = layout == InputLayout::NV12 || layout == InputLayout::NV21;
        if (is_yuv && (element != 1 || shape[1] != 3))
            throw container_.damage(
                concat("its YUV input is a ", name_of(input.type), " ", to_string(shape)));
        if (layout == InputLayout::Packed) {
            // The older compiler gives even a packed shape as NCHW.
            if (shape[1] == 3 && shape[3] != 3)
                shape = {1, shape[2], shape[3], 3};
            const int64_t row = round_up(shape[2] * shape[3] * element, row_unit);
            input.strides = {shape[1] * row, row, shape[3] * element, element};
        } else {
            const int64_t row = round_up(shape[3] * element, row_unit);
            const int64_t plane = round_up(shape[2] * row, plane_unit);
            const int64_t chroma = round_up((shape[2] + 1) / 2 * row, plane_unit);
            input.strides = {is_yuv ? plane + chroma : shape[1] * plane, plane, row, element};
        }
        result_.input_item_size = input.strides[0];

        // For some packed sizes the compiler reserves too little, having swapped width and height.
        const uint64_t needed = uint64_t{result_.input_item_size} * result_.signature.batch;
        const auto reserved = tensor.scalar<uint32_t>(kAlignedSize);
        if (aligned && reserved > 0 && reserved < needed)
            throw unsuitable(
                "reserves ", reserved, " bytes for an aligned input that takes ", needed,
                ", which is a fault of its compiler. Compile it without aligned input, ",
                "or with a width that is a multiple of 64.");
    }

    const ModelFile& file_;
    Container container_;
    Program result_;
};

} // namespace

Program read_program(const ModelFile& file) {
    return ProgramReader(file).read();
}

std::vector<TensorInfo> read_inner_tensors(const ModelFile& file) {
    return ProgramReader(file).inner_tensors();
}

} // namespace npu::cvi
