#include "publish/results_file.h"

#include <utility>

namespace npu {

void ResultsFile::write_held(const LineFile::KeepsWaiting& keeps_waiting) {
    write_all(std::nullopt, keeps_waiting);
}

void ResultsFile::write(const std::string& line, bool has_events,
                        const LineFile::KeepsWaiting& keeps_waiting) {
    write_all(Outbox::Message{next_number_++, has_events, line}, keeps_waiting);
}

void ResultsFile::write_all(std::optional<Outbox::Message> newest,
                            const LineFile::KeepsWaiting& keeps_waiting) {
    std::optional<Outbox::Message> oldest;
    const auto hold = [&] {
        for (auto* line : {&oldest, &newest}) {
            if (*line)
                held_.put(std::move(**line));
        }
    };
    try {
        if (!file_)
            file_.emplace(path_, append_);
        while ((oldest = held_.take_oldest()))
            file_->write_line(oldest->text, keeps_waiting, rotation_);
        if (newest)
            file_->write_line(newest->text, keeps_waiting, rotation_);
    } catch (const DiskFull& error) {
        if (on_full_disk_ == OnFullDisk::Throw)
            throw;
        hold();
        if (!std::exchange(is_full_, true))
            warnings_.push_back(concat(error.what(), " New lines wait until there is room."));
        return;
    } catch (const Error&) {
        hold();
        file_.reset();
        throw;
    }
    if (std::exchange(is_full_, false))
        warnings_.push_back(concat(path_, " has room again. ", held_.dropped() - told_dropped_,
                                   " lines were dropped."));
    told_dropped_ = held_.dropped();
}

void ResultsFile::drop_old_lines() {
    if (file_)
        file_->drop_old_lines();
}

std::vector<std::string> ResultsFile::take_warnings() {
    return std::exchange(warnings_, {});
}

} // namespace npu
