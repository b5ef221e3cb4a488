#include "dump/dump_sources.h"

#include <algorithm>

#include "cli/output.h"
#include "cli/subgraph.h"
#include "formats/packing.h"
#include "inspect/inspection.h"
#include "inspect/modelinfo_text.h"
#include "media/picture_reader.h"
#include "preprocess/placement.h"

namespace npu::cli {

namespace {

Frame frame_of(const std::string& path, uint64_t number) {
    PictureReader reader({path});
    uint64_t count = 0;
    while (auto frame = reader.next()) {
        if (count++ == number)
            return *frame;
    }
    throw Error(Error::Kind::Settings, path, " has no frame ", number, ": its last is ", count - 1,
                ".");
}

Dims squeezed(Dims shape) {
    shape.erase(std::remove(shape.begin(), shape.end(), 1), shape.end());
    return shape;
}

/// The values in a file of bare bytes, or in an .npy, which also shows if they are the wrong ones.
/// A wrong file may be huge, so it is refused before it is read.
std::string tensor_in(const std::string& path, const TensorInfo& wanted) {
    if (extension_of(path) != ".npy") {
        const MappedFile file(path, "input");
        check_input_size(file.bytes().size(), path, packed_input(wanted, std::nullopt));
        return std::string(file.bytes());
    }
    const StoredTensor stored = read_npy(path);
    const Dims shape = squeezed(stored.info.shape);
    const bool fits = shape.size() > 1 ? shape == squeezed(wanted.shape)
                                       : stored.info.element_count() == wanted.element_count();
    if (stored.info.type != wanted.type || !fits)
        throw Error(Error::Kind::Settings, path, " holds ", name_of(stored.info.type), " ",
                    to_string(stored.info.shape), ", but the input \"", wanted.name, "\" takes ",
                    name_of(wanted.type), " ", to_string(wanted.shape),
                    ". Convert it, or give a picture.");
    return pack(stored.view());
}

class WholeModel : public DumpSource {
public:
    explicit WholeModel(const DumpSettings& settings)
        : settings_(settings), recorder_(settings.model, !settings.outputs_only) {
        warn_of(model().warnings);
        if (!settings.outputs_only && !recorder_.traces_layers())
            note("This backend gives no inner layers of this model.");
    }

    DumpOrigin run(const std::vector<std::string>& files, const Recorder::Visitor& visit) override {
        const std::string& file = files[0];
        DumpOrigin origin{
            model().path, recorder_.runner().stage().runtime, file, {}, model().signature};
        if (is_media_name(file)) {
            const Frame frame = frame_of(file, settings_.frame);
            origin.input = frame.name();
            origin.placement = recorder_.run(frame.picture(), settings_.pixels, visit).placement;
        } else {
            const TensorInfo input = packed_input(model().signature.input, model().input.layout);
            recorder_.run(tensor_in(file, input), file, visit);
        }
        return origin;
    }

    std::string description() const override {
        Description as_run = model();
        as_run.settings.overlay(settings_.pixels.as_settings(Source::User));
        as_run.pixels = settings_.pixels.over(as_run.pixels);
        return modelinfo_text(recorder_.plan(), as_run);
    }

private:
    const Description& model() const { return recorder_.model(); }

    DumpSettings settings_;
    Recorder recorder_;
};

class OneSubgraph : public DumpSource {
public:
    OneSubgraph(const DumpSettings& settings, int index)
        : settings_(settings), model_(open_subgraph(settings.model, index)),
          request_(model_->create_subgraph_request()), inputs_(request_->inputs()) {}

    size_t input_count() const override { return inputs_.size(); }

    DumpOrigin run(const std::vector<std::string>& files, const Recorder::Visitor& visit) override {
        const Signature& signature = model_->signature();
        DumpOrigin origin{settings_.model.model, model_->runtime(), files[0], {}, signature};
        for (size_t index = 0; index < inputs_.size(); ++index) {
            const TensorInfo& input = inputs_[index];
            std::byte* data = request_->input_at(index, 0);
            if (is_media_name(files[index]))
                origin.placement = write_picture(files[index], input, data);
            else
                unpack_input(tensor_in(files[index], input), files[index], input, {}, data);
            visit(TensorRole::Input, {&input, data});
        }
        request_->run(1);
        for (size_t index = 0; index < signature.outputs.size(); ++index)
            visit(TensorRole::Output, request_->output(index, 0));
        return origin;
    }

private:
    Placement write_picture(const std::string& path, const TensorInfo& input, std::byte* data) {
        const Inspection whole = inspect(settings_.model);
        if (whole.failure)
            throw Error(*whole.failure);
        if (whole.signature.input.name != input.name)
            throw Error(Error::Kind::Settings, "The subgraph's input \"", input.name, "\" is not ",
                        "the model's picture. Give a file with its ", name_of(input.type), " ",
                        to_string(input.shape), " values in place of ", path, ".");

        const InputFormat& format = whole.description->input;
        const PixelSettings pixels = whole.description->pixels_with(settings_.pixels);
        const Frame frame = frame_of(path, settings_.frame);
        const Placement placement =
            place(frame.picture().visible, frame.pixel_aspect, format.size, pixels.resize);
        fill_padding(placement.target, pixels, format, data);
        Preprocessor().run(frame.image, placement, pixels, format, data);
        return placement;
    }

    DumpSettings settings_;
    std::unique_ptr<SubgraphModel> model_;
    std::unique_ptr<SubgraphRequest> request_;
    std::vector<TensorInfo> inputs_;
};

} // namespace

std::unique_ptr<DumpSource> whole_model(const DumpSettings& settings) {
    return std::make_unique<WholeModel>(settings);
}

std::unique_ptr<DumpSource> one_subgraph(const DumpSettings& settings, int index) {
    return std::make_unique<OneSubgraph>(settings, index);
}

} // namespace npu::cli
