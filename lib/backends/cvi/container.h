#pragma once

#include "backends/cvi/flatbuffer.h"
#include "base/file.h"
#include "npu/error.h"

namespace npu::cvi {

/// A .cvimodel whose header, length and checksum are right. The runtime checks none of them: it
/// aborts on a short file and runs a corrupted one.
class Container {
public:
    explicit Container(const std::string& path);

    const std::string& chip() const { return chip_; }
    /// False for the output of `model_tool --combine`, which writes no checksum.
    bool is_verified() const { return is_verified_; }
    std::vector<Table> programs() const;

    Error damage(std::string_view what) const;

private:
    void check();
    Table model() const;

    std::string path_;
    MappedFile file_;
    std::string chip_;
    bool is_verified_ = false;
};

} // namespace npu::cvi
