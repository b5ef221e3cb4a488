#include "base/board_memory.h"

#include <atomic>

#include "npu/error.h"

namespace npu::gst {

namespace {

constexpr char kMemoryType[] = "NpuBoardMemory";

struct BoardMemory : GstMemory {
    std::shared_ptr<const board::Frame> frame;
    std::atomic<int> writers{0}; ///< Each plane is mapped on its own, and one flush serves all.
};

const std::shared_ptr<const board::Frame>& frame_in(GstMemory* memory) {
    return static_cast<BoardMemory*>(memory)->frame;
}

gpointer map(GstMemory* memory, GstMapInfo* info, gsize /*size*/) {
    try {
        uint8_t* bytes = frame_in(memory)->bytes();
        if (info->flags & GST_MAP_WRITE)
            ++static_cast<BoardMemory*>(memory)->writers;
        return bytes;
    } catch (const Error&) {
        return nullptr;
    }
}

void unmap(GstMemory* memory, GstMapInfo* info) {
    if ((info->flags & GST_MAP_WRITE) && --static_cast<BoardMemory*>(memory)->writers == 0)
        frame_in(memory)->flush();
}

GstMemory* share(GstMemory* memory, gssize offset, gssize size) {
    auto* part = new BoardMemory{{}, frame_in(memory)};
    gst_memory_init(part, GST_MEMORY_FLAG_READONLY, memory->allocator,
                    memory->parent ? memory->parent : memory, memory->maxsize, 0,
                    memory->offset + offset, size < 0 ? memory->size - offset : size);
    return part;
}

GstAllocator* make_allocator() {
    const auto init_class = [](gpointer klass, gpointer) {
        GST_ALLOCATOR_CLASS(klass)->free = [](GstAllocator*, GstMemory* memory) {
            delete static_cast<BoardMemory*>(memory);
        };
    };
    const GType type = g_type_register_static_simple(GST_TYPE_ALLOCATOR, "GstNpuBoardAllocator",
                                                     sizeof(GstAllocatorClass), init_class,
                                                     sizeof(GstAllocator), nullptr, GTypeFlags());
    auto* allocator = static_cast<GstAllocator*>(gst_object_ref_sink(g_object_new(type, nullptr)));
    GST_OBJECT_FLAG_SET(allocator, GST_ALLOCATOR_FLAG_CUSTOM_ALLOC);
    GST_OBJECT_FLAG_SET(allocator, GST_OBJECT_FLAG_MAY_BE_LEAKED);
    allocator->mem_type = kMemoryType;
    allocator->mem_map_full = map;
    allocator->mem_unmap_full = unmap;
    allocator->mem_share = share;
    return allocator;
}

} // namespace

MiniRef<GstBuffer> wrap_board_frame(std::shared_ptr<const board::Frame> frame) {
    static GstAllocator* const allocator = make_allocator();
    const board::FrameLayout& layout = frame->layout();
    const FormatInfo& format = info_of(layout.format);
    const auto flags = frame->is_shared ? GST_MEMORY_FLAG_READONLY : GstMemoryFlags();
    const gsize size = layout.span();
    auto* memory = new BoardMemory{{}, std::move(frame)};
    gst_memory_init(memory, flags, allocator, nullptr, size, 0, 0, size);
    MiniRef<GstBuffer> buffer(gst_buffer_new());
    gst_buffer_append_memory(buffer.get(), memory);

    gsize offsets[GST_VIDEO_MAX_PLANES]{};
    gint strides[GST_VIDEO_MAX_PLANES]{};
    for (int plane = 0; plane < format.plane_count; ++plane) {
        offsets[plane] = layout.offset_of(plane);
        strides[plane] = static_cast<gint>(layout.strides[plane]);
    }
    gst_buffer_add_video_meta_full(
        buffer.get(), GST_VIDEO_FRAME_FLAG_NONE, gst_video_format_from_string(format.name),
        layout.picture().width, layout.picture().height, format.plane_count, offsets, strides);
    return buffer;
}

std::shared_ptr<const board::Frame> board_frame_of(GstBuffer* buffer) {
    if (gst_buffer_n_memory(buffer) != 1)
        return nullptr;
    GstMemory* memory = gst_buffer_peek_memory(buffer, 0);
    if (!gst_memory_is_type(memory, kMemoryType) || memory->offset != 0)
        return nullptr;
    // An element may have described the same bytes anew.
    const board::FrameLayout& layout = frame_in(memory)->layout();
    const GstVideoMeta* meta = gst_buffer_get_video_meta(buffer);
    const bool is_unchanged =
        meta && meta->offset[0] == layout.offset_of(0) &&
        meta->format == gst_video_format_from_string(info_of(layout.format).name) &&
        Size{static_cast<int>(meta->width), static_cast<int>(meta->height)} ==
            layout.picture().size();
    return is_unchanged ? frame_in(memory) : nullptr;
}

} // namespace npu::gst
