#include "clips/clip_folder.h"

#include <algorithm>
#include <cerrno>
#include <tuple>
#include <vector>

#include <glib/gstdio.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/file.h"
#include "npu/error.h"

namespace npu {

namespace {

/// A board with no battery starts in 1970. What it saves then is not old once its clock is set.
constexpr time_t kYear2020 = 1'577'836'800;
/// Of a disk that is smaller than the limit, for the counts and the results.
constexpr int64_t kLeftFree = 4 << 20;

struct File {
    time_t changed;
    std::string name;
    int64_t size;
};

std::vector<File> oldest_first(const ClipFolder& folder) {
    std::vector<File> files;
    for (const std::string& name : list_folder(folder.path)) {
        GStatBuf status{};
        if (ClipFolder::is_own(name) && g_lstat(folder.path_of(name).c_str(), &status) == 0 &&
            S_ISREG(status.st_mode))
            files.push_back({status.st_mtime, name, status.st_size});
    }
    std::sort(files.begin(), files.end(), [](const File& a, const File& b) {
        return std::tie(a.changed, a.name) < std::tie(b.changed, b.name);
    });
    return files;
}

} // namespace

std::string ClipFolder::name_for(uint64_t event_id, std::string_view extension) {
    constexpr int kMillion = 1'000'000;
    const Handle<GDateTime, g_date_time_unref> time(
        g_date_time_new_from_unix_utc(event_id / kMillion));
    return concat(GlibString(g_date_time_format(time.get(), "%Y%m%d-%H%M%S-")).get(),
                  std::to_string(kMillion + event_id % kMillion).substr(1), extension);
}

bool ClipFolder::is_own(const std::string& name) {
    constexpr std::string_view kForm = "00000000-000000-000000";
    const auto fits = [](char form, char given) {
        return form == '0' ? g_ascii_isdigit(given) : form == given;
    };
    if (name.size() < kForm.size() || !std::equal(kForm.begin(), kForm.end(), name.begin(), fits))
        return false;
    const std::string extension = name.substr(kForm.size());
    return extension == ".jpg" || extension == ".mp4" || extension == ".webm";
}

void ClipFolder::make() const {
    if (g_mkdir_with_parents(path.c_str(), 0750) != 0 || access(path.c_str(), W_OK) != 0)
        throw Error(Error::Kind::Write, "Cannot write to the folder ", path, ": ",
                    g_strerror(errno), ". Set location to another.");
}

int64_t ClipFolder::make_room(int64_t wanted, const std::string& spared) const {
    const std::vector<File> files = oldest_first(*this);
    int64_t used = 0;
    for (const File& file : files)
        used += file.size;
    int64_t room = max_bytes - used;
    if (struct statvfs disk{}; statvfs(path.c_str(), &disk) == 0 && disk.f_blocks > 0) {
        const int64_t free = static_cast<int64_t>(disk.f_bavail) * disk.f_frsize - kLeftFree;
        // Nothing is given up for room that it could not make.
        if (free + used < wanted)
            wanted = INT64_MIN;
        room = std::min(room, free);
    }

    const time_t now = time(nullptr);
    for (const File& file : files) {
        const bool is_old =
            max_age.count() > 0 && file.changed > kYear2020 && now - file.changed > max_age.count();
        if ((is_old || room < wanted) && file.name != spared &&
            g_remove(path_of(file.name).c_str()) == 0)
            room += file.size;
    }
    return room;
}

} // namespace npu
