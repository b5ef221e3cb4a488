// npupreprocess writes each frame into the input of the next npuinfer's model.
//
//   ... ! npupreprocess resize=stretch ! npuinfer model=net.onnx ! ...

#include "base/filter.h"
#include "base/frame_source.h"
#include "base/lane_query.h"
#include "base/messages.h"
#include "base/properties.h"
#include "base/tracker_query.h"
#include "elements/detect_parts.h"
#include "meta/meta.h"
#include "results/stages.h"
#include "track/scout.h"

namespace npu::gst {

namespace {

struct PreprocessSettings {
    std::optional<ColorOrder> color_order;
    std::string mean;
    std::string scale;
    std::optional<ResizeMode> resize;
    int pad_value = -1;
    std::optional<ScalerChoice> scaler;

    std::optional<RegionSource> regions;
    std::string region_classes;
    int min_size = RegionSettings().min_size;
    float margin = RegionSettings().margin;
    int max_regions = RegionSettings().max_objects;
    int refresh_ms = RegionSettings().refresh.count();
    std::string tile_size;
    float tile_overlap = RegionSettings().tile_overlap;
    std::string rectangles;

    PixelHints to_hints() const {
        PixelHints hints;
        hints.color_order = color_order;
        hints.resize = resize;
        if (!mean.empty())
            hints.mean = parse_channels(mean, "mean");
        if (!scale.empty())
            hints.scale = parse_channels(scale, "scale");
        if (pad_value >= 0)
            hints.pad_value = pad_value;
        return hints;
    }

    /// A list that only one source reads implies that source, so that it is never ignored.
    RegionSource choose_source() const {
        const std::tuple<const char*, const std::string&, RegionSource> hints[] = {
            {"region-classes", region_classes, RegionSource::Objects},
            {"tile-size", tile_size, RegionSource::Tiles},
            {"rectangles", rectangles, RegionSource::Rectangles}};
        std::optional<RegionSource> source = regions;
        for (const auto& [property, value, implied] : hints) {
            if (value.empty())
                continue;
            if (source && source != implied)
                throw Error(Error::Kind::Settings, property,
                            " has no use with regions=", name_in(kRegionSources, *source),
                            ". Unset it, or set regions=", name_in(kRegionSources, implied), ".");
            source = implied;
        }
        return source.value_or(RegionSource::Frame);
    }

    RegionSettings to_regions() const {
        RegionSettings chosen;
        chosen.source = choose_source();
        for (const auto name : words(region_classes, ",;"))
            chosen.classes.emplace_back(unquote(name));
        chosen.min_size = min_size;
        chosen.margin = margin;
        chosen.max_objects = max_regions;
        chosen.refresh = std::chrono::milliseconds(refresh_ms);
        if (!tile_size.empty())
            chosen.tile_size = parse_size(tile_size, "tile-size");
        chosen.tile_overlap = tile_overlap;
        chosen.rectangles = parse_rectangles(rectangles);
        if (chosen.source == RegionSource::Rectangles && chosen.rectangles.empty())
            throw Error(Error::Kind::Settings, "No rectangle is set. Set rectangles to ",
                        "x,y,width,height, with semicolons between several.");
        return chosen;
    }
};

class Preprocess : public Filter {
public:
    using Filter::Filter;

    PropertyValues<PreprocessSettings> settings;

private:
    void start() override {
        const auto chosen = settings.snapshot();
        const auto scaler =
            std::make_shared<ScalerPolicy>(ScalerPolicy{chosen->scaler, warner_for(element())});
        job_settings_ = std::make_shared<JobSettings>(
            JobSettings{chosen->to_hints(), chosen->to_regions(), scaler});
        has_found_model_ = false;
        classes_ = ClassWatch();
        classes_.add(job_settings_->regions.classes, "region-classes");
    }

    void reconfigure() override { lane_is_stale_ = true; }

    void find_tracker() {
        auto next = std::make_shared<JobSettings>(*job_settings_);
        next->regions.new_scout = nullptr;
        if (const auto tracker = query_tracker(src_pad())) {
            GST_DEBUG_OBJECT(element(), "Embeddings go to a tracker");
            next->regions.new_scout = [tracker = *tracker]() -> FindLeads {
                return [tracker, scout = std::make_shared<Scout>()](const Results& results,
                                                                    const SourceFrame& frame) {
                    return scout->find(results, frame, tracker);
                };
            };
        }
        job_settings_ = std::move(next);
    }

