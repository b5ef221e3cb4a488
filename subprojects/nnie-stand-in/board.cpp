#include "board.h"

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <map>
#include <mutex>

namespace stand_in {

namespace {

struct Report {
    std::mutex mutex;
    std::map<std::string, int64_t> figures;

    ~Report() {
        if (figures["blocks"] != 0)
            note(std::to_string(figures["blocks"]) + " blocks of media memory were never freed");
        std::ofstream file(setting("REPORT"));
        for (const auto& [name, value] : figures)
            file << name << ' ' << value << '\n';
    }
} report;

} // namespace

std::string setting(const char* name) {
    const char* value = std::getenv((std::string("NNIE_STAND_IN_") + name).c_str());
    return value ? value : "";
}

bool is_hi3559a() {
    return setting("CHIP") == "hi3559av100";
}

bool has_fault(std::string_view name, int64_t occasion) {
    const std::string fault = setting("FAULT");
    return fault == name || fault == std::string(name) + ':' + std::to_string(occasion);
}

int64_t count(const std::string& name, int64_t change) {
    const std::lock_guard lock(report.mutex);
    return report.figures[name] += change;
}

void note(const std::string& text) {
    std::fprintf(stderr, "NNIE stand-in: %s\n", text.c_str());
}

void misuse(const std::string& text) {
    note(text);
    std::abort();
}

} // namespace stand_in
