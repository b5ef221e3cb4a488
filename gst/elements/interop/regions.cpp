// GstVideoRegionOfInterestMeta, with the parameters that DL Streamer gives it.

#include <algorithm>

#include <gst/video/video.h>

#include "elements/interop/dialect.h"

namespace npu::gst {

namespace {

using Region = GstVideoRegionOfInterestMeta;

std::vector<Region*> regions_of(GstBuffer* frame) {
    std::vector<Region*> regions;
    gpointer state = nullptr;
    while (GstMeta* meta = gst_buffer_iterate_meta_filtered(
               frame, &state, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE))
        regions.push_back(reinterpret_cast<Region*>(meta));
    return regions;
}

int last_id_of(const std::vector<Region*>& regions) {
    int last = 0;
    for (const Region* region : regions)
        last = std::max(last, region->id);
    return last;
}

GstStructure* parameter_for(const char* name, const Classification& found) {
    return gst_structure_new(name, "confidence", G_TYPE_DOUBLE, double{found.score}, "label_id",
                             G_TYPE_INT, found.class_id, "label", G_TYPE_STRING,
                             found.label.c_str(), nullptr);
}

void read_parameter(const GstStructure* parameter, Classification& found) {
    double score = found.score;
    gst_structure_get_double(parameter, "confidence", &score);
    found.score = score;
    gst_structure_get_int(parameter, "label_id", &found.class_id);
}

void add_regions(GstBuffer* frame, const std::vector<Object>& objects, int parent, guint& last_id) {
    for (const Object& object : objects) {
        const Rect rect = whole_pixels(object.box);
        Region* region = gst_buffer_add_video_region_of_interest_meta(
            frame, object.label.c_str(), rect.x, rect.y, rect.width, rect.height);
        region->id = ++last_id;
        region->parent_id = parent;
        const auto add = [&](GstStructure* parameter) {
            gst_video_region_of_interest_meta_add_param(region, parameter);
        };
        add(parameter_for("detection", object));
        if (object.track_id)
            add(gst_structure_new("object_id", "id", G_TYPE_INT,
                                  static_cast<int>(*object.track_id & G_MAXINT), nullptr));
        for (const Classification& found : object.classes)
            add(parameter_for("classification", found));
        add_regions(frame, object.objects, region->id, last_id);
    }
}

Object object_of(const Region& region) {
    Object object{{kNoClassId, label_of(region.roi_type), 1},
                  box_at(region.x, region.y, region.w, region.h)};
    for (const GList* item = region.params; item; item = item->next) {
        const auto* parameter = static_cast<const GstStructure*>(item->data);
        int track = 0;
        if (gst_structure_has_name(parameter, "detection")) {
            read_parameter(parameter, object);
        } else if (gst_structure_has_name(parameter, "object_id")) {
            if (gst_structure_get_int(parameter, "id", &track) && track >= 0)
                object.track_id = track;
        } else if (const char* label = gst_structure_get_string(parameter, "label")) {
            object.classes.push_back({kNoClassId, label_of(label), 1});
            read_parameter(parameter, object.classes.back());
        }
    }
    return object;
}

class Regions : public Dialect {
    void write(GstBuffer* frame, const Results& results) override {
        guint last_id = last_id_of(regions_of(frame));
        add_regions(frame, results.objects, 0, last_id);
    }

    std::optional<Results> take(GstBuffer* frame) override {
        const std::vector<Region*> regions = regions_of(frame);
        if (regions.empty())
            return std::nullopt;
        std::map<int64_t, ListedObject> by_id;
        int64_t spare_id = last_id_of(regions);
        for (Region* region : regions) {
            // Many elements leave every id at 0.
            const bool has_id = region->id > 0 && by_id.count(region->id) == 0;
            by_id[has_id ? region->id : ++spare_id] = {object_of(*region), region->parent_id};
            gst_buffer_remove_meta(frame, &region->meta);
        }
        Results results;
        results.objects = nest(std::move(by_id));
        return results;
    }
};

} // namespace

std::unique_ptr<Dialect> make_regions_dialect() {
    return std::make_unique<Regions>();
}

} // namespace npu::gst
