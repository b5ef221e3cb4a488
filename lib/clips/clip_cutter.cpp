#include "clips/clip_cutter.h"

#include <algorithm>

namespace npu {

namespace {

/// Frames that are decoded out of order step back by less.
constexpr std::chrono::seconds kLongestStepBack{2};

} // namespace

void ClipCutter::add(Packet packet) {
    if (packet.time < latest_ - kLongestStepBack)
        finish();
    latest_ = packet.time;
    bytes_ += packet.size;
    kept_.push_back(std::move(packet));
    if (clip_) {
        ++unwritten_;
        write_due();
        // Until then, the seconds before a new event would overlap it.
        if (latest_ > clip_->end + settings_.before)
            close();
    }
    trim();
}

std::string ClipCutter::cover(Time event, const std::string& name) {
    if (clip_ && event - clip_->start > kLongestClip && !kept_.empty())
        close();
    if (!clip_ && kept_.empty())
        return "";
    if (!clip_) {
        clip_ = Clip{name, event, event};
        unwritten_ = kept_.size();
        sink_.begin(name);
    }
    clip_->end = std::max(clip_->end, event + settings_.after);
    write_due();
    return clip_->name;
}

void ClipCutter::finish() {
    close();
    kept_.clear();
    bytes_ = 0;
}

void ClipCutter::write_due() {
    while (unwritten_ > 0 && kept_[kept_.size() - unwritten_].time <= clip_->end)
        sink_.write(kept_[kept_.size() - unwritten_--]);
}

void ClipCutter::close() {
    if (clip_)
        sink_.end();
    clip_.reset();
    unwritten_ = 0;
}

void ClipCutter::trim() {
    while (!kept_.empty()) {
        const auto next_key = std::find_if(kept_.begin() + 1, kept_.end(),
                                           [](const Packet& packet) { return packet.is_key; });
        const bool is_needed =
            next_key == kept_.end() || next_key->time > latest_ - settings_.before;
        if (kept_.front().is_key && is_needed && bytes_ <= settings_.max_bytes)
            return;
        // A clip cannot go on after a gap.
        if (static_cast<size_t>(kept_.end() - next_key) < unwritten_)
            close();
        for (auto packet = kept_.begin(); packet != next_key; ++packet)
            bytes_ -= packet->size;
        kept_.erase(kept_.begin(), next_key);
    }
}

} // namespace npu
