#include "native/decoders.h"

#include <map>
#include <mutex>

#include "decoders/program_decoders.h"
#include "decoders/registry.h"
#include "infer/host_copies.h"
#include "model/input_keys.h"
#include "native/arrays.h"
#include "native/results.h"

namespace npu::python {

namespace {

class PythonDecoder : public Decoder {
public:
    explicit PythonDecoder(Kept function) : function_(std::move(function)) {}

    Results decode(const Outputs& outputs, const DecodeOptions& options) override {
        const auto lent = std::make_shared<Outputs>(outputs);
        if (keeps_tensors_ || !lent->storage)
            copies_.take_over(*lent);
        const bool kept_tensors = std::exchange(keeps_tensors_, true);

        Results results;
        with_gil([&] {
            const Dims classes(options.classes.begin(), options.classes.end());
            const py::object settings =
                class_named("DecodeOptions")(options.least_score(), options.iou_threshold,
                                             options.max_detections, tuple_of(classes));
            results = results_from_python(py::handle(function_.get())(to_python(lent), settings));
        });
        keeps_tensors_ = kept_tensors || lent.use_count() > 1;
        return results;
    }

private:
    const Kept function_;
    /// As a traceback also does. From then on it gets copies, lest it hold all of the requests.
    bool keeps_tensors_ = false;
    HostCopies copies_;
};

/// Holds what fit() answers, so that a model loads without the GIL.
struct Families {
    struct Family {
        DecoderFactory factory;
        Fit fit;
        Kept function;
    };

    /// Never destroyed, as the registry points into it.
    static Families& of_process() {
        static auto* const families = new Families();
        return *families;
    }

    std::mutex mutex;
    std::map<std::string, Family> by_name;
};

Fit fit_by_family(const ModelFacts& model) {
    Families& families = Families::of_process();
    const std::lock_guard lock(families.mutex);
    const auto found = families.by_name.find(model.settings.text(kFamily.name));
    return found != families.by_name.end() ? found->second.fit
                                           : Fit::no("Only family chooses a decoder in Python.");
}

std::unique_ptr<Decoder> create(const std::string& name) {
    Families& families = Families::of_process();
    const std::lock_guard lock(families.mutex);
    return std::make_unique<PythonDecoder>(families.by_name.at(name).function);
}

void register_decoder(const std::string& name, py::object function, const py::tuple& labels,
                      bool finds_objects, const py::dict& pixels) {
    Fit fit{Fit::Rank::OnRequest};
    fit.create = [name] { return create(name); };
    fit.settings = checked(pixel_keys(), settings_from(pixels, Source::Original));
    fit.finds_objects = finds_objects;
    for (const py::handle label : labels)
        fit.labels.push_back(py::str(label));
    fit.class_count = fit.labels.size();

    Families& families = Families::of_process();
    const std::lock_guard lock(families.mutex);
    const auto [entry, is_new] = families.by_name.try_emplace(name);
    Families::Family& family = entry->second;
    if (is_new) {
        family.factory = {kDecoderVersion, entry->first.c_str(), fit_by_family};
        try {
            add_program_decoder(family.factory, name + " (in Python)");
        } catch (...) {
            families.by_name.erase(entry);
            throw;
        }
    }
    family.fit = std::move(fit);
    family.function = keep(std::move(function));
}

} // namespace

Settings settings_from(const py::dict& texts, Source source) {
    Settings settings;
    for (const auto& [key, text] : texts)
        settings.set(key.cast<std::string>(), text.cast<std::string>(), source);
    return settings;
}

void bind_decoders(py::module_& module) {
    module.def("register_decoder", register_decoder);
}

} // namespace npu::python
