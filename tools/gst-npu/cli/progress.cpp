#include "cli/progress.h"

#include <algorithm>
#include <atomic>
#include <cstdio>

#include <unistd.h>

#include <glib.h>

#include "cli/output.h"

namespace npu::cli {

namespace {

constexpr std::chrono::milliseconds kRedrawPeriod{100};
constexpr size_t kCells = 24;

std::atomic<bool> bar_shows{false};

bool can_redraw() {
    return isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

} // namespace

ProgressBar::ProgressBar(std::string title, size_t total)
    : title_(std::move(title)), total_(total) {
    draw();
}

ProgressBar::~ProgressBar() {
    erase_progress_bar();
}

void ProgressBar::advance(size_t steps) {
    done_ += steps;
    if (Clock::now() - drawn_ >= kRedrawPeriod)
        draw();
}

void ProgressBar::reach(double share) {
    advance(std::max<size_t>(done_, share * total_) - done_);
}

void ProgressBar::draw() {
    drawn_ = Clock::now();
    if (!can_redraw())
        return;

    std::string line = concat(printable(title_), " ", done_);
    if (total_ > 0) {
        const size_t done = std::min(done_, total_);
        const size_t filled = kCells * done / total_;
        line = concat(printable(title_), " [", std::string(filled, '#'),
                      std::string(kCells - filled, '.'), "] ", 100 * done / total_, "%");
        const std::chrono::duration<double> spent = drawn_ - started_;
        if (done > 0)
            line += concat(", ", fixed(spent.count() * (total_ - done) / done, 0), " s left");
    }
    // With wrapping off, a line that is too long stays one line.
    std::fputs(concat("\r\x1b[?7l", line, "\x1b[K\x1b[?7h").c_str(), stderr);
    bar_shows = true;
}

void erase_progress_bar() {
    if (bar_shows.exchange(false))
        std::fputs("\r\x1b[K", stderr);
}

} // namespace npu::cli
