#pragma once

#include <array>
#include <cstdio>
#include <mutex>
#include <optional>
#include <string>

#include "base/handle.h"

namespace npu::appliance {

/// A text that outlasts a kill in the middle of a write, and can be changed on a full disk: its two
/// copies, PATH.a and PATH.b, take turns to be overwritten in place. Any thread may call it.
///
/// Failures are logged and not thrown, since a camera that forgets beats one that stops.
class StateFile {
public:
    explicit StateFile(std::string path);
    StateFile(const StateFile&) = delete;
    StateFile& operator=(const StateFile&) = delete;
    ~StateFile() { sync(); }

    static bool exists(const std::string& path);

    const std::string& path() const { return path_; }
    /// What it held when it was opened. Empty for a new one.
    std::string take_earlier_text() { return std::move(earlier_text_); }

    /// Does not wait for the disk. Returns whether it succeeded.
    bool write(const std::string& text);
    /// Against a power cut.
    void sync();

private:
    bool open_copies();
    bool write_copy(FILE* copy, const std::string& bytes);

    const std::string path_;
    std::string earlier_text_;

    std::mutex mutex_;
    std::array<Handle<FILE, std::fclose>, 2> copies_;
    uint64_t serial_ = 0; ///< Of the latest text. Odd ones are in the second copy.
    bool is_synced_ = true;
    bool has_failed_ = false;
};

/// Keeps a second process from counting in the same files.
class StateLock {
public:
    explicit StateLock(const std::string& folder);

private:
    Handle<FILE, std::fclose> file_;
};

} // namespace npu::appliance
