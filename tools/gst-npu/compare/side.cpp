#include "compare/side.h"

#include "base/file.h"
#include "cli/output.h"
#include "compare/text_dumps.h"
#include "dump/recorder.h"

namespace npu::cli {

namespace {

Layer layer_of(const TensorInfo& info, TensorRole role, std::function<Values()> load) {
    return {info.name, role, info.shape, name_of(info.type), std::move(load)};
}

/// Tensors can still be compared when their meaning is unknown, so failure is only a warning.
class TolerantDecoder {
public:
    std::optional<Results> decode(Runner& runner, const Outputs& outputs) {
        if (has_failed_ || runner.model().decoder.factory == &embedding_decoder())
            return std::nullopt;
        try {
            return runner.decode(outputs, outputs.placement.source.size());
        } catch (const Error& error) {
            warn(concat("Objects are not compared. ", error.what()));
            has_failed_ = true;
            return std::nullopt;
        }
    }

private:
    bool has_failed_ = false;
};

StageSettings with_model(StageSettings settings, const std::string& path) {
    settings.model = path;
    return settings;
}

class ModelSide final : public Side {
public:
    ModelSide(const std::string& path, const Settings& settings)
        : settings_(settings),
          recorder_(with_model(settings.model, path), !settings.outputs_only, settings.decoding) {
        warn_of(recorder_.model().warnings);
        if (!settings.outputs_only && !recorder_.traces_layers())
            warn(concat("The backend of ", path, " gives no inner layers."));
    }

    Run run(const Frame* frame) override {
        Run run;
        const auto keep = [&](TensorRole role, const TensorView& tensor) {
            const auto bytes = std::make_shared<std::vector<std::byte>>(
                tensor.data, tensor.data + tensor.info->byte_size());
            run.layers.push_back(layer_of(*tensor.info, role, [bytes, info = *tensor.info] {
                return values_of({&info, bytes->data()});
            }));
        };
        run.results = decoder_.decode(recorder_.runner(),
                                      recorder_.run(frame->picture(), settings_.pixels, keep));
        return run;
    }

    bool takes_raw_pixels() const override { return recorder_.model().signature.takes_raw_pixels; }

private:
    Settings settings_;
    Recorder recorder_;
    TolerantDecoder decoder_;
};

class DumpSide final : public Side {
public:
    DumpSide(const std::string& path, Settings settings)
        : settings_(std::move(settings)), dump_(read_dump(path)) {}

    Run run(const Frame* /*frame*/) override {
        Run run;
        for (const DumpedTensor& tensor : dump_.tensors) {
            if (!settings_.outputs_only || tensor.role != TensorRole::Layer)
                run.layers.push_back(layer_of(tensor.info, tensor.role, [this, &tensor] {
                    return values_of(dump_.load(tensor).view());
                }));
        }
        if (dump_.origin.placement)
            run.results = replay(*dump_.origin.placement);
        return run;
    }

    bool takes_raw_pixels() const override { return dump_.origin.signature.takes_raw_pixels; }

private:
    std::optional<Results> replay(const Placement& placement) const {
        StageSettings settings = with_model(settings_.model, dump_.folder);
        settings.backend.clear();
        Runner runner(open_stage(settings), settings_.decoding);
        const auto recorded = [&](const Slot&) { return placement; };
        return TolerantDecoder().decode(runner,
                                        run_once(*runner.stage().pool, runner.model(), recorded));
    }

    Settings settings_;
    Dump dump_;
};

class FileSide final : public Side {
public:
    explicit FileSide(TextDumps files) : files_(std::move(files)) {}

    Run run(const Frame* /*frame*/) override { return {files_.layers}; }
    bool in_order() const override { return files_.in_order; }

private:
    TextDumps files_;
};

Layer read_tensor(const std::string& path, const LayerGraph& graph) {
    if (is_text_dump(path))
        return read_text_dump(path, graph);
    StoredTensor tensor = read_npy(path);
    tensor.info.name = stem_of(path);
    return layer_of(tensor.info, TensorRole::Layer, [tensor] { return values_of(tensor.view()); });
}

} // namespace

Side::Kind Side::kind_of(const std::string& path) {
    if (!file_exists(path))
        throw Error(Error::Kind::NotFound, "There is no model or dump ", path, ". Check the path.");
    if (is_dump(path))
        return Kind::Dump;
    if (is_folder(path))
        return Kind::TextDumps;
    return is_text_dump(path) || extension_of(path) == ".npy" ? Kind::Tensor : Kind::Model;
}

std::unique_ptr<Side> Side::open(const std::string& path, const Settings& settings,
                                 const LayerGraph& graph) {
    const Kind kind = kind_of(path);
    if (kind == Kind::Model)
        return std::make_unique<ModelSide>(path, settings);
    if (kind == Kind::Dump)
        return std::make_unique<DumpSide>(path, settings);
    if (kind == Kind::Tensor)
        return std::make_unique<FileSide>(TextDumps{{read_tensor(path, graph)}, true});
    TextDumps files = read_text_dumps(path, graph);
    if (files.layers.empty())
        throw Error(Error::Kind::NotFound, "The folder ", path, " holds no ", kDumpIndex,
                    ", and no .hex or .float files. Name a folder that gst-npu dump or NNIE's ",
                    "tools wrote.");
    return std::make_unique<FileSide>(std::move(files));
}

std::string graph_file_of(const std::string& path) {
    const Side::Kind kind = Side::kind_of(path);
    if (kind == Side::Kind::Model)
        return extension_of(path) == ".onnx" ? path : "";
    if (kind == Side::Kind::Dump || extension_of(path) == ".npy")
        return "";
    // The mapper writes it into the project, and its dumps one or two folders down.
    const std::string folder = kind == Side::Kind::Tensor ? folder_of(path) : path;
    for (const char* up : {"", "/..", "/../.."}) {
        if (std::string file = concat(folder, up, "/cnn_net_tree.dot"); file_exists(file))
            return file;
    }
    return "";
}

} // namespace npu::cli
