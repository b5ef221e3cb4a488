#include "draw/label_cache.h"

namespace npu::draw {

namespace {

std::string shortened(std::string_view label) {
    if (label.size() <= LabelCache::kMaxLabelBytes)
        return std::string(label);

    const auto continues_character = [](char byte) { return (byte & 0xc0) == 0x80; };
    size_t end = LabelCache::kMaxLabelBytes;
    while (end > 0 && continues_character(label[end]))
        --end;
    return std::string(label.substr(0, end)) + "…";
}

} // namespace

const Mask& LabelCache::get(std::string_view label) {
    // The extra byte records that there was more.
    const std::string_view key = label.substr(0, kMaxLabelBytes + 1);
    if (const auto known = index_.find(key); known != index_.end()) {
        entries_.splice(entries_.begin(), entries_, known->second);
        return entries_.front().mask;
    }

    entries_.push_front({std::string(key), typesetter_.render(shortened(key), style_)});
    bytes_ += entries_.front().bytes();
    index_.emplace(entries_.front().label, entries_.begin());

    while (bytes_ > budget_bytes_ && entries_.size() > 1) {
        bytes_ -= entries_.back().bytes();
        index_.erase(entries_.back().label);
        entries_.pop_back();
    }
    return entries_.front().mask;
}

} // namespace npu::draw
