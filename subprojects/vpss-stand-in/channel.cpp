#include "channel.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

#include <sys/mman.h>

namespace vpss_stand_in {

namespace {

constexpr uint64_t kPoolAddress = 0x1'8000'0000;
constexpr uint64_t kBlockSpacing = 0x400'0000;
constexpr uint64_t kPeriodUs = 20'000;
/// From the sensor to the channel.
constexpr uint64_t kDelayUs = 30'000;
/// How far back the frames reach that wait in a deep queue.
constexpr uint64_t kBacklogUs = 500'000;
/// In padding, and in a cache that has not been invalidated.
constexpr uint8_t kJunk = 0xee;

[[noreturn]] void misuse(const char* text) {
    std::fprintf(stderr, "VPSS stand-in: %s\n", text);
    std::abort();
}

std::string setting(const char* name, const char* otherwise) {
    const char* value = std::getenv((std::string("VPSS_STAND_IN_") + name).c_str());
    return value ? value : otherwise;
}

uint64_t now() {
    using namespace std::chrono;
    // Not the system's clock, so that a caller cannot get by with that.
    return duration_cast<microseconds>(steady_clock::now().time_since_epoch() + 1h).count();
}

struct Block {
    std::vector<uint8_t> pixels;
};

struct Mapping {
    uint64_t physical;
    uint32_t size;
};

struct Channel {
    std::mutex mutex;
    std::map<uint64_t, Block> loans; ///< By physical address.
    std::map<const uint8_t*, Mapping> mappings;
    uint64_t next_us = 0;
    uint64_t lent = 0;
    int refusals = 0;

    ~Channel() {
        if (!loans.empty())
            misuse("a frame was never released");
    }

