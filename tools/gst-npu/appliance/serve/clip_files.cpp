#include "appliance/serve/clip_files.h"

#include <algorithm>

#include <fcntl.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"
#include "clips/clip_folder.h"

namespace npu::appliance {

namespace {

std::optional<http::Response::FilePart> open_whole(const std::string& path) {
    const int descriptor = open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    Handle<FILE, std::fclose> file(descriptor < 0 ? nullptr : fdopen(descriptor, "r"));
    struct stat status {};
    if (!file || fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode))
        return std::nullopt;
    fcntl(descriptor, F_SETFL, 0);
    return http::Response::FilePart{std::move(file), 0, static_cast<uint64_t>(status.st_size)};
}

/// Players seek with these. Any other form than one range gets the whole file, as HTTP allows.
http::Response cut_to(const std::string& range, http::Response whole) {
    if (!g_regex_match_simple(R"(^bytes=(\d+-\d*|-\d+)$)", range.c_str(), {}, {}))
        return whole;
    const auto ends = split(range, "=-");
    const auto number = [](std::string_view text) -> uint64_t {
        return g_ascii_strtoull(std::string(text).c_str(), nullptr, 10);
    };
    const uint64_t size = whole.file->size;
    const bool is_tail = ends[1].empty();
    const uint64_t first = is_tail ? size - std::min(size, number(ends[2])) : number(ends[1]);
    const uint64_t last =
        is_tail || ends[2].empty() ? size - 1 : std::min(size - 1, number(ends[2]));
    if (first >= size || last < first) {
        auto refusal = http::refusal(416, "The file has no such bytes.");
        refusal.headers.emplace_back("Content-Range", concat("bytes */", size));
        return refusal;
    }
    whole.status = 206;
    whole.headers.emplace_back("Content-Range", concat("bytes ", first, '-', last, '/', size));
    whole.file->offset = first;
    whole.file->size = last - first + 1;
    return whole;
}

} // namespace

http::Response clip_file(const std::vector<std::string>& folders, const std::string& name,
                         const std::string& range) {
    const std::string extension = extension_of(name);
    for (const std::string& folder : folders) {
        if (auto file =
                ClipFolder::is_own(name) ? open_whole(concat(folder, '/', name)) : std::nullopt)
            return cut_to(range,
                          {200,
                           extension == ".jpg" ? "image/jpeg" : "video/" + extension.substr(1),
                           "",
                           {{"Accept-Ranges", "bytes"}},
                           std::move(file)});
    }
    return http::refusal(404, "There is no such file. Old ones are removed.");
}

} // namespace npu::appliance
