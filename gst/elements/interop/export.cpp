// npuexport mirrors results as the metadata that other plugins read.
//
//   ... ! npudecode ! npuexport ! ioutracker ! objectdetectionoverlay ! ...

#include "base/filter.h"
#include "base/properties.h"
#include "elements/interop/dialect.h"

namespace npu::gst {

namespace {

struct ExportSettings {
    std::optional<Dialect::Kind> meta;
};

class Export : public Filter {
public:
    using Filter::Filter;

    PropertyValues<ExportSettings> settings;

private:
    void start() override { dialects_ = make_dialects(settings.snapshot()->meta); }

    MiniRef<GstBuffer> process(MiniRef<GstBuffer> frame) override {
        const Rect visible = visible_rect(info(), frame.get());
        const auto results = expect_results(frame.get(), visible);
        if (!results)
            return frame;
        Results stored{results->objects, results->classes, {}};
        for (Object& object : stored.objects)
            object.move(Transform::between({0, 0, visible.width, visible.height}, visible));
        frame = make_writable(std::move(frame));
        for (const auto& dialect : dialects_)
            dialect->write(frame.get(), stored);
        return frame;
    }

    std::vector<std::unique_ptr<Dialect>> dialects_;
};

const ElementType& export_type() {
    const Properties<Export> add(kAtStart);
    static const ElementType type{
        "npuexport",
        "GstNpuExport",
        "NPU results exporter",
        "Filter/Converter/Video",
        "Mirrors results as region-of-interest and analytics metadata",
        any_video_caps,
        Filter::parent_type(),
        Filter::init_class,
        create<Export>,
        {add.choice("meta", &ExportSettings::meta, "GstNpuExportMeta", kDialects,
                    "The kind of metadata to add (auto: all that this build has)")}};
    return type;
}

const Listed kListed(export_type);

} // namespace

} // namespace npu::gst
