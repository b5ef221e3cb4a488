#include "appliance/storage/state_file.h"

#include <cerrno>
#include <sstream>
#include <utility>
#include <vector>

#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>
#include <unistd.h>

#include "appliance/common/log.h"
#include "base/file.h"
#include "npu/error.h"

namespace npu::appliance {

namespace {

/// Filled with line ends when a copy is made, so that it can grow while the disk is full.
constexpr size_t kReservedBytes = 64 << 10;
constexpr const char* kSuffixes[] = {".a", ".b"};

/// The first line of a copy. The text is the second.
std::string header_for(uint64_t serial, const std::string& text) {
    const GlibString sum(g_compute_checksum_for_string(G_CHECKSUM_MD5, text.data(), text.size()));
    return concat("gst-npu-state 1 ", serial, ' ', sum.get());
}

std::string contents_of(const std::string& path) {
    char* bytes = nullptr;
    gsize size = 0;
    g_file_get_contents(path.c_str(), &bytes, &size, nullptr);
    return {GlibString(bytes).get(), size};
}

bool write_all(FILE* file, std::string_view bytes, off_t position) {
    while (!bytes.empty()) {
        const ssize_t written = pwrite(fileno(file), bytes.data(), bytes.size(), position);
        if (written <= 0)
            return false;
        bytes.remove_prefix(written);
        position += written;
    }
    return true;
}

FILE* open_or_make(const std::string& path) {
    g_mkdir_with_parents(folder_of(path).c_str(), 0750);
    const int descriptor = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0640);
    return descriptor < 0 ? nullptr : fdopen(descriptor, "r+");
}

} // namespace

bool StateFile::exists(const std::string& path) {
    return file_exists(path + kSuffixes[0]) || file_exists(path + kSuffixes[1]);
}

StateFile::StateFile(std::string path) : path_(std::move(path)) {
    std::vector<std::string> damaged;
    for (const char* suffix : kSuffixes) {
        std::istringstream lines(contents_of(path_ + suffix));
        std::string header;
        std::string text;
        std::getline(std::getline(lines, header), text);
        std::string word;
        uint64_t serial = 0;
        std::istringstream(header) >> word >> word >> serial;
        if (header == header_for(serial, text) && serial > serial_) {
            serial_ = serial;
            earlier_text_ = std::move(text);
        } else if (!header.empty()) {
            damaged.push_back(path_ + suffix);
        }
    }
    for (const std::string& copy : serial_ == 0 ? damaged : std::vector<std::string>()) {
        g_rename(copy.c_str(), (copy + ".unread").c_str());
        log(Priority::Error, concat(copy, " is damaged, or from a later gst-npu. It is kept as ",
                                    copy, ".unread, and what it held starts again from nothing."));
    }
    open_copies();
}

bool StateFile::open_copies() {
    for (size_t index = 0; index < copies_.size(); ++index) {
        if (copies_[index])
            continue;
        copies_[index].reset(open_or_make(path_ + kSuffixes[index]));
        if (!copies_[index])
            return false;
        const size_t length = lseek(fileno(copies_[index].get()), 0, SEEK_END);
        if (length < kReservedBytes)
            write_all(copies_[index].get(), std::string(kReservedBytes - length, '\n'), length);
    }
    return true;
}

bool StateFile::write_copy(FILE* copy, const std::string& bytes) {
    const bool is_written = write_all(copy, bytes, 0);
    const int failure = errno;
    const off_t needed = std::max(is_written ? bytes.size() : 0, kReservedBytes);
    if (lseek(fileno(copy), 0, SEEK_END) > needed)
        std::ignore = ftruncate(fileno(copy), needed);
    errno = failure;
    return is_written;
}

bool StateFile::write(const std::string& text) {
    const std::lock_guard lock(mutex_);
    const uint64_t serial = serial_ + 1;
    if (open_copies() &&
        write_copy(copies_[serial % 2].get(), concat(header_for(serial, text), '\n', text, '\n'))) {
        serial_ = serial;
        is_synced_ = has_failed_ = false;
        return true;
    }
    if (const int failure = errno; !std::exchange(has_failed_, true))
        log(Priority::Warning,
            concat("Cannot store ", path_, ": ", g_strerror(failure), ". A restart loses it. Free ",
                   "some space, or set state-directory under [gst-npu]."));
    return false;
}

void StateFile::sync() {
    std::unique_lock lock(mutex_);
    if (std::exchange(is_synced_, true))
        return;
    // Both are open after a write, and stay so. The video must not wait for this.
    lock.unlock();
    for (const auto& copy : copies_)
        fdatasync(fileno(copy.get()));
}

StateLock::StateLock(const std::string& folder) : file_(open_or_make(folder + "/lock")) {
    if (file_ && flock(fileno(file_.get()), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        throw Error(Error::Kind::Runtime, "Another gst-npu run keeps its state in ", folder,
                    ". Stop it, or set state-directory under [gst-npu].");
}

} // namespace npu::appliance
