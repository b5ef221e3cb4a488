#include "publish/line_file.h"

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <fstream>
#include <utility>

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/error.h"
#include "core/handle.h"

namespace npu {

namespace {

bool names_stdout(const std::string& path) {
    struct stat named {};
    struct stat out {};
    return path == "-" || (stat(path.c_str(), &named) == 0 && fstat(STDOUT_FILENO, &out) == 0 &&
                           named.st_dev == out.st_dev && named.st_ino == out.st_ino);
}

/// Negative for a pipe or a device.
off_t length_of(int descriptor) {
    struct stat status {};
    return fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) ? status.st_size : -1;
}

/// As after a power cut.
bool ends_within_a_line(const std::string& path) {
    std::ifstream file(path);
    return file.seekg(-1, std::ios::end) && file.get() != '\n';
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

LineFile::LineFile(std::string path, bool append)
    : path_(std::move(path)), is_stdout_(names_stdout(path_)),
      must_truncate_(!append && !is_stdout_),
      // Opening standard output anew would give a second position, and lines would overwrite.
      descriptor_(is_stdout_
                      ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
                      : open(path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666)) {
    if (descriptor_ < 0)
        throw Error(Error::Kind::Write, "Cannot write to ", path_, ": ", g_strerror(errno),
                    ". Set location to a file in a folder that you may write to.");
    if (is_stdout_)
        path_ = "standard output";
    else if (append && length_of(descriptor_) > 0)
        must_end_line_ = ends_within_a_line(path_);
}

LineFile::~LineFile() {
    close(descriptor_);
}

int LineFile::write_all(std::string_view bytes) const {
    const WriteSignalsIgnored guard;
    // Runtimes log through stdio, whose buffer may have been written up to the middle of a line.
    Handle<FILE, funlockfile> stdio_lock;
    if (is_stdout_) {
        flockfile(stdout);
        stdio_lock.reset(stdout);
        std::fflush(stdout);
    }
    while (!bytes.empty()) {
        const ssize_t written = write(descriptor_, bytes.data(), bytes.size());
        if (written < 0 && errno == EAGAIN) {
            // Whoever shares standard output may have made it non-blocking.
            pollfd room{descriptor_, POLLOUT, 0};
            poll(&room, 1, -1);
        } else if (written < 0 && errno != EINTR) {
            return errno;
        }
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

void LineFile::write_line(std::string text) {
    drop_old_lines();
    if (std::exchange(must_end_line_, false))
        text.insert(0, 1, '\n');
    text += '\n';
    const off_t whole_lines = length_of(descriptor_);
    const int failure = write_all(text);
    if (failure == 0)
        return;

    const bool repaired = whole_lines >= 0 && ftruncate(descriptor_, whole_lines) == 0;
    throw Error(Error::Kind::Write, "Cannot write to ", path_, ": ", g_strerror(failure), ". ",
                repaired ? "The lines so far are whole. " : "",
                failure == EPIPE ? "Keep its reader running."
                                 : "Free some space, or change location.");
}

} // namespace npu
