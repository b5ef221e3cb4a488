#include "dump/dump.h"

#include <cerrno>
#include <iomanip>

#include <nlohmann/json.hpp>

#include "model/input_format.h"

namespace npu {

namespace {

// With float as its number, a scale prints with no more digits than it has.
using Json = nlohmann::basic_json<nlohmann::ordered_map, std::vector, std::string, bool, int64_t,
                                  uint64_t, float>;

constexpr int kVersion = 1;
constexpr size_t kMaxNameInFile = 80;
constexpr int kMaxDepth = 8;
constexpr int kMaxCoordinate = 1 << 20;

constexpr Choice<DataType> kTypes[] = {
    {"uint8", DataType::UInt8},     {"int8", DataType::Int8},   {"int16", DataType::Int16},
    {"int32", DataType::Int32},     {"int64", DataType::Int64}, {"float16", DataType::Float16},
    {"float32", DataType::Float32},
};

/// The number keeps files apart and in order. The rest only helps a person, and is safe anywhere.
std::string file_name_of(size_t number, const std::string& tensor) {
    std::string name = tensor.substr(0, kMaxNameInFile);
    for (char& letter : name)
        letter = g_ascii_isalnum(letter) ? letter : '_';
    return concat(std::setw(4), std::setfill('0'), number, '-', name, ".npy");
}

Json json_of(const Rect& rect) {
    return {rect.x, rect.y, rect.width, rect.height};
}

Json json_of(const Signature& signature) {
    Json json = {{"takes_raw_pixels", signature.takes_raw_pixels}};
    if (signature.layout)
        json["layout"] = name_in(kInputLayouts, *signature.layout);
    if (signature.color_order)
        json["color_order"] = name_in(kColorOrders, *signature.color_order);
    if (signature.mean)
        json["mean"] = *signature.mean;
    if (signature.scale)
        json["scale"] = *signature.scale;
    json["metadata"] = signature.metadata;
    return json;
}

Json json_of(const Dump& dump) {
    const DumpOrigin& origin = dump.origin;
    Json json = {{"version", kVersion},
                 {"model", origin.model},
                 {"runtime", origin.runtime},
                 {"input", origin.input}};
    if (origin.placement)
        json["placement"] = {{"source", json_of(origin.placement->source)},
                             {"target", json_of(origin.placement->target)}};
    json["signature"] = json_of(origin.signature);
    for (const auto& [role, info, file] : dump.tensors)
        json["tensors"].push_back({{"name", info.name},
                                   {"role", name_in(kTensorRoles, role)},
                                   {"file", file},
                                   {"type", name_of(info.type)},
                                   {"shape", info.shape},
                                   {"scale", info.quantization.scale},
                                   {"zero_point", info.quantization.zero_point}});
    return json;
}

/// Knows the place that it reads, for errors.
class IndexReader {
public:
    explicit IndexReader(std::string path) : path_(std::move(path)) {}

    Dump read() {
        try {
            return dump_in(parse());
        } catch (const Json::exception& error) {
            const std::string_view text = error.what();
            refuse(text.substr(text.find("] ") + 2));
        }
    }

private:
    [[noreturn]] void refuse(std::string_view fault) const {
        throw Error(Error::Kind::Model, "Cannot read ", place_, path_, ": ", fault,
                    ". Make the dump again with gst-npu dump.");
    }

    Json parse() const {
        const auto limit_depth = [this](int depth, Json::parse_event_t, Json&) {
            if (depth > kMaxDepth)
                refuse("it is nested too deeply");
            return true;
        };
        return Json::parse(read_text_file(path_, "dump index"), limit_depth);
    }

    template <typename T, size_t N>
    T choice_in(const Json& json, const char* key, const Choice<T> (&choices)[N]) const {
        return parse_choice(json.at(key).get<std::string>(), choices,
                            concat(key, " in ", place_, path_));
    }

    int integer_in(const Json& json, const char* what, int least, int most) const {
        const auto number = json.get<double>();
        if (number < least || number > most)
            refuse(concat("its ", what, " is impossible"));
        return static_cast<int>(number);
    }

    Rect rect_in(const Json& placement, const char* key) const {
        const auto at = [&](size_t index, int least) {
            return integer_in(placement.at(key).at(index), key, least, kMaxCoordinate);
        };
        return {at(0, 0), at(1, 0), at(2, 1), at(3, 1)};
    }

    /// Decoders read the part of an output that lies under the target.
    Placement placement_in(const Json& json, const Signature& signature) const {
        const Rect target = rect_in(json, "target");
        const auto input = picture_size_in(signature.input.shape, signature.layout);
        if (input && !(intersect(target, {0, 0, input->width, input->height}) == target))
            refuse(concat("its target, ", target, ", is not within the ", *input, " input"));
        return {rect_in(json, "source"), target};
    }

    Signature signature_in(const Json& json) const {
        Signature signature;
        signature.takes_raw_pixels = json.value("takes_raw_pixels", false);
        if (json.contains("layout"))
            signature.layout = choice_in(json, "layout", kInputLayouts);
        if (json.contains("color_order"))
            signature.color_order = choice_in(json, "color_order", kColorOrders);
        if (json.contains("mean"))
            signature.mean = json["mean"].get<std::array<float, 3>>();
        if (json.contains("scale"))
            signature.scale = json["scale"].get<std::array<float, 3>>();
        signature.metadata = json.value("metadata", signature.metadata);
        return signature;
    }

