#include "boards/ledger.h"

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <set>
#include <utility>

#include <fcntl.h>
#include <glib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "npu/error.h"

namespace npu::board {

struct LedgerLine {
    std::atomic<uint32_t> owner; ///< 0 if the line is free.
    std::atomic<Possession::Kind> kind;
    std::array<uint64_t, 4> facts;
};

namespace {

constexpr int kLines = 512;

/// The kernel frees a process's locks when it dies. Byte 0 is the LedgerLock, and each process
/// holds the byte of its number.
struct flock byte_at(uint32_t offset, short type) {
    struct flock lock {};
    lock.l_type = type;
    lock.l_start = offset;
    lock.l_len = 1;
    return lock;
}

} // namespace

struct Ledger {
    struct Book {
        std::atomic<uint32_t> last_owner;
        LedgerLine lines[kLines];
    };

    Ledger() {
        const char* chosen = g_getenv("GST_NPU_BOARD_LEDGER");
        const char* path = chosen ? chosen : "/dev/shm/gst-npu-board";
        file = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
        struct stat status {};
        // Anyone may create files there, and so could make us free what is not ours.
        const bool is_foreign =
            file >= 0 && fstat(file, &status) == 0 && status.st_uid != geteuid();
        void* bytes =
            file < 0 || is_foreign || posix_fallocate(file, 0, sizeof(Book)) != 0
                ? MAP_FAILED
                : mmap(nullptr, sizeof(Book), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
        if (bytes == MAP_FAILED) {
            const char* cause = is_foreign ? "it is another user's" : g_strerror(errno);
            close(file);
            throw Error(Error::Kind::NotFound, "Cannot use ", path, ", which lists what to give ",
                        "back after a crash: ", cause,
                        ". Run as root, or set GST_NPU_BOARD_LEDGER ", "to a file on a tmpfs.");
        }
        book = static_cast<Book*>(bytes);
        number = ++book->last_owner;
        set_lock(number, F_WRLCK);
    }

    void set_lock(uint32_t offset, short type) const {
        struct flock lock = byte_at(offset, type);
        while (fcntl(file, F_SETLKW, &lock) != 0 && errno == EINTR) {
        }
    }

    bool is_alive(uint32_t owner) const {
        struct flock lock = byte_at(owner, F_WRLCK);
        return owner == number || fcntl(file, F_GETLK, &lock) != 0 || lock.l_type != F_UNLCK;
    }

    int file;
    Book* book;
    uint32_t number;
    std::recursive_mutex threads;
    int lock_depth = 0;
};

namespace {

Ledger& ledger() {
    static Ledger& instance = *new Ledger;
    return instance;
}

void erase(LedgerLine& line) {
    line.kind = Possession::Kind::None;
    line.owner = 0;
}

} // namespace

Note::Note(const Possession& possession) {
    for (LedgerLine& line : ledger().book->lines) {
        if (uint32_t free = 0; line.owner.compare_exchange_strong(free, own_number())) {
            line.facts = possession.facts;
            line.kind = possession.kind;
            line_ = &line;
            return;
        }
    }
    // A board has fewer things than the ledger has lines. One without a note still works.
}

Note::Note(Note&& other) noexcept : line_(std::exchange(other.line_, nullptr)) {}

Note& Note::operator=(Note&& other) noexcept {
    strike();
    line_ = std::exchange(other.line_, nullptr);
    return *this;
}

void Note::strike() {
    if (line_)
        erase(*std::exchange(line_, nullptr));
}

LedgerLock::LedgerLock() : ledger_(ledger()), threads_(ledger_.threads) {
    if (ledger_.lock_depth++ == 0)
        ledger_.set_lock(0, F_WRLCK);
}

LedgerLock::~LedgerLock() {
    if (--ledger_.lock_depth == 0)
        ledger_.set_lock(0, F_UNLCK);
}

uint32_t own_number() {
    return ledger().number;
}

std::vector<Estate> estates(const LedgerLock& /*lock*/) {
    std::vector<Estate> all;
    auto& lines = ledger().book->lines;
    std::set<uint32_t> owners;
    for (const LedgerLine& line : lines)
        owners.insert(line.owner);
    for (const uint32_t owner : owners) {
        if (owner == 0 || ledger().is_alive(owner))
            continue;
        std::vector<LedgerLine*> own;
        for (LedgerLine& line : lines) {
            if (line.owner == owner)
                own.push_back(&line);
        }
        std::sort(own.begin(), own.end(),
                  [](LedgerLine* a, LedgerLine* b) { return a->kind < b->kind; });
        Estate& estate =
            all.emplace_back(Estate{owner, {}, [own](size_t index) { erase(*own[index]); }});
        for (const LedgerLine* line : own)
            estate.possessions.push_back({line->kind, line->facts});
    }
    return all;
}

} // namespace npu::board
