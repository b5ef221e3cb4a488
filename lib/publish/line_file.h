#pragma once

#include <chrono>
#include <functional>
#include <string>

#include "npu/error.h"

namespace npu {

/// A failure to write that ends when there is room again.
class DiskFull : public Error {
public:
    using Error::Error;

    static bool is_meant_by(int error_number);
};

struct FileRotation {
    int max_file_size = 0; ///< In bytes. Zero leaves the file to grow.
    int max_files = 2;     ///< With the one that is being written.
};

/// A file that only ever holds whole lines, also when several write to it. If it is replaced or
/// deleted, as when logs are rotated, the next line goes to its path again.
class LineFile {
public:
    using Duration = std::chrono::steady_clock::duration;
    /// Asked a few times a second while a pipe has stalled, with the time so far.
    using KeepsWaiting = std::function<bool(Duration)>;
    static bool never_waits(Duration) { return false; }

    /// "-" is standard output. Unless appending, the first line replaces what the file held, so
    /// that a pipeline which fails to start destroys nothing.
    LineFile(std::string path, bool append);
    LineFile(const LineFile&) = delete;
    LineFile& operator=(const LineFile&) = delete;
    ~LineFile();

    void write_line(std::string text, const KeepsWaiting& keeps_waiting = {},
                    FileRotation rotation = {});
    /// What the first line does, for a stream that ends without one.
    void drop_old_lines();

    /// The last few MiB that were written to `path`, also from before its latest rotation.
    static std::string latest_text(const std::string& path);

private:
    void open_path(const std::string& path);
    void follow_rotation();
    void rotate_before(size_t line_size, FileRotation rotation);
    void mend_last_line();
    bool wait_for_room(const KeepsWaiting& keeps_waiting);
    /// Takes what it writes off `bytes`, and returns an errno.
    int write_from(std::string_view& bytes, const KeepsWaiting& keeps_waiting);

    std::string path_;
    std::string absolute_path_; ///< The process may change its folder.
    bool is_stdout_;
    bool must_truncate_;
    std::string rest_of_line_; ///< Must be written before the next.
    int descriptor_ = -1;      ///< Stays so while a named pipe has no reader.
};

} // namespace npu
