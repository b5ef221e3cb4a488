#include "devices/device_nodes.h"

#include <cerrno>
#include <map>

#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"
#include "base/parse.h"
#include "base/text.h"

namespace npu::cli {

std::vector<std::string> numbered_nodes(const std::string& stem) {
    const std::string folder = folder_of(stem);
    std::map<int, std::string> found;
    for (const std::string& name : list_folder(folder)) {
        const std::string path = concat(folder, "/", name);
        if (!starts_with(path, stem))
            continue;
        if (const auto number = to_int(path.substr(stem.size())))
            found[*number] = path;
    }
    std::vector<std::string> paths;
    paths.reserve(found.size());
    for (const auto& entry : found)
        paths.push_back(entry.second);
    return paths;
}

std::string fourcc_of(uint32_t code) {
    std::string name;
    for (int shift = 0; shift < 32; shift += 8)
        name += static_cast<char>(code >> shift & 0x7F);
    return concat(trim(name), code >> 31 ? "-BE" : "");
}

OpenNode::OpenNode(const std::string& path)
    : descriptor_(open(path.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC)) {
    if (const int cause = errno; descriptor_ < 0)
        throw Error(Error::Kind::NotFound, "Cannot open it: ", g_strerror(cause), ".",
                    cause == EACCES ? " Add this user to the group video." : "");
}

OpenNode::~OpenNode() {
    close(descriptor_);
}

} // namespace npu::cli
