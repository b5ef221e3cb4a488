#include "appliance/recording/clip_sink.h"

#include <cerrno>
#include <cstdio>

#include <gst/base/gstbasesink.h>

#include "appliance/recording/series.h"
#include "base/loan.h"
#include "publish/line_file.h"

namespace npu::appliance {

namespace {

struct Clip {
    static Clip& of(void* sink) { return *gst::borrow<Clip>(GST_ELEMENT(sink)); }

    bool open() {
        file.reset(std::fopen(location.c_str(), "wbe"));
        if (!file)
            return fail();
        // So that nothing is lost with the process, and a failure shows at once.
        std::setvbuf(file.get(), nullptr, _IONBF, 0);
        return true;
    }

    void close() {
        file.reset();
        if (size_of_file(location) == 0)
            std::remove(location.c_str());
    }

    bool write(GstBuffer* buffer) {
        GstMapInfo map;
        if (!file || !gst_buffer_map(buffer, &map, GST_MAP_READ))
            return !file;
        const bool is_written = std::fwrite(map.data, 1, map.size, file.get()) == map.size;
        const bool goes_on = is_written || fail();
        gst_buffer_unmap(buffer, &map);
        return goes_on;
    }

    /// Muxers go back to complete their headers.
    void follow(GstEvent* event) const {
        const GstSegment* segment = nullptr;
        gst_event_parse_segment(event, &segment);
        if (file && segment->format == GST_FORMAT_BYTES)
            fseeko(file.get(), segment->start, SEEK_SET);
    }

    /// Returns whether the stream goes on.
    bool fail() {
        const int failure = errno;
        const std::string reason =
            concat("Cannot write to ", location, ": ", g_strerror(failure), '.');
        close();
        if (DiskFull::is_meant_by(failure))
            on_full_disk(reason);
        else
            gst_element_message_full(
                sink, GST_MESSAGE_ERROR, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_WRITE,
                g_utf8_make_valid(reason.c_str(), -1), nullptr, __FILE__, "", __LINE__);
        return DiskFull::is_meant_by(failure);
    }

    GstElement* sink;
    std::function<void(const std::string&)> on_full_disk;
    std::string location{};
    Handle<FILE, std::fclose> file{};
};

GstBaseSinkClass* parent_class() {
    return static_cast<GstBaseSinkClass*>(g_type_class_peek(GST_TYPE_BASE_SINK));
}

gboolean answer(GstBaseSink* sink, GstQuery* query) {
    if (GST_QUERY_TYPE(query) != GST_QUERY_SEEKING)
        return parent_class()->query(sink, query);
    GstFormat format = GST_FORMAT_UNDEFINED;
    gst_query_parse_seeking(query, &format, nullptr, nullptr, nullptr);
    gst_query_set_seeking(query, format, format == GST_FORMAT_BYTES, 0, -1);
    return TRUE;
}

void init_class(gpointer klass, gpointer) {
    G_OBJECT_CLASS(klass)->set_property = [](GObject* sink, guint, const GValue* value,
                                             GParamSpec*) {
        Clip::of(sink).location = g_value_get_string(value);
    };
    G_OBJECT_CLASS(klass)->get_property = [](GObject* sink, guint, GValue* value, GParamSpec*) {
        g_value_set_string(value, Clip::of(sink).location.c_str());
    };
    g_object_class_install_property(
        G_OBJECT_CLASS(klass), 1,
        g_param_spec_string("location", nullptr, nullptr, nullptr, G_PARAM_READWRITE));

    const gst::MiniRef<GstCaps> caps(gst_caps_new_any());
    gst_element_class_add_pad_template(
        GST_ELEMENT_CLASS(klass),
        gst_pad_template_new("sink", GST_PAD_SINK, GST_PAD_ALWAYS, caps.get()));
    gst_element_class_set_static_metadata(GST_ELEMENT_CLASS(klass), "Clip sink", "Sink/File",
                                          "Writes one clip", "The gst-npu developers");

    GstBaseSinkClass* base = GST_BASE_SINK_CLASS(klass);
    base->query = answer;
    base->start = [](GstBaseSink* sink) -> gboolean { return Clip::of(sink).open(); };
    base->stop = [](GstBaseSink* sink) -> gboolean {
        Clip::of(sink).close();
        return TRUE;
    };
    base->render = [](GstBaseSink* sink, GstBuffer* buffer) {
        return Clip::of(sink).write(buffer) ? GST_FLOW_OK : GST_FLOW_ERROR;
    };
    base->event = [](GstBaseSink* sink, GstEvent* event) {
        if (GST_EVENT_TYPE(event) == GST_EVENT_SEGMENT)
            Clip::of(sink).follow(event);
        return parent_class()->event(sink, event);
    };
}

} // namespace

gst::Ref<GstElement> make_clip_sink(std::function<void(const std::string&)> on_full_disk) {
    static const GType type =
        g_type_register_static_simple(GST_TYPE_BASE_SINK, "GstClipSink", sizeof(GstBaseSinkClass),
                                      init_class, sizeof(GstBaseSink), nullptr, GTypeFlags());
    gst::Ref<GstElement> sink(
        GST_ELEMENT(gst_object_ref_sink(g_object_new(type, "sync", FALSE, nullptr))));
    gst::lend(sink.get(), std::make_shared<Clip>(Clip{sink.get(), std::move(on_full_disk)}));
    return sink;
}

} // namespace npu::appliance