    /// Null while npuinfer stops, or its branch is being relinked.
    std::shared_ptr<Lane> find_lane() {
        if (lane_is_stale_.exchange(false) || lane_.expired()) {
            const auto answer = query_lane(src_pad());
            has_found_model_ |= answer.has_value();
            lane_ = answer.value_or(std::weak_ptr<Lane>());
            if (job_settings_->regions.source == RegionSource::Objects)
                find_tracker();
        }
        if (!has_found_model_)
            throw Error(Error::Kind::Settings, "No model was found downstream. Put npuinfer ",
                        "model=... right after npupreprocess.");
        return lane_.lock();
    }

    void watch_classes(const Results* earlier) {
        if (!earlier)
            return;
        for (const std::string& warning : classes_.notice(earlier->stages))
            post_warning(element(), warning);
    }

    MiniRef<GstBuffer> process(MiniRef<GstBuffer> frame) override {
        const auto lane = find_lane();
        const RegionSource regions = job_settings_->regions.source;
        FrameSource source(info(), frame.get(), upright());
        const Rect visible = source.picture().visible;
        if (regions == RegionSource::Objects)
            watch_classes(expect_results(frame.get(), visible).get());

        // Otherwise npuinfer does the work, when it knows that a picture is needed and has a slot.
        const bool fills = regions == RegionSource::Frame && lane && lane->wants_slots_filled();
        auto job = fills ? filler_.fill_ahead(lane->stage(), source.picture(), job_settings_)
                         : std::make_shared<const Job>(job_settings_);
        GST_LOG_OBJECT(element(), "%s",
                       fills ? "Tries to fill a slot ahead" : "Leaves the picture to npuinfer");
        source.unmap();
        frame = make_writable(std::move(frame));
        attach(frame.get(), std::move(job), visible);
        return frame;
    }

    std::shared_ptr<const JobSettings> job_settings_;
    std::weak_ptr<Lane> lane_;
    std::atomic<bool> lane_is_stale_{false};
    bool has_found_model_ = false;
    ClassWatch classes_;
    SlotFiller filler_;
};

} // namespace

const ElementType& preprocess_type() {
    using S = PreprocessSettings;
    const Properties<Preprocess> add(kAtStart);
    static const ElementType type{
        "npupreprocess",
        "GstNpuPreprocess",
        "NPU preprocessing",
        "Filter/Analyzer/Video",
        "Resizes, converts and normalises frames into a model's input",
        supported_video_caps,
        Filter::parent_type(),
        Filter::init_class,
        create<Preprocess>,
        {
            add.choice(kColorOrder.name, &S::color_order, "GstNpuColorOrder", kColorOrders,
                       kColorOrder.help),
            add.string(kMean, &S::mean),
            add.string(kScale, &S::scale),
            add.choice(kResize.name, &S::resize, "GstNpuResize", kResizeModes, kResize.help),
            add.integer(kPadValue.name, &S::pad_value, -1, kPadValue.most,
                        "The grey of a letterbox's borders (-1: the model's)"),
            add.choice("scaler", &S::scaler, "GstNpuScaler", kScalerChoices,
                       "What prepares the input (auto: a board's scaler where it can)"),
            add.choice("regions", &S::regions, "GstNpuRegions", kRegionSources,
                       "The pieces of a frame that the model sees"),
            add.string("region-classes", &S::region_classes,
                       "The objects to crop, as labels or numbers between commas (unset: all)"),
            add.integer("min-size", &S::min_size, 0, 16384,
                        "The least width and height of an object to crop, in pixels"),
            add.fraction("margin", &S::margin,
                         "Added to each side of an object's box, as a share of its size"),
            add.integer("max-regions", &S::max_regions, 1, kMaxRegions,
                        "The most objects to crop in a frame"),
            add.integer("refresh", &S::refresh_ms, 0, 86'400'000,
                        "Milliseconds until a tracked object is inferred again"),
            add.string("tile-size", &S::tile_size, "WIDTHxHEIGHT (unset: the model's input)"),
            add.fraction("tile-overlap", &S::tile_overlap,
                         "The least share of a tile that its neighbour covers too"),
            add.string("rectangles", &S::rectangles,
                       "Fixed regions, as [NAME=]X,Y,WIDTH,HEIGHT between semicolons"),
        }};
    return type;
}

const Listed kListedPreprocess(preprocess_type);

} // namespace npu::gst
