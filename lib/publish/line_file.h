#pragma once

#include <string>

namespace npu {

/// A file that only ever holds whole lines.
class LineFile {
public:
    /// "-" is standard output. Unless appending, the first line replaces what the file held, so
    /// that a pipeline which fails to start destroys nothing.
    LineFile(std::string path, bool append);
    LineFile(const LineFile&) = delete;
    LineFile& operator=(const LineFile&) = delete;
    ~LineFile();

    void write_line(std::string text);
    /// What the first line does, for a stream that ends without one.
    void drop_old_lines();

private:
    int write_all(std::string_view bytes) const;

    std::string path_;
    bool is_stdout_;
    bool must_truncate_;
    bool must_end_line_ = false;
    int descriptor_;
};

} // namespace npu
