#include "elements/interop/dialect.h"

#include <algorithm>
#include <cmath>

#include "base/handle.h"

namespace npu::gst {

std::vector<std::unique_ptr<Dialect>> make_dialects(std::optional<Dialect::Kind> chosen) {
    std::vector<std::unique_ptr<Dialect>> dialects;
    if (auto analytics = make_analytics_dialect(); analytics && chosen != Dialect::Kind::Regions)
        dialects.push_back(std::move(analytics));
    if (chosen != Dialect::Kind::Analytics)
        dialects.push_back(make_regions_dialect());
    if (dialects.empty())
        throw Error(Error::Kind::Settings, "gst-npu was built without GstAnalytics, which comes ",
                    "with gst-plugins-bad 1.24 or later. Build against that, or set meta=roi.");
    return dialects;
}

Rect whole_pixels(const Box& box) {
    const auto nearest = [](float value) { return static_cast<int>(std::lround(value)); };
    const int x = std::max(0, nearest(box.x1));
    const int y = std::max(0, nearest(box.y1));
    const int right = std::max(1, nearest(box.x2));
    const int bottom = std::max(1, nearest(box.y2));
    // A sliver grows towards the origin, so that it cannot leave the frame.
    return {std::min(x, right - 1), std::min(y, bottom - 1), std::max(1, right - x),
            std::max(1, bottom - y)};
}

Box box_at(float x, float y, float width, float height) {
    return {x, y, x + width, y + height};
}

std::string label_of(const char* text) {
    return GlibString(g_utf8_make_valid(text, -1)).get();
}

std::string label_of(GQuark quark) {
    return quark ? label_of(g_quark_to_string(quark)) : "";
}

std::vector<Object> nest(std::map<int64_t, ListedObject> by_id) {
    std::vector<Object> outermost;
    for (auto entry = by_id.rbegin(); entry != by_id.rend(); ++entry) {
        auto& [object, parent] = entry->second;
        std::reverse(object.objects.begin(), object.objects.end());
        const bool is_inner = parent && *parent < entry->first && by_id.count(*parent) > 0;
        (is_inner ? by_id.at(*parent).object.objects : outermost).push_back(std::move(object));
    }
    std::reverse(outermost.begin(), outermost.end());
    return outermost;
}

} // namespace npu::gst
