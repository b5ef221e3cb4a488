#include "appliance/serve/metrics.h"

#include <iomanip>

#include "npu/concat.h"

namespace npu::appliance {

namespace {

/// With a comma in front, so that labels can be strung together.
std::string label(const char* name, const std::string& value) {
    std::string text = concat(',', name, "=\"");
    const GlibString valid(g_utf8_make_valid(value.c_str(), -1));
    for (const char letter : std::string_view(valid.get())) {
        if (letter == '\\' || letter == '"' || letter == '\n')
            text += '\\';
        text += letter == '\n' ? 'n' : letter;
    }
    return text + '"';
}

double seconds(Figures::Time time) {
    return std::chrono::duration<double>(time).count();
}

/// The samples of one metric must stand together, and here they come camera by camera.
class Exposition {
public:
    struct Metric {
        const char* name;
        const char* type;
        const char* help;
    };

    template <typename Number>
    void add(const Metric& metric, const std::string& labels, Number value,
             const char* suffix = "") {
        std::string& text = texts_[metric.name];
        if (text.empty())
            text = concat("# HELP gst_npu_", metric.name, ' ', metric.help, "\n# TYPE gst_npu_",
                          metric.name, ' ', metric.type, '\n');
        text += concat("gst_npu_", metric.name, suffix, '{', labels.substr(1), "} ",
                       std::setprecision(15), value, '\n');
    }

    std::string text() const {
        std::string all;
        for (const auto& [name, text] : texts_)
            all += text;
        return all;
    }

private:
    std::map<std::string, std::string> texts_;
};

void add_latencies(Exposition& out, const std::string& labels, const Figures& figures) {
    constexpr Exposition::Metric kLatency{"frame_latency_seconds", "histogram",
                                          "The time that frames spend in the gst-npu elements."};
    for (size_t index = 0; index < figures.latencies.size(); ++index) {
        const auto& limits = Figures::kLatencyLimitsMs;
        out.add(kLatency,
                labels + label("le", index < limits.size() ? concat(limits[index] / 1e3) : "+Inf"),
                figures.latencies[index], "_bucket");
    }
    out.add(kLatency, labels, seconds(figures.total_latency), "_sum");
    out.add(kLatency, labels, figures.latencies.back(), "_count");
}

void add_stage(Exposition& out, const std::string& labels, const Figures::Stage& stage) {
    for (const auto& [outcome, frames] :
         {std::pair{"inferred", stage.runs}, {"rested", stage.rests}, {"skipped", stage.skips}})
        out.add({"stage_frames_total", "counter", "Frames by what a model did with them."},
                labels + label("outcome", outcome), frames);
    for (const auto& [step, time] : {std::pair{"preprocess", stage.preprocess},
                                     {"infer", stage.infer},
                                     {"decode", stage.decode}})
        out.add({"stage_seconds_total", "counter", "The time of each step of a model."},
                labels + label("step", step), seconds(time));
    out.add({"dropped_objects_total", "counter", "Objects and regions that were beyond a limit."},
            labels, stage.dropped_objects);
}

void add_zone(Exposition& out, const std::string& labels, const Zone& zone) {
    for (const auto& [direction, count] : {std::pair{"in", zone.in}, {"out", zone.out}})
        out.add({"zone_passes_total", "counter", "Objects that went into or out of a zone."},
                labels + label("direction", direction), count);
    if (zone.kind == Zone::Kind::Area)
        out.add({"zone_inside", "gauge", "Objects in an area."}, labels, zone.inside);
}

} // namespace

std::string metrics_of(const CameraViews& cameras) {
    Exposition out;
    out.add({"build_info", "gauge", "The version of gst-npu."}, label("version", NPU_VERSION), 1);
    for (const auto& camera : cameras) {
        const std::string labels = label("pipeline", camera->name());
        const CameraView::Facts facts = camera->facts();
        const Figures& figures = facts.figures;
        out.add({"camera_online", "gauge", "Whether video arrives."}, labels,
                facts.is_camera_online ? 1 : 0);
        out.add({"frames_total", "counter", "Frames that passed the gst-npu elements."}, labels,
                figures.frames);
        out.add({"dropped_frames_total", "counter", "Frames missing at the stated frame rate."},
                labels, figures.dropped_frames);
        out.add({"reconnects_total", "counter", "Connections that were lost or that failed."},
                labels, figures.reconnects);
        out.add({"dropped_messages_total", "counter", "MQTT messages that found no room."}, labels,
                figures.dropped_messages);
        add_latencies(out, labels, figures);
        for (const auto& [name, stage] : figures.stages)
            add_stage(out, labels + label("stage", name), stage);
        for (const Zone& zone : camera->counted_zones())
            add_zone(out, labels + label("zone", zone.name), zone);
    }
    return out.text();
}

} // namespace npu::appliance
