#include "infer/stage.h"

#include "core/file.h"
#include "model/backend_loader.h"
#include "model/input_format.h"
#include "model/labels.h"
#include "model/metadata.h"
#include "model/modelinfo.h"

namespace npu {

namespace {

/// Beside those that run: one being filled, one being decoded, and the reserve.
constexpr int kExtraRequests = 3;

/// The faults that a failed download leaves, whatever the format.
void check_download(const std::string& path) {
    if (path.empty())
        throw Error(Error::Kind::Settings, "No model is set. Set model to a model file.");
    const MappedFile file(path, "model");
    const std::string start = lower_case(trim(file.bytes().substr(0, 64)));
    const auto begins = [&](std::string_view text) { return start.rfind(text, 0) == 0; };
    if (file.bytes().empty())
        throw Error(Error::Kind::Model, "The model ", path,
                    " is empty. Copy or download it again.");
    if (begins("version https://git-lfs"))
        throw Error(Error::Kind::Model, path,
                    " is a Git LFS pointer, not the model. Run git lfs pull.");
    if (begins("<!doctype html") || begins("<html"))
        throw Error(Error::Kind::Model, path,
                    " is a web page, not a model. Download the raw file.");
}

Hints hints_in(const StageSettings& settings) {
    Hints hints;
    if (!settings.family.empty())
        hints.family = parse_family(settings.family, "family");
    if (!settings.labels.empty())
        hints.labels = read_labels(settings.labels);
    if (!settings.anchors.empty())
        hints.anchors = parse_anchors(settings.anchors, "anchors");
    if (!settings.input_size.empty())
        hints.input_size = parse_size(settings.input_size, "input-size");
    return hints;
}

} // namespace

std::shared_ptr<const Stage> open_stage(const StageSettings& settings) {
    check_download(settings.model);
    const ChosenBackend chosen = choose_backend(settings.model, settings.backend);
    const ModelInfo sidecar(settings.model);
    const ModelFile file{settings.model, sidecar.program(), sidecar.node_names()};
    const Signature described = chosen.backend->describe(file);

    Hints stated = sidecar.hints(described);
    stated.overlay(hints_in(settings));
    Hints hints = hints_in_model(described);
    hints.overlay(stated);

    std::vector<std::string> assumptions;
    const LoadOptions options{choose_input_shape(described.input, hints, assumptions),
                              settings.threads, settings.requests,
                              settings.requests + kExtraRequests};
    std::unique_ptr<Model> model;
    try {
        model = chosen.backend->load(file, options);
    } catch (const Error& error) {
        throw Error(error.kind(), error.what(), chosen.passed_over.empty() ? "" : " ",
                    chosen.passed_over);
    }

    Description description = describe_model(settings.model, model->signature(), hints);
    description.assumptions.insert(description.assumptions.end(), assumptions.begin(),
                                   assumptions.end());
    if (!chosen.passed_over.empty())
        description.warnings.push_back("Using the " + chosen.name + " backend. " +
                                       chosen.passed_over);
    if (stated.input_size && !(*stated.input_size == description.input.size))
        description.warnings.push_back(concat("The input of ", settings.model, " is fixed at ",
                                              description.input.size, ", so the stated size of ",
                                              *stated.input_size, " is ignored."));

    const std::string runtime = model->runtime();
    return std::make_shared<Stage>(
        Stage{std::make_shared<Description>(std::move(description)),
              std::make_shared<RequestPool>(std::move(model), settings.requests, options.capacity),
              settings.requests, runtime});
}

} // namespace npu
