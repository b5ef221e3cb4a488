// npuimport turns other plugins' detections into results.
//
//   ... ! onnxinference ! yolov8tensordec ! npuimport ! nputrack ! npuoverlay ! ...

#include "base/filter.h"
#include "base/properties.h"
#include "elements/interop/dialect.h"
#include "elements/interop/merge.h"
#include "meta/meta.h"
#include "model/labels.h"
#include "results/stages.h"

namespace npu::gst {

namespace {

struct ImportSettings {
    std::optional<Dialect::Kind> meta;
    std::string labels;
};

/// Stands for the other plugins' models and trackers. It counts as tracked because no frame, least
/// of all an empty one, can show that they have no tracker. It signs no object, so nputrack still
/// follows them.
void add_report(Results& results) {
    Results ours;
    StageReport& report = ours.stages.emplace_back(StageReport{"import"});
    report.inferred = results.inferred();
    report.tracked = true;
    name_apart(ours, results.stages);
    results.stages.push_back(std::move(report));
}

class Import : public Filter {
public:
    using Filter::Filter;

    PropertyValues<ImportSettings> settings;

private:
    void start() override {
        const auto chosen = settings.snapshot();
        dialects_ = make_dialects(chosen->meta);
        merger_ = chosen->labels.empty() ? Merger() : Merger(read_labels(chosen->labels).names);
    }

    MiniRef<GstBuffer> process(MiniRef<GstBuffer> frame) override {
        frame = make_writable(std::move(frame));
        const Rect visible = visible_rect(info(), frame.get());
        const auto own = results_in(frame.get(), visible);
        // Others attach nothing to a frame without objects, which is still a result.
        auto results = own ? std::make_shared<Results>(*own) : std::make_shared<Results>();
        for (const auto& dialect : dialects_) {
            if (auto foreign = dialect->take(frame.get())) {
                foreign->move_into(visible.size(), Transform::between(visible, {0, 0, visible.width,
                                                                                visible.height}));
                merger_.merge(*results, std::move(*foreign));
            }
        }
        add_report(*results);
        attach<Results>(frame.get(), std::move(results), visible);
        return frame;
    }

    std::vector<std::unique_ptr<Dialect>> dialects_;
    Merger merger_;
};

const ElementType& import_type() {
    using S = ImportSettings;
    const Properties<Import> add(kAtStart);
    static const ElementType type{
        "npuimport",
        "GstNpuImport",
        "NPU results importer",
        "Filter/Converter/Video",
        "Turns region-of-interest and analytics metadata into results",
        any_video_caps,
        Filter::parent_type(),
        Filter::init_class,
        create<Import>,
        {
            add.choice("meta", &S::meta, "GstNpuImportMeta", kDialects,
                       "The kind of metadata to read (auto: all that this build has)"),
            add.string("labels", &S::labels,
                       "A file of class names, one a line, whose order gives the class numbers"),
        }};
    return type;
}

const Listed kListed(import_type);

} // namespace

} // namespace npu::gst
