#include "meta/meta.h"

#include <cmath>
#include <new>

#include <dlfcn.h>
#include <gst/video/video.h>

#include "base/file.h"
#include "results/object_ids.h"
#include "results/stages.h"

namespace npu::gst {

namespace {

template <typename Payload>
constexpr const char* kName = nullptr;
template <>
constexpr const char* kName<Job> = "GstNpuJobMeta";
template <>
constexpr const char* kName<FrameOutputs> = "GstNpuOutputsMeta";
template <>
constexpr const char* kName<Results> = "GstNpuResultsMeta";
template <>
constexpr const char* kName<Stillness> = "GstNpuStillnessMeta";

double display_aspect(const GstVideoInfo& info) {
    return static_cast<double>(info.width) * info.par_n / info.par_d / info.height;
}

/// From 1.28, elements say exactly where they put the picture. Boxes follow a scale and a shift.
std::optional<Transform> movement_by_matrix([[maybe_unused]] GQuark type,
                                            [[maybe_unused]] gpointer data) {
#if GST_CHECK_VERSION(1, 28, 0)
    if (GST_VIDEO_META_TRANSFORM_IS_MATRIX(type)) {
        const auto& change = *static_cast<GstVideoMetaTransformMatrix*>(data);
        const auto& [x, y, w] = change.matrix;
        if (x[0] > 0 && y[1] > 0 && x[1] == 0 && y[0] == 0 && w[0] == 0 && w[1] == 0 && w[2] == 1)
            return Transform{x[0], y[1],
                             change.out_rectangle.x + x[2] - x[0] * change.in_rectangle.x,
                             change.out_rectangle.y + y[2] - y[1] * change.in_rectangle.y};
    }
#endif
    return std::nullopt;
}

template <typename Payload>
struct Meta {
    GstMeta header;
    Attachment<Payload> attachment;

    static Meta& from(GstMeta* meta) { return *reinterpret_cast<Meta*>(meta); }

    static const GstMetaInfo* info() {
        static const GstMetaInfo* const registered = [] {
            const char* tags[] = {GST_META_TAG_VIDEO_STR, GST_META_TAG_VIDEO_SIZE_STR,
                                  GST_META_TAG_VIDEO_ORIENTATION_STR, nullptr};
            const GType api =
                gst_meta_api_type_register(concat(kName<Payload>, "API").c_str(), tags);
            return gst_meta_register(api, kName<Payload>, sizeof(Meta), init, free, transform);
        }();
        return registered;
    }

    static gboolean init(GstMeta* meta, gpointer, GstBuffer*) {
        new (&from(meta).attachment) Attachment<Payload>();
        return TRUE;
    }

    static void free(GstMeta* meta, GstBuffer*) { from(meta).attachment.~Attachment(); }

    static gboolean transform(GstBuffer* to, GstMeta* meta, GstBuffer*, GQuark type,
                              gpointer data) {
        Attachment<Payload> copy = from(meta).attachment;
        if (GST_VIDEO_META_TRANSFORM_IS_SCALE(type)) {
            const GstVideoInfo& in = *static_cast<GstVideoMetaTransform*>(data)->in_info;
            const GstVideoInfo& out = *static_cast<GstVideoMetaTransform*>(data)->out_info;
            copy.area = Transform::between({0, 0, in.width, in.height},
                                           {0, 0, out.width, out.height})(copy.area);
            // The scaler does not tell of its borders, but adds none while the shape stays.
            copy.displaced |= std::abs(display_aspect(out) / display_aspect(in) - 1) > 0.01;
        } else if (const auto move = movement_by_matrix(type, data)) {
            copy.area = (*move)(copy.area);
        } else if (!GST_META_TRANSFORM_IS_COPY(type)) {
            return FALSE;
        } else if (const auto* scaled = Attachment<Payload>::find(to);
                   scaled && scaled->payload == copy.payload) {
            return TRUE; // After scaling it, 1.18's videoscale asks for a plain copy as well.
        }
        copy.attach_to(to);
        return TRUE;
    }
};

/// From the attachment's pixels to those of `visible`. Nothing if they are the same.
template <typename Payload>
std::optional<Transform> movement_of(const Attachment<Payload>& attachment, const Rect& visible) {
    if (attachment.displaced)
        throw Error(Error::Kind::Settings,
                    "The video was scaled to another shape after inference, ",
                    "and the scaler does not say where it put the picture. Keep the aspect ratio, ",
                    "or scale before npupreprocess or after npuoverlay.");
    const Box& area = attachment.area;
    const Transform move{area.width() / attachment.size.width,
                         area.height() / attachment.size.height, area.x1 - visible.x,
                         area.y1 - visible.y};
    const bool stays = attachment.size == visible.size() && move.scale_x == 1 &&
                       move.scale_y == 1 && move.shift_x == 0 && move.shift_y == 0;
    return stays ? std::nullopt : std::optional(move);
}

} // namespace

template <typename Payload>
void Attachment<Payload>::attach_to(GstBuffer* buffer) const {
    remove_from(buffer);
    Meta<Payload>::from(gst_buffer_add_meta(buffer, Meta<Payload>::info(), nullptr)).attachment =
        *this;
}

template <typename Payload>
void Attachment<Payload>::remove_from(GstBuffer* buffer) {
    if (GstMeta* meta = gst_buffer_get_meta(buffer, Meta<Payload>::info()->api))
        gst_buffer_remove_meta(buffer, meta);
}

template <typename Payload>
const Attachment<Payload>* Attachment<Payload>::find(GstBuffer* buffer) {
    GstMeta* meta = gst_buffer_get_meta(buffer, Meta<Payload>::info()->api);
    return meta ? &Meta<Payload>::from(meta).attachment : nullptr;
}

template struct Attachment<Job>;
template struct Attachment<FrameOutputs>;
template struct Attachment<Results>;
template struct Attachment<Stillness>;

std::shared_ptr<const Results> results_in(GstBuffer* buffer, const Rect& visible) {
    const auto* attachment = Attachment<Results>::find(buffer);
    if (!attachment)
        return nullptr;
    const auto move = movement_of(*attachment, visible);
    if (!move)
        return attachment->payload;
    auto moved = std::make_shared<Results>(*attachment->payload);
    moved->move_into(visible.size(), *move);
    return moved;
}

void add_results(GstBuffer* buffer, Results found, const Rect& visible) {
    number_objects(found.objects);
    if (const auto earlier = results_in(buffer, visible)) {
        name_apart(found, earlier->stages);
        found.add_earlier(*earlier);
    }
    attach<Results>(buffer, std::make_shared<Results>(std::move(found)), visible);
}

void expect_no_outputs(GstBuffer* buffer) {
    if (const auto* outputs = Attachment<FrameOutputs>::find(buffer))
        throw Error(Error::Kind::Settings, "The outputs of ", outputs->payload->model->path,
                    " have not been decoded. Put npudecode right after ", "its npuinfer.");
}

void replace_outputs(GstBuffer* buffer, Results decoded, const Rect& visible) {
    if (const auto move = movement_of(*Attachment<FrameOutputs>::find(buffer), visible))
        decoded.move_into(visible.size(), *move);
    Attachment<FrameOutputs>::remove_from(buffer);
    add_results(buffer, std::move(decoded), visible);
}

std::string gst_module_path(const std::string& relative) {
    Dl_info self{};
    dladdr(reinterpret_cast<void*>(display_aspect), &self);
    return concat(folder_of(self.dli_fname), '/', relative);
}

} // namespace npu::gst
