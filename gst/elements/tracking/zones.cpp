// npuzones counts tracked objects in areas and across lines, and tells when they enter, leave and
// cross.
//
//   ... ! nputrack ! npuzones location=zones.ini ! npupublish events-only=true location=- ! ...

#include "base/loan.h"
#include "base/messages.h"
#include "base/properties.h"
#include "elements/tracking/timed_filter.h"
#include "npu/concat.h"
#include "results/stages.h"
#include "track/tally.h"
#include "track/track_set.h"

namespace npu::gst {

namespace {

struct ZonesSettings {
    std::string location;
    int max_age_ms = kDefaultMaxAgeMs;
};

class Zones : public TimedFilter {
public:
    using TimedFilter::TimedFilter;

    PropertyValues<ZonesSettings> settings;

private:
    void start() override {
        const auto chosen = settings.snapshot();
        if (chosen->location.empty())
            return;
        const auto lent_file = borrow<const ZoneFile>(element());
        ZoneFile file = lent_file ? *lent_file : ZoneFile::read(chosen->location);
        classes_ = ClassWatch(ClassWatch::Stages::Outermost);
        for (const ZoneRule& rule : file.rules)
            classes_.add(rule.classes, concat("classes in [", rule.zone.name, "] of ", file.path));
        tally_ = borrow<Tally>(element());
        if (!tally_)
            tally_ = std::make_shared<Tally>();
        tally_->begin_stream(std::move(file), std::chrono::milliseconds(chosen->max_age_ms));
    }

    void stop() override { tally_.reset(); }

    void flushed() override {
        if (tally_)
            tally_->cut();
    }

    void revise(Results& results, const FrameStamp& stamp) override {
        if (!tally_)
            throw Error(Error::Kind::Settings, "There are no zones. Set location to a zones file.");
        tally_->count(results, stamp);
        for (const std::string& warning : classes_.notice(results.stages))
            post_warning(element(), warning);
    }

    std::shared_ptr<Tally> tally_;
    ClassWatch classes_;
};

const ElementType& zones_type() {
    using S = ZonesSettings;
    const Properties<Zones> add(kAtStart);
    static const ElementType type{
        "npuzones",
        "GstNpuZones",
        "NPU zone counter",
        "Filter/Analyzer/Video",
        "Counts tracked objects in areas and across lines",
        any_video_caps,
        Filter::parent_type(),
        Filter::init_class,
        create<Zones>,
        {
            add.string("location", &S::location, "The key file of areas and lines"),
            add.integer("max-age", &S::max_age_ms, 0, 60'000,
                        "Milliseconds after which an object that has vanished leaves its areas"),
        }};
    return type;
}

const Listed kListed(zones_type);

} // namespace

} // namespace npu::gst
