#include "fuzz/target.h"

#include "support/checks.h"

namespace npu::fuzz {

namespace {

std::map<std::string, const Target*>& registry() {
    static std::map<std::string, const Target*> all;
    return all;
}

} // namespace

Target::Target(const char* name, void (*feed)(std::string_view), Format format)
    : feed(feed), format(format) {
    registry()[name] = this;
}

const std::map<std::string, const Target*>& targets() {
    return registry();
}

void fail(const char* file, int line, const char* condition) {
    throw std::logic_error(concat(file, ':', line, ": ", condition, " does not hold"));
}

std::vector<std::string_view> parts_of(std::string_view input, size_t count) {
    constexpr std::string_view kCut = "\n--8<--\n";
    std::vector<std::string_view> parts(count);
    for (std::string_view& part : parts) {
        part = input.substr(0, input.find(kCut));
        input.remove_prefix(std::min(part.size() + kCut.size(), input.size()));
    }
    return parts;
}

std::string write_file(const std::string& name, std::string_view content) {
    static const test::TemporaryFolder folder;
    std::filesystem::create_directories(std::filesystem::path(folder.path_of(name)).parent_path());
    return folder.write(name, content);
}

} // namespace npu::fuzz