    DumpedTensor tensor_in(const Json& json) const {
        const auto file = json.at("file").get<std::string>();
        if (file.find('/') != file.npos)
            refuse("its file is not a plain name in the dump's folder");
        Dims shape;
        int count = 1;
        for (const Json& item : json.at("shape").get_ref<const Json::array_t&>()) {
            const int size = integer_in(item, "shape", 0, G_MAXINT / count);
            shape.push_back(size);
            count *= std::max(size, 1);
        }
        const Quantization quantization{
            json.value("scale", 1.F),
            integer_in(json.value("zero_point", Json(0)), "zero point", G_MININT, G_MAXINT)};
        if (!(quantization.scale > 0))
            refuse("its scale is not positive");
        return {choice_in(json, "role", kTensorRoles),
                TensorInfo::dense(json.at("name").get<std::string>(),
                                  choice_in(json, "type", kTypes), shape, quantization),
                file};
    }

    void add_tensors(const std::vector<DumpedTensor>& tensors, Signature& signature) const {
        if (tensors.empty() || tensors[0].role != TensorRole::Input)
            refuse("its first tensor is not an input");
        TensorInfo& input = signature.input = tensors[0].info;
        if (signature.layout == InputLayout::NV12 || signature.layout == InputLayout::NV21) {
            if (input.shape.size() != 3 || input.type != DataType::UInt8)
                refuse("its input is not rows of YUV");
            input = TensorInfo::dense(input.name, input.type,
                                      {1, 3, input.shape[1] * 2 / 3, input.shape[2]});
        }
        for (const DumpedTensor& tensor : tensors) {
            if (tensor.role == TensorRole::Output)
                signature.outputs.push_back(tensor.info);
        }
    }

    Dump dump_in(const Json& json) {
        if (!json.is_object() || !json.contains("tensors"))
            refuse("it is not the index of a dump");
        if (json.at("version") != kVersion)
            throw Error(Error::Kind::Model, path_, " has version ", json["version"].dump(),
                        ", but this gst-npu reads version ", kVersion, ". Update gst-npu.");
        Dump dump;
        dump.folder = folder_of(path_);
        DumpOrigin& origin = dump.origin;
        origin.model = json.value("model", "");
        origin.runtime = json.value("runtime", "");
        origin.input = json.value("input", "");
        place_ = "the signature of ";
        origin.signature = signature_in(json.value("signature", Json::object()));
        for (const Json& tensor : json["tensors"]) {
            place_ = concat("tensor ", dump.tensors.size(), " of ");
            dump.tensors.push_back(tensor_in(tensor));
        }
        place_.clear();
        add_tensors(dump.tensors, origin.signature);
        place_ = "the placement of ";
        if (json.contains("placement"))
            origin.placement = placement_in(json["placement"], origin.signature);
        return dump;
    }

    std::string path_;
    std::string place_;
};

std::string index_of(const std::string& path) {
    return is_folder(path) ? path + "/" + kDumpIndex : path;
}

} // namespace

StoredTensor Dump::load(const DumpedTensor& tensor) const {
    const std::string path = folder + "/" + tensor.file;
    StoredTensor stored = read_npy(path);
    if (stored.info.type != tensor.info.type || stored.info.shape != tensor.info.shape)
        throw Error(Error::Kind::Model, path, " holds a ", name_of(stored.info.type), " ",
                    to_string(stored.info.shape), ", but ", kDumpIndex, " has a ",
                    name_of(tensor.info.type), " ", to_string(tensor.info.shape), " for \"",
                    tensor.info.name, "\". Make the two agree.");
    stored.info.name = tensor.info.name;
    stored.info.quantization = tensor.info.quantization;
    return stored;
}

bool is_dump(const std::string& path) {
    const std::string index = index_of(path);
    return extension_of(index) == extension_of(kDumpIndex) && file_exists(index);
}

Dump read_dump(const std::string& path) {
    return IndexReader(index_of(path)).read();
}

void create_empty_folder(const std::string& path) {
    if (!list_folder(path).empty())
        throw Error(Error::Kind::Write, "The folder ", path,
                    " is not empty. Remove it, or name another.");
    if (g_mkdir_with_parents(path.c_str(), 0777) != 0)
        throw Error(Error::Kind::Write, "Cannot create the folder ", path, ": ", g_strerror(errno),
                    ".");
}

DumpWriter::DumpWriter(std::string folder) {
    create_empty_folder(folder);
    dump_.folder = std::move(folder);
}

void DumpWriter::add(TensorRole role, const TensorView& tensor) {
    const std::string file = file_name_of(dump_.tensors.size(), tensor.info->name);
    write_npy(dump_.folder + "/" + file, tensor);
    dump_.tensors.push_back({role, as_stored(*tensor.info), file});
}

Dump DumpWriter::finish(DumpOrigin origin) {
    dump_.origin = std::move(origin);
    const std::string text = json_of(dump_).dump(1, ' ', false, Json::error_handler_t::replace);
    GlibError error;
    if (!g_file_set_contents(index_of(dump_.folder).c_str(), (text + '\n').c_str(), -1,
                             error.out()))
        throw Error(Error::Kind::Write, "Cannot finish the dump: ", error->message, ".");
    return dump_;
}

} // namespace npu
