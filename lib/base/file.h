#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/handle.h"

namespace npu {

/// No format of model goes beyond 32-bit offsets.
inline constexpr uint64_t kMaxFileSize = uint64_t{4} << 30;
inline constexpr size_t kMaxTextFileSize = 4 << 20;

/// The bytes of a file. `role` is what errors call it, for example "model".
class MappedFile {
public:
    MappedFile(const std::string& path, std::string_view role, uint64_t max_size = kMaxFileSize);

    std::string_view bytes() const;

private:
    Handle<GMappedFile, g_mapped_file_unref> file_;
};

/// UTF-8 text without its byte order mark, and with "\n" for every kind of line end.
std::string read_text_file(const std::string& path, std::string_view role,
                           size_t max_size = kMaxTextFileSize);

/// All at once, or not at all. The file keeps its permissions, and a link to it stays a link.
void replace_text_file(const std::string& path, const std::string& text);

bool file_exists(const std::string& path);
bool is_folder(const std::string& path);

/// The names in a folder, in no particular order. Empty if the folder cannot be read.
std::vector<std::string> list_folder(const std::string& folder);

/// The part from the last dot of the file's name, in lower case, or nothing.
std::string extension_of(std::string_view path);
std::string without_extension(std::string_view path);
/// The name of a file or folder, without its extension.
std::string stem_of(const std::string& path);
std::string folder_of(const std::string& path);

} // namespace npu
