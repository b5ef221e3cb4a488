#include "appliance/recording/ring.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <filesystem>
#include <fstream>

#include "base/file.h"
#include "npu/concat.h"

namespace npu::appliance {

namespace {

/// The list is written anew when it has so many more lines than clips.
constexpr size_t kSpareLines = 1000;

} // namespace

void Ring::open(int max_files) {
    if (list_size_ < 0 || size_of_file(list_path()) != list_size_)
        read(max_files);
}

void Ring::read(int max_files) {
    clips_.clear();
    by_number_.clear();
    total_ = all_taken_below_ = 0;

    std::vector<Clip> listed;
    std::ifstream list(list_path());
    for (std::string line; std::getline(list, line) && !list.eof();) {
        if (Clip clip{}; std::istringstream(line) >> clip.number >> clip.millionths)
            listed.push_back({clip.number, std::clamp(clip.millionths, 0, kWhole)});
    }
    listed_lines_ = listed.size();
    list_size_ = size_of_file(list_path());

    std::vector<std::pair<std::filesystem::file_time_type, int>> by_age;
    for (const int number : series_.numbers_in_use()) {
        std::error_code ignored;
        if (numbers_ == Numbers::Rising || number < max_files)
            by_age.emplace_back(std::filesystem::last_write_time(series_.path(number), ignored),
                                number);
    }
    std::sort(by_age.begin(), by_age.end());
    for (const auto& [time, number] : by_age)
        put({number, kWhole});
    for (const Clip& clip : listed)
        put(clip);
    if (numbers_ == Numbers::Rising)
        clips_.sort([](const Clip& a, const Clip& b) { return a.number < b.number; });

    for (const Clip& clip : std::vector(clips_.begin(), clips_.end())) {
        const int64_t size = size_of_file(series_.path(clip.number));
        if (size == 0)
            std::remove(series_.path(clip.number).c_str());
        if (size <= 0)
            forget(clip.number);
    }
    // Before a number is used again, or a torn line is added to.
    if (list_size_ >= 0)
        write_list();
}

int Ring::free_number() {
    while (by_number_.count(all_taken_below_) > 0 || file_exists(series_.path(all_taken_below_)))
        ++all_taken_below_;
    return all_taken_below_;
}

void Ring::put(Clip clip) {
    forget(clip.number);
    by_number_[clip.number] = clips_.insert(clips_.end(), clip);
    total_ += clip.millionths;
}

bool Ring::is_listed(const Clip& clip) const {
    return numbers_ == Numbers::Reused || clip.millionths < kWhole;
}

void Ring::note(int number, double share) {
    put({number, static_cast<int>(std::lround(std::clamp(share, 0.0, 1.0) * kWhole))});
    if (!is_listed(clips_.back()))
        return;
    if (list_size_ < 0 || ++listed_lines_ > 2 * clips_.size() + kSpareLines)
        return write_list();
    std::ofstream list(list_path(), std::ios::app);
    list << concat(number, ' ', clips_.back().millionths, '\n') << std::flush;
    list_size_ = size_of_file(list_path());
    // The line may be torn, so the next note writes them all.
    if (!list)
        listed_lines_ = SIZE_MAX / 2;
}

void Ring::write_list() {
    std::string text;
    for (const Clip& clip : clips_) {
        if (is_listed(clip))
            text += concat(clip.number, ' ', clip.millionths, '\n');
    }
    if (!g_file_set_contents(list_path().c_str(), text.data(), text.size(), nullptr))
        return;
    listed_lines_ = clips_.size();
    list_size_ = text.size();
}

void Ring::forget(int number) {
    const auto found = by_number_.find(number);
    if (found == by_number_.end())
        return;
    total_ -= found->second->millionths;
    clips_.erase(found->second);
    by_number_.erase(found);
    all_taken_below_ = std::min(all_taken_below_, number);
}

double Ring::share_by_size(int number) const {
    const auto whole = std::find_if(clips_.rbegin(), clips_.rend(), [&](const Clip& clip) {
        return clip.millionths == kWhole && clip.number != number;
    });
    const int64_t whole_size =
        whole == clips_.rend() ? 0 : size_of_file(series_.path(whole->number));
    return whole_size <= 0 ? 1
                           : static_cast<double>(size_of_file(series_.path(number))) / whole_size;
}

void Ring::trim_to(int clips) {
    while (!clips_.empty() && total_ - clips_.front().millionths >= int64_t{kWhole} * clips) {
        std::remove(series_.path(clips_.front().number).c_str());
        forget(clips_.front().number);
    }
}

} // namespace npu::appliance
