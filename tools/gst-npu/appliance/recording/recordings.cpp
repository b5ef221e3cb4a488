#include "appliance/recording/recordings.h"

#include <cstdio>

#include "app/elements.h"
#include "appliance/recording/split_recorder.h"
#include "base/file.h"

namespace npu::appliance {

namespace {

/// For a filesink.
class FileRecorder : public Recorder {
public:
    FileRecorder(GstElement* sink, const std::string& location) : path_(unused_path(location)) {
        g_object_set(sink, "location", path_.c_str(), nullptr);
    }

    /// Waiting for a camera would otherwise fill the folder with empty recordings.
    void finish(bool had_frames) override {
        const int64_t size = size_of_file(path_);
        if (size == 0 || (size > 0 && size <= kMostHeaderBytes && !had_frames))
            std::remove(path_.c_str());
    }

private:
    static constexpr int64_t kMostHeaderBytes = 4096;

    /// An empty file, which a killed process leaves, is used again.
    static std::string unused_path(const std::string& path) {
        if (size_of_file(path) <= 0)
            return path;
        const Series series = Series::after(path);
        const int next = series.number_after_highest(1);
        return series.path(size_of_file(series.path(next - 1)) == 0 ? next - 1 : next);
    }

    const std::string path_;
};

/// For a multifilesink, whose own max-files knows only the files of this connection.
class MultiFileRecorder : public Recorder {
public:
    MultiFileRecorder(GstElement* sink, Series series, Ring* ring)
        : sink_(sink), series_(std::move(series)), ring_(ring),
          max_files_(app::number_property(sink, "max-files")),
          next_(series_.number_after_highest(app::number_property(sink, "index"))), first_(next_) {
        g_object_set(sink, "index", next_, nullptr);
        if (!ring_)
            return;
        const auto make_room = [](GstPad*, GstPadProbeInfo*, gpointer data) {
            auto& self = *static_cast<MultiFileRecorder*>(data);
            self.note_closed_files();
            self.ring_->trim_to(self.max_files_ - 1);
            return GST_PAD_PROBE_OK;
        };
        gst_pad_add_probe(
            app::sink_pads_of(sink)[0].get(),
            GstPadProbeType(GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_BUFFER_LIST), make_room,
            this, nullptr);
    }

    void finish(bool) override {
        int last = app::number_property(sink_, "index");
        if (size_of_file(series_.path(last)) == 0)
            std::remove(series_.path(last).c_str());
        if (!ring_)
            return;
        note_closed_files();
        // Whether the end of the stream closed it or not.
        last -= file_exists(series_.path(last)) ? 0 : 1;
        if (const bool has_file_per_buffer = app::number_property(sink_, "next-file") == 0;
            last >= first_ && !has_file_per_buffer)
            ring_->note(last, ring_->share_by_size(last));
        if (last >= first_)
            ring_->trim_to(max_files_);
    }

private:
    void note_closed_files() {
        for (const int index = app::number_property(sink_, "index"); next_ < index; ++next_)
            ring_->note(next_, 1);
    }

    GstElement* const sink_;
    const Series series_;
    Ring* const ring_;
    const int max_files_;
    int next_; ///< The first number that the ring does not know.
    const int first_;
};

/// Null without max-files.
Ring* ring_of(GstElement* sink, const Series& series, Ring::Numbers numbers, Rings& rings) {
    const int max_files = app::number_property(sink, "max-files");
    if (max_files <= 0)
        return nullptr;
    const std::string location = app::string_property(sink, "location");
    Ring& ring = rings.try_emplace({location, numbers}, series, numbers).first->second;
    ring.open(max_files);
    return &ring;
}

} // namespace

bool is_recording(GstElement* element) {
    const std::string_view factory = app::factory_of(element);
    if (factory != "filesink" && factory != "splitmuxsink" && factory != "multifilesink")
        return false;
    const std::string location = app::string_property(element, "location");
    if (factory == "filesink")
        return !location.empty() && app::number_property(element, "append") == 0 &&
               (!file_exists(location) ||
                (location != "/dev/stdout" && size_of_file(location) >= 0));
    return Series::in(location) || (factory == "splitmuxsink" && !location.empty());
}

std::vector<std::unique_ptr<Recorder>> make_recorders(GstElement* pipeline, Rings& rings,
                                                      const std::string& log_prefix) {
    std::vector<std::unique_ptr<Recorder>> recorders;
    for (const auto& owned : app::elements_in(pipeline)) {
        GstElement* sink = owned.get();
        if (!is_recording(sink))
            continue;
        const std::string location = app::string_property(sink, "location");
        if (app::factory_of(sink) == "filesink") {
            recorders.push_back(std::make_unique<FileRecorder>(sink, location));
            continue;
        }
        const Series series = Series::in(location).value_or(Series::after(location));
        if (app::factory_of(sink) == "multifilesink")
            recorders.push_back(std::make_unique<MultiFileRecorder>(
                sink, series, ring_of(sink, series, Ring::Numbers::Rising, rings)));
        else
            recorders.push_back(std::make_unique<SplitRecorder>(
                sink, series, ring_of(sink, series, Ring::Numbers::Reused, rings), log_prefix));
    }
    return recorders;
}

} // namespace npu::appliance
