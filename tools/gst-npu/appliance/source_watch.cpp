#include "appliance/source_watch.h"

#include <algorithm>
#include <utility>

#include <gst/base/gstbasesrc.h>

#include "base/text.h"

namespace npu::appliance {

namespace {

constexpr auto kBuffers =
    GstPadProbeType(GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_BUFFER_LIST);

bool is_file_source(GstElement* source) {
    const std::string_view factory = app::factory_of(source);
    return factory.find("filesrc") != factory.npos || factory == "splitmuxsrc" ||
           factory == "imagesequencesrc" || factory == "fdsrc" ||
           starts_with(app::string_property(source, "uri"), "file:");
}

/// A hung model silences what is before it too, but inside a push, which holds the pad's lock.
bool is_in_push(GstPad* input) {
    if (!GST_PAD_STREAM_TRYLOCK(input))
        return true;
    GST_PAD_STREAM_UNLOCK(input);
    return false;
}

GstPadProbeReturn count_buffer(GstPad*, GstPadProbeInfo*, gpointer pulse) {
    static_cast<Pulse*>(pulse)->beat();
    return GST_PAD_PROBE_OK;
}

GstPadProbeReturn count_raw_video(GstPad* pad, GstPadProbeInfo*, gpointer pulse) {
    const app::MiniRef<GstCaps> caps(gst_pad_get_current_caps(pad));
    if (caps && gst_structure_has_name(gst_caps_get_structure(caps.get(), 0), "video/x-raw"))
        static_cast<Pulse*>(pulse)->beat();
    return GST_PAD_PROBE_OK;
}

} // namespace

Clock::duration Pulse::silence(bool is_held_back) {
    const unsigned beats = beats_;
    if (std::exchange(beats_seen_, beats) != beats || is_held_back)
        last_sign_ = Clock::now();
    return Clock::now() - last_sign_;
}

SourceWatch::SourceWatch(GstElement* source)
    : source_(source), reads_files_(is_file_source(source)),
      has_frame_limit_(GST_IS_BASE_SRC(source) && GST_BASE_SRC(source)->num_buffers >= 0) {
    for (const auto& pad : app::src_pads_of(source))
        watch_pad(source, pad.get(), this);
    g_signal_connect(source, "pad-added", G_CALLBACK(watch_pad), this);
}

void SourceWatch::watch_pad(GstElement*, GstPad* pad, SourceWatch* self) {
    gst_pad_add_probe(pad, kBuffers, count_buffer, &self->data_, nullptr);
}

Clock::duration SourceWatch::silence() {
    const auto outputs = app::src_pads_of(source_);
    const auto is_pushing = [](const auto& output) {
        const app::Ref<GstPad> peer(gst_pad_get_peer(output.get()));
        return peer && is_in_push(peer.get());
    };
    is_held_back_ = !data_.has_beaten() && std::any_of(outputs.begin(), outputs.end(), is_pushing);
    return data_.silence(is_held_back_);
}

VideoWatch::VideoWatch(const Station& first) : input_(first.input.get()) {
    gst_pad_add_probe(input_, kBuffers, count_buffer, &frames_, nullptr);
    for (const auto& earlier : first.inputs_before)
        gst_pad_add_probe(earlier.get(), kBuffers, count_raw_video, &frames_, nullptr);
}

Clock::duration VideoWatch::silence(bool is_excused) {
    const app::MiniRef<GstEvent> end(gst_pad_get_sticky_event(input_, GST_EVENT_EOS, 0));
    return frames_.silence(is_excused || end || is_in_push(input_));
}

} // namespace npu::appliance
