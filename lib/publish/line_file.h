#pragma once

#include <chrono>
#include <functional>
#include <string>

namespace npu {

/// A file that only ever holds whole lines. If it is replaced or deleted, as when logs are rotated,
/// the next line goes to its path again.
class LineFile {
public:
    using Duration = std::chrono::steady_clock::duration;
    /// Asked a few times a second while a pipe has stalled, with the time so far.
    using KeepsWaiting = std::function<bool(Duration)>;

    /// "-" is standard output. Unless appending, the first line replaces what the file held, so
    /// that a pipeline which fails to start destroys nothing.
    LineFile(std::string path, bool append, KeepsWaiting keeps_waiting = {});
    LineFile(const LineFile&) = delete;
    LineFile& operator=(const LineFile&) = delete;
    ~LineFile();

    /// For messages.
    const std::string& name() const { return path_; }

    void write_line(std::string text);
    /// What the first line does, for a stream that ends without one.
    void drop_old_lines();

private:
    void open_path(const std::string& path);
    void follow_rotation();
    void mend_last_line();
    bool wait_until(const std::function<bool()>& succeeds);
    bool wait_for_room();
    /// Takes what it writes off `bytes`, and returns an errno.
    int write_from(std::string_view& bytes);

    std::string path_;
    std::string absolute_path_; ///< The process may change its folder.
    bool is_stdout_;
    bool must_truncate_;
    KeepsWaiting keeps_waiting_;
    std::string rest_of_line_; ///< Must be written before the next.
    int descriptor_ = -1;      ///< Stays so while a named pipe has no reader.
};

} // namespace npu
