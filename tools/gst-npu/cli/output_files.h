#pragma once

#include <set>
#include <string>
#include <vector>

#include <sys/types.h>

namespace npu::cli {

inline constexpr char kForceHelp[] = "Replace files that exist, but never an input";

/// Decides, before any work is done, whether a command may write a file.
class OutputGuard {
public:
    explicit OutputGuard(bool force) : force_(force) {}

    /// An input is known under any of its names.
    void protect(const std::vector<std::string>& inputs);
    /// A model or a dump, with the files beside it that may belong to it.
    void protect_model(const std::string& path);
    /// Throws unless the file is new, or may be replaced.
    void check(const std::string& path) const;

private:
    bool force_;
    std::set<std::pair<dev_t, ino_t>> inputs_;
};

/// Writes the file whole or not at all.
void save_file(const std::string& path, std::string_view bytes);

} // namespace npu::cli
