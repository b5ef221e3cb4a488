// npumatch names objects and frames by the nearest example in a gallery of embeddings.
//
//   ... ! npudetect model=faces.onnx ! nputrack ! npudetect model=arcface.onnx regions=objects
//       ! npumatch gallery=people.gallery ! npuoverlay ! ...

#include "base/properties.h"
#include "base/tracker_query.h"
#include "elements/tracking/timed_filter.h"
#include "match/matcher.h"

namespace npu::gst {

namespace {

struct MatchSettings {
    std::string gallery;
    float threshold = 0.5F;
};

class Match : public TimedFilter {
public:
    using TimedFilter::TimedFilter;

    PropertyValues<MatchSettings> settings;

private:
    void start() override {
        if (const std::string path = settings.snapshot()->gallery; !path.empty())
            matcher_.emplace(path, GlibString(gst_element_get_name(element())).get());
    }

    void stop() override { matcher_.reset(); }
    std::optional<bool> answer(GstQuery* query) override { return refuse_tracker_query(query); }

    void revise(Results& results, const FrameStamp& /*stamp*/) override {
        if (!matcher_)
            throw Error(Error::Kind::Settings, "There is no gallery. Set gallery to a file that ",
                        "gst-npu gallery has made.");
        matcher_->name(results, settings.snapshot()->threshold);
    }

    std::optional<Matcher> matcher_;
};

const ElementType& match_type() {
    using S = MatchSettings;
    static const ElementType type{
        "npumatch",
        "GstNpuMatch",
        "NPU gallery matcher",
        "Filter/Analyzer/Video",
        "Names objects and frames by their nearest embedding in a gallery",
        any_video_caps,
        Filter::parent_type(),
        Filter::init_class,
        create<Match>,
        {
            Properties<Match>(kAtStart).string("gallery", &S::gallery,
                                               "The file of examples, from gst-npu gallery"),
            Properties<Match>(kAtOnce).fraction("threshold", &S::threshold,
                                                "The cosine below which the name is \"unknown\""),
        }};
    return type;
}

const Listed kListed(match_type);

} // namespace

} // namespace npu::gst
