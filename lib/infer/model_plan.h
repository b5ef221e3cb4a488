#pragma once

#include "decoders/choice.h"
#include "infer/stage.h"
#include "model/backend_loader.h"

// The steps of open_stage(), for tools that look between them.

namespace npu {

/// All that is known about a model before it is loaded.
struct ModelPlan {
    ChosenBackend chosen;
    ModelFile file;
    std::string side_file; ///< The .modelinfo, if there is one.
    std::vector<std::string> vendor_files;
    Signature described;
    LoadOptions options;

    /// What each source states, from the weakest to the strongest.
    Statements in_original; ///< The model that this one was converted from, if a tool names it.
    Statements in_model;
    Statements in_catalogue;
    Statements in_vendor_files;
    Statements in_side_file;
    Statements in_settings;

    Statements stated() const;
    std::unique_ptr<Model> load() const;
    std::shared_ptr<RequestPool> make_pool(std::unique_ptr<Model> model) const;
    Description describe(const Signature& signature, const Trial& trial = {}) const;
    std::shared_ptr<const Stage> make_stage(std::unique_ptr<Model> model) const;
};

using BackendChooser = ChosenBackend (*)(const std::string& model_path, const std::string& name);

ModelPlan plan_model(const StageSettings& settings, BackendChooser choose = choose_backend);

} // namespace npu
