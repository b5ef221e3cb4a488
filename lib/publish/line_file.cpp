#include "publish/line_file.h"

#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <utility>

#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/handle.h"
#include "publish/json_line.h"

namespace npu {

namespace {

constexpr int kOpenFlags = O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NONBLOCK;
constexpr int kStalledMs = 250;
constexpr off_t kLongestTail = 4 << 20;

bool is_same_file(const struct stat& a, const struct stat& b) {
    return a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

bool names_stdout(const std::string& path) {
    struct stat named {};
    struct stat out {};
    return path == "-" || (stat(path.c_str(), &named) == 0 && fstat(STDOUT_FILENO, &out) == 0 &&
                           is_same_file(named, out));
}

bool names_pipe(const std::string& path) {
    struct stat status {};
    return stat(path.c_str(), &status) == 0 && S_ISFIFO(status.st_mode);
}

/// A terminal or a pipe is opened anew if that is allowed, to get a descriptor that never blocks.
/// For a file that would give a second position, and lines would overwrite.
int open_stdout() {
    constexpr const char* kPath = "/proc/self/fd/1";
    const int own = isatty(STDOUT_FILENO) || names_pipe(kPath)
                        ? open(kPath, O_WRONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY)
                        : -1;
    return own >= 0 ? own : fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
}

/// Negative for a pipe or a device.
off_t length_of(int descriptor) {
    struct stat status {};
    return fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) ? status.st_size : -1;
}

/// Up to kLongestTail bytes from before `end`.
std::string text_before(const std::string& path, off_t end) {
    std::string text(std::min(end, kLongestTail), '\0');
    std::ifstream file(path);
    return file.seekg(end - text.size()).read(text.data(), text.size()) ? text : "";
}

/// A power cut leaves zeros where the length had reached the disk, and the data had not.
off_t length_without_zeros(const std::string& path, off_t length) {
    while (true) {
        const std::string text = text_before(path, length);
        const size_t kept = text.find_last_not_of('\0') + 1;
        length -= text.size() - kept;
        if (kept > 0 || text.empty())
            return length;
    }
}

/// Beside the file itself, if `path` is a link.
std::string rotated_path(const std::string& path, int age) {
    std::error_code ignored;
    const std::string file = std::filesystem::weakly_canonical(path, ignored);
    return age == 0 ? file : concat(file, '.', age);
}

template <typename... Parts>
[[noreturn]] void fail_to_write(int failure, const std::string& path, const Parts&... advice) {
    const std::string text =
        concat("Cannot write to ", path, ": ", g_strerror(failure), ". ", advice...);
    if (DiskFull::is_meant_by(failure))
        throw DiskFull(Error::Kind::Write, text);
    throw Error(Error::Kind::Write, text);
}

/// Keeps the other writers of a regular file from cutting it or moving it meanwhile.
class FileLock {
public:
    explicit FileLock(int descriptor) : descriptor_(length_of(descriptor) < 0 ? -1 : descriptor) {
        if (descriptor_ >= 0)
            flock(descriptor_, LOCK_EX);
    }
    FileLock(const FileLock&) = delete;
    FileLock& operator=(const FileLock&) = delete;
    ~FileLock() {
        if (descriptor_ >= 0)
            flock(descriptor_, LOCK_UN);
    }

private:
    int descriptor_;
};

/// `succeeds` takes a moment to fail.
bool wait_until(const std::function<bool()>& succeeds,
                const LineFile::KeepsWaiting& keeps_waiting) {
    const auto start = std::chrono::steady_clock::now();
    while (!succeeds()) {
        if (keeps_waiting && !keeps_waiting(std::chrono::steady_clock::now() - start))
            return false;
    }
    return true;
}

/// Its holder may be waiting for a reader, and flockfile() could not be interrupted.
bool lock_stdout_soon() {
    for (int waited_ms = 0; waited_ms < kStalledMs; ++waited_ms) {
        if (ftrylockfile(stdout) == 0)
            return true;
        g_usleep(1000);
    }
    return false;
}

/// Keeps a reader that went away, or a limit on file size, from killing the process.
class WriteSignalsIgnored {
public:
    WriteSignalsIgnored() {
        sigemptyset(&signals_);
        sigaddset(&signals_, SIGPIPE);
        sigaddset(&signals_, SIGXFSZ);
        pthread_sigmask(SIG_BLOCK, &signals_, &before_);
    }
    WriteSignalsIgnored(const WriteSignalsIgnored&) = delete;
    WriteSignalsIgnored& operator=(const WriteSignalsIgnored&) = delete;
    ~WriteSignalsIgnored() {
        const timespec at_once{};
        sigtimedwait(&signals_, nullptr, &at_once);
        pthread_sigmask(SIG_SETMASK, &before_, nullptr);
    }

private:
    sigset_t signals_{};
    sigset_t before_{};
};

} // namespace

bool DiskFull::is_meant_by(int error_number) {
    return error_number == ENOSPC || error_number == EDQUOT || error_number == EFBIG;
}

LineFile::LineFile(std::string path, bool append)
    : path_(std::move(path)), is_stdout_(names_stdout(path_)),
      must_truncate_(!append && !is_stdout_) {
    open_path(path_);
    std::error_code ignored;
    absolute_path_ = std::filesystem::absolute(path_, ignored);
    if (is_stdout_)
        path_ = "standard output";
    else if (append && length_of(descriptor_) > 0)
        mend_last_line();
}

LineFile::~LineFile() {
    if (descriptor_ >= 0)
        close(descriptor_);
}

void LineFile::open_path(const std::string& path) {
    descriptor_ = is_stdout_ ? open_stdout() : open(path.c_str(), kOpenFlags, 0666);
    const int failure = errno;
    if (descriptor_ < 0 && !(failure == ENXIO && names_pipe(path)))
        fail_to_write(failure, path_, "Set location to a file in a folder that you may write to.");
}

std::string LineFile::latest_text(const std::string& path) {
    std::string text;
    for (const int age : {1, 0}) {
        const std::string file = rotated_path(path, age);
        struct stat status {};
        if (stat(file.c_str(), &status) == 0 && S_ISREG(status.st_mode))
            text += text_before(file, status.st_size);
    }
    return text;
}

/// A file that has only been moved is kept until its successor has been made, and is writable.
void LineFile::follow_rotation() {
    struct stat own {};
    struct stat named {};
    if (is_stdout_ || fstat(descriptor_, &own) != 0 || !S_ISREG(own.st_mode))
        return;
    if (stat(absolute_path_.c_str(), &named) == 0 ? is_same_file(named, own) : own.st_nlink > 0)
        return;
    const int successor = open(absolute_path_.c_str(), kOpenFlags, 0666);
    if (successor < 0 && own.st_nlink > 0)
        return;
    close(std::exchange(descriptor_, successor));
    if (successor < 0)
        open_path(absolute_path_);
}

void LineFile::rotate_before(size_t line_size, FileRotation rotation) {
    const off_t length = rotation.max_file_size == 0 || is_stdout_ ? 0 : length_of(descriptor_);
    if (length <= 0 || length + static_cast<off_t>(line_size) <= rotation.max_file_size)
        return;
    struct stat own {};
    struct stat named {};
    if (const FileLock lock(descriptor_); fstat(descriptor_, &own) == 0 &&
                                          stat(absolute_path_.c_str(), &named) == 0 &&
                                          is_same_file(named, own)) {
        for (int age = rotation.max_files - 1; age > 0; --age) {
            if (std::rename(rotated_path(absolute_path_, age - 1).c_str(),
                            rotated_path(absolute_path_, age).c_str()) != 0 &&
                errno != ENOENT)
                fail_to_write(errno, path_, "max-file-size needs a folder that you may write to.");
        }
    }
    const int successor = open(absolute_path_.c_str(), kOpenFlags, 0666);
    if (successor < 0)
        fail_to_write(errno, path_, "Free some space, or change location.");
    close(std::exchange(descriptor_, successor));
}

/// After a power cut, or a kill in the middle of a write. Text that is not ours is kept.
void LineFile::mend_last_line() {
    const FileLock lock(descriptor_);
    const off_t padded_length = length_of(descriptor_);
    off_t length = length_without_zeros(path_, padded_length);
    std::string tail = text_before(path_, length);
    tail.erase(0, tail.rfind('\n') + 1);
    if (is_cut_off_record(tail.substr(0, tail.find('\0'))))
        length -= std::exchange(tail, {}).size();
    if ((length < padded_length && ftruncate(descriptor_, length) != 0) || !tail.empty())
        rest_of_line_ = "\n";
}

bool LineFile::wait_for_room(const KeepsWaiting& keeps_waiting) {
    const auto has_room = [this] {
        if (descriptor_ < 0)
            open_path(path_);
        pollfd room{descriptor_, POLLOUT, 0};
        return poll(&room, 1, kStalledMs) > 0;
    };
    return wait_until(has_room, keeps_waiting);
}

int LineFile::write_from(std::string_view& bytes, const KeepsWaiting& keeps_waiting) {
    const WriteSignalsIgnored guard;
    // Runtimes log through stdio, whose buffer may have been written up to the middle of a line.
    Handle<FILE, funlockfile> stdio_lock;
    if (is_stdout_) {
        if (!wait_for_room(keeps_waiting) || !wait_until(lock_stdout_soon, keeps_waiting))
            return 0;
        stdio_lock.reset(stdout);
        // The lock's last holder may have taken the room.
        if (!wait_for_room(keeps_waiting))
            return 0;
        std::fflush(stdout);
    }
    // Standard output may block, but a pipe with any room takes this much at once.
    const size_t most = is_stdout_ && length_of(descriptor_) < 0 ? PIPE_BUF : bytes.size();
    while (!bytes.empty() && wait_for_room(keeps_waiting)) {
        const ssize_t written = write(descriptor_, bytes.data(), std::min(bytes.size(), most));
        if (written < 0 && errno != EAGAIN && errno != EINTR)
            return errno;
        bytes.remove_prefix(std::max<ssize_t>(written, 0));
    }
    return 0;
}

void LineFile::drop_old_lines() {
    if (std::exchange(must_truncate_, false) && length_of(descriptor_) > 0 &&
        ftruncate(descriptor_, 0) != 0)
        throw Error(Error::Kind::Write, "Cannot empty ", path_, ": ", g_strerror(errno),
                    ". Set append, or change location.");
}

void LineFile::write_line(std::string text, const KeepsWaiting& keeps_waiting,
                          FileRotation rotation) {
    follow_rotation();
    drop_old_lines();
    text += '\n';
    const size_t line_size = text.size();
    rotate_before(line_size, rotation);
    text.insert(0, rest_of_line_);
    const FileLock lock(descriptor_);
    const off_t whole_lines = length_of(descriptor_);
    std::string_view unwritten = text;
    const int failure = write_from(unwritten, keeps_waiting);
    if (failure == 0) {
        // After an interruption, a line that was begun is owed, and one that was not is dropped.
        if (unwritten.size() >= line_size)
            unwritten.remove_suffix(line_size);
        rest_of_line_ = unwritten;
        return;
    }

    const bool repaired = whole_lines >= 0 && ftruncate(descriptor_, whole_lines) == 0;
    fail_to_write(failure, path_, repaired ? "The lines so far are whole. " : "",
                  failure == EPIPE ? "Keep its reader running."
                                   : "Free some space, or change location.");
}

} // namespace npu
