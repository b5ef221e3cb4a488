#pragma once

#include <optional>
#include <vector>

#include "publish/line_file.h"
#include "publish/outbox.h"

namespace npu {

/// A publisher's file. Lines that cannot be written wait for the next try.
class ResultsFile {
public:
    /// Any other failure is always thrown.
    enum class OnFullDisk { Throw, Warn };

    ResultsFile(std::string path, bool append, OnFullDisk on_full_disk)
        : path_(std::move(path)), append_(append), on_full_disk_(on_full_disk) {}

    const std::string& path() const { return path_; }
    void set_rotation(FileRotation rotation) { rotation_ = rotation; }

    /// Also opens the file, which is otherwise done by the first line.
    void write_held(const LineFile::KeepsWaiting& keeps_waiting);
    void write(const std::string& line, bool has_events,
               const LineFile::KeepsWaiting& keeps_waiting);
    void drop_old_lines();

    size_t held() const { return held_.size(); }
    bool waits_for_room() const { return is_full_; }
    std::vector<std::string> take_warnings();

private:
    static constexpr size_t kMaxHeldLines = 10'000;

    void write_all(std::optional<Outbox::Message> newest,
                   const LineFile::KeepsWaiting& keeps_waiting);

    const std::string path_;
    const bool append_;
    const OnFullDisk on_full_disk_;
    FileRotation rotation_;
    std::optional<LineFile> file_;

    Outbox held_{kMaxHeldLines};
    uint64_t next_number_ = 0;
    bool is_full_ = false;
    uint64_t told_dropped_ = 0;
    std::vector<std::string> warnings_;
};

} // namespace npu
