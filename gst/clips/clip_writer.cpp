#include "clips/clip_writer.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <utility>

#include "base/file.h"
#include "npu/error.h"

namespace npu::gst {

namespace {

using namespace std::chrono_literals;

/// The folder is listed again after so much, since other pipelines may write to it too.
constexpr int64_t kMostUnchecked = 4 << 20;
/// What a container needs at most for a frame, and for a file.
constexpr int kFrameOverhead = 32;
constexpr int kFileOverhead = 16 << 10;

} // namespace

ClipWriter::ClipWriter(ClipFolder folder, size_t max_waiting, Warn warn)
    : folder_(std::move(folder)), max_waiting_(max_waiting), warn_(std::move(warn)),
      thread_(&ClipWriter::run, this) {}

ClipWriter::~ClipWriter() {
    {
        const std::lock_guard lock(mutex_);
        must_stop_ = true;
    }
    changed_.notify_all();
    thread_.join();
}

const char* ClipWriter::extension_for(GstCaps* caps) {
    return gst_structure_has_name(gst_caps_get_structure(caps, 0), "video/x-vp8") ? ".webm"
                                                                                  : ".mp4";
}

bool ClipWriter::post(size_t size, std::function<void()> work) {
    const std::lock_guard lock(mutex_);
    if (size > 0 && waiting_bytes_ > max_waiting_)
        return false;
    waiting_bytes_ += size;
    jobs_.push_back({size, std::move(work)});
    changed_.notify_all();
    return true;
}

void ClipWriter::begin(const std::string& name) {
    post(0, [this, name] { clip_name_ = name; });
}

void ClipWriter::write(const ClipCutter::Packet& packet) {
    if (needs_key_ && !packet.is_key)
        return;
    const bool is_taken = post(
        packet.size, [this, data = packet.data] { append(static_cast<GstSample*>(data.get())); });
    if (!std::exchange(needs_key_, !is_taken) && !is_taken)
        warn_(concat("The disk of ", folder_.path, " is too slow, and a clip lacks some video."));
}

void ClipWriter::end() {
    post(0, [this] { close_clip(); });
}

void ClipWriter::save(const std::string& name, std::string bytes) {
    const size_t size = bytes.size();
    post(size, [this, path = folder_.path_of(name), bytes = std::move(bytes)] {
        take_room(bytes.size());
        const Handle<FILE, std::fclose> file(std::fopen(path.c_str(), "wbe"));
        if (file && std::fwrite(bytes.data(), bytes.size(), 1, file.get()) == 1 &&
            std::fflush(file.get()) == 0)
            return;
        const int failure = errno;
        std::remove(path.c_str());
        throw Error(Error::Kind::Write, g_strerror(failure), ".");
    });
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, 20ms, [&] { return jobs_.empty(); });
}

void ClipWriter::run() {
    room_ = std::min(folder_.make_room(0, ""), kMostUnchecked);
    std::unique_lock lock(mutex_);
    while (!must_stop_ || !jobs_.empty()) {
        const bool is_idle =
            !changed_.wait_for(lock, 1min, [&] { return must_stop_ || !jobs_.empty(); });
        const Job* job = jobs_.empty() ? nullptr : &jobs_.front();
        lock.unlock();
        if (is_idle)
            folder_.make_room(0, clip_name_);
        if (job)
            attempt(job->work);
        lock.lock();
        if (job) {
            waiting_bytes_ -= job->size;
            jobs_.pop_front();
            changed_.notify_all();
        }
    }
}

void ClipWriter::attempt(const std::function<void()>& work) {
    try {
        work();
    } catch (const Error& error) {
        if (std::exchange(last_failure_, error.what()) != error.what())
            warn_(concat("Cannot save to ", folder_.path, ": ", error.what()));
    }
}

void ClipWriter::take_room(int64_t bytes) {
    if (room_ < bytes) {
        folder_.make();
        // The muxer holds up to a second, which the folder's listing does not show yet.
        const int64_t reserve = std::min(folder_.max_bytes / 8, kMostUnchecked);
        room_ = std::min(folder_.make_room(bytes + 2 * reserve, clip_name_) - reserve,
                         std::max(bytes, reserve));
    }
    if (room_ < bytes)
        throw Error(Error::Kind::Write,
                    "There is no room. Free some space, or raise max-megabytes.");
    room_ -= bytes;
}

void ClipWriter::append(GstSample* sample) {
    if (clip_name_.empty())
        return;
    MiniRef<GstBuffer> frame(gst_buffer_copy(gst_sample_get_buffer(sample)));
    try {
        take_room(gst_buffer_get_size(frame.get()) + (muxer_ ? kFrameOverhead : kFileOverhead));
        if (!muxer_) {
            // In fragments, so that it plays while it grows, and after a power cut.
            const char* muxer =
                extension_of(clip_name_) == ".webm" ? "webmmux" : "mp4mux fragment-duration=1000";
            muxer_.emplace(concat("muxer.video_0 ", muxer,
                                  " name=muxer ! filesink name=file buffer-mode=unbuffered"));
            muxer_->set("file", "location", folder_.path_of(clip_name_));
            clip_start_ = std::min(frame->pts, frame->dts);
        }
        for (GstClockTime* time : {&frame->pts, &frame->dts}) {
            if (GST_CLOCK_TIME_IS_VALID(*time))
                *time -= std::min(*time, clip_start_);
        }
        muxer_->push(std::move(frame), gst_sample_get_caps(sample));
    } catch (const Error&) {
        close_clip();
        throw;
    }
}

void ClipWriter::close_clip() {
    clip_name_.clear();
    attempt([&] {
        if (muxer_)
            muxer_->finish();
    });
    muxer_.reset();
}

} // namespace npu::gst