    Block& loan_at(uint64_t physical, const char* otherwise) {
        const auto found = loans.find(physical);
        if (found == loans.end())
            misuse(otherwise);
        return found->second;
    }
} the;

uint32_t round_up(uint32_t value, uint32_t unit) {
    return (value + unit - 1) / unit * unit;
}

/// Tightly packed: the file in PICTURE, or else a bright box over the second quarter of each axis.
std::vector<uint8_t> picture(uint32_t width, uint32_t height) {
    std::vector<uint8_t> pixels(width * height * 3 / 2, 128);
    std::fill_n(pixels.data(), width * height, 16);
    for (uint32_t y = height / 4; y < height / 2; ++y)
        std::fill_n(&pixels[y * width + width / 4], width / 4, 235);
    std::ifstream(setting("PICTURE", ""), std::ios::binary)
        .read(reinterpret_cast<char*>(pixels.data()), pixels.size());
    return pixels;
}

void expose(uint64_t address, Block& block, const RecordLayout& layout, void* record) {
    uint32_t width = 0;
    uint32_t height = 0;
    // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): only tests set it.
    if (std::sscanf(setting("SIZE", "1280x720").c_str(), "%ux%u", &width, &height) != 2)
        misuse("the setting SIZE is not WIDTHxHEIGHT");
    if (has_fault("resize") && the.lent / 4 % 2 == 1)
        std::swap(width, height);

    const uint32_t stride = round_up(width, 64);
    const uint32_t chroma = round_up(stride * height, 4096);
    const std::vector<uint8_t> tight = picture(width, height);
    block.pixels.assign(chroma + stride * height / 2, kJunk);
    for (uint32_t row = 0; row < height * 3 / 2; ++row) {
        const uint32_t start = row < height ? row * stride : chroma + (row - height) * stride;
        std::copy_n(&tight[row * width], width, &block.pixels[start]);
    }
    // A channel that rotates or corrects the lens widens its frames to the stride.
    const int16_t margin = has_fault("margin") ? stride - width : 0;
    const uint32_t claimed_stride = has_fault("bad-stride") ? 2 : stride;
    std::memset(record, 0, layout.size);
    put(record, 0, std::array{width + margin, height});
    put(record, layout.strides, std::array{claimed_stride, claimed_stride});
    put(record, layout.addresses, std::array{address, address + chroma});
    put(record, layout.right_margin, margin);
}

} // namespace

bool has_fault(const std::string& name) {
    return setting("FAULT", "") == name;
}

int32_t tell_time(uint64_t* microseconds) {
    *microseconds = now();
    return 0;
}

Fault lend(int group, int channel, int milliseconds, const RecordLayout& layout, void* record) {
    if (milliseconds < 0)
        misuse("a wait without end cannot be cancelled");
    if (group >= 16)
        return kBadGroup;
    if (group != 0 || has_fault("stopped"))
        return kAbsent;
    if (channel != 0)
        return kNotReady;

    std::unique_lock lock(the.mutex);
    if (has_fault("no-queue")) {
        if (++the.refusals > 1000)
            misuse("the channel is polled without a pause");
        return kEmpty;
    }
    const bool starved = the.loans.size() >= std::stoul(setting("BLOCKS", "6"));
    if (starved || has_fault("no-sensor")) {
        lock.unlock();
        std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
        return kEmpty;
    }
    const uint64_t start = now();
    const uint64_t due = std::max(the.next_us, start - (has_fault("backlog") ? kBacklogUs : 0));
    the.next_us = due + kPeriodUs;
    uint64_t address = kPoolAddress;
    while (the.loans.count(address) > 0)
        address += kBlockSpacing;
    expose(address, the.loans[address], layout, record);
    put<uint64_t>(record, layout.microseconds, has_fault("other-clock") ? 1 : due - kDelayUs);
    ++the.lent;
    lock.unlock();
    std::this_thread::sleep_for(std::chrono::microseconds(std::max(due, start) - start));
    return kNone;
}

int32_t take_back(int group, int channel, const RecordLayout& layout, const void* record) {
    uint64_t physical = 0;
    std::memcpy(&physical, static_cast<const char*>(record) + layout.addresses, sizeof physical);
    const std::lock_guard lock(the.mutex);
    if (group != 0 || channel != 0)
        misuse("a frame was released to another channel");
    the.loan_at(physical, "a frame was released twice");
    the.loans.erase(physical);
    return 0;
}

void* map(uint64_t physical, uint32_t size) {
    const std::lock_guard lock(the.mutex);
    const Block& block = the.loan_at(physical, "memory that is not on loan was mapped");
    if (size > block.pixels.size())
        misuse("a mapping reaches beyond its frame");
    if (has_fault("no-memory-access"))
        return nullptr;
    auto* mapped = static_cast<uint8_t*>(
        mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    the.mappings[mapped] = {physical, size};
    std::fill_n(mapped, size, kJunk);
    return mapped;
}

int32_t invalidate(uint64_t physical, void* mapped, uint32_t size) {
    const std::lock_guard lock(the.mutex);
    const Block& block = the.loan_at(physical, "memory that is not on loan was invalidated");
    const Mapping& mapping = the.mappings[static_cast<uint8_t*>(mapped)];
    if (mapping.physical != physical || size > mapping.size)
        misuse("an invalidation does not match its mapping");
    mprotect(mapped, size, PROT_READ | PROT_WRITE);
    std::copy_n(block.pixels.data(), size, static_cast<uint8_t*>(mapped));
    return mprotect(mapped, size, PROT_READ);
}

int32_t unmap(void* mapped, uint32_t size) {
    const std::lock_guard lock(the.mutex);
    if (the.mappings[static_cast<uint8_t*>(mapped)].size != size)
        misuse("an unmapping does not match a mapping");
    the.mappings.erase(static_cast<uint8_t*>(mapped));
    return munmap(mapped, size);
}

extern "C" int vpss_stand_in_loans() {
    const std::lock_guard lock(the.mutex);
    return the.loans.size();
}

extern "C" bool vpss_stand_in_has_mapped(const void* address) {
    const std::lock_guard lock(the.mutex);
    const auto found = the.mappings.find(static_cast<const uint8_t*>(address));
    return found != the.mappings.end() && the.loans.count(found->second.physical) > 0;
}

} // namespace vpss_stand_in
