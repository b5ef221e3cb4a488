#include "base/file.h"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <tuple>

#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "npu/error.h"

namespace npu {

namespace {

std::string size_in_words(uint64_t bytes) {
    return bytes >> 30 > 0 ? concat(bytes >> 30, " GiB") : concat(bytes >> 20, " MiB");
}

} // namespace

MappedFile::MappedFile(const std::string& path, std::string_view role, uint64_t max_size) {
    struct stat status {};
    if (stat(path.c_str(), &status) != 0)
        throw Error(Error::Kind::NotFound, "Cannot open the ", role, " ", path, ": ",
                    g_strerror(errno), ". Check the path.");
    // Opening a pipe would wait for ever.
    if (!S_ISREG(status.st_mode))
        throw Error(Error::Kind::NotFound, "The ", role, " ", path,
                    " is a folder or a device. Name a file.");
    if (static_cast<uint64_t>(status.st_size) > max_size)
        throw Error(Error::Kind::Settings, "The ", role, " ", path, " is larger than ",
                    size_in_words(max_size), ". Check that it is the right file.");

    GlibError error;
    file_.reset(g_mapped_file_new(path.c_str(), FALSE, error.out()));
    if (!file_)
        throw Error(Error::Kind::NotFound, "Cannot read the ", role, ": ", error->message);
}

std::string_view MappedFile::bytes() const {
    return {g_mapped_file_get_contents(file_.get()), g_mapped_file_get_length(file_.get())};
}

std::string read_text_file(const std::string& path, std::string_view role, size_t max_size) {
    const MappedFile file(path, role, max_size);
    std::string_view bytes = file.bytes();
    if (starts_with(bytes, "\xEF\xBB\xBF"))
        bytes.remove_prefix(3);

    std::string text;
    char previous = 0;
    for (const char byte : bytes) {
        if (byte != '\n' || previous != '\r')
            text += byte == '\r' ? '\n' : byte;
        previous = byte;
    }

    const char* bad = nullptr;
    if (!g_utf8_validate(text.c_str(), text.size(), &bad))
        throw Error(Error::Kind::Settings, "Line ", 1 + std::count(text.c_str(), bad, '\n'),
                    " of the ", role, " ", path, " is not UTF-8 text. Save the file as UTF-8.");
    return text;
}

void replace_text_file(const std::string& path, const std::string& text) {
    const Handle<char, std::free> target(realpath(path.c_str(), nullptr));
    struct stat earlier {};
    if (target && (stat(target.get(), &earlier) != 0 || access(target.get(), W_OK) != 0))
        throw Error(Error::Kind::Write, "Cannot write ", path, ": ", g_strerror(errno), ".");
    GlibError error;
    if (!g_file_set_contents(target ? target.get() : path.c_str(), text.data(), text.size(),
                             error.out()))
        throw Error(Error::Kind::Write, "Cannot write ", path, ": ", error->message, ".");
    if (!target)
        return;
    std::ignore = chown(target.get(), earlier.st_uid, earlier.st_gid);
    chmod(target.get(), earlier.st_mode & 0777);
}

bool file_exists(const std::string& path) {
    return g_file_test(path.c_str(), G_FILE_TEST_EXISTS);
}

bool is_folder(const std::string& path) {
    return g_file_test(path.c_str(), G_FILE_TEST_IS_DIR);
}

std::vector<std::string> list_folder(const std::string& folder) {
    std::vector<std::string> names;
    const Handle<GDir, g_dir_close> entries(g_dir_open(folder.c_str(), 0, nullptr));
    while (const char* name = entries ? g_dir_read_name(entries.get()) : nullptr)
        names.emplace_back(name);
    return names;
}

std::string without_extension(std::string_view path) {
    const size_t mark = path.find_last_of("./");
    return std::string(mark != path.npos && path[mark] == '.' ? path.substr(0, mark) : path);
}

std::string extension_of(std::string_view path) {
    return lower_case(path.substr(without_extension(path).size()));
}

std::string stem_of(const std::string& path) {
    return without_extension(GlibString(g_path_get_basename(path.c_str())).get());
}

std::string folder_of(const std::string& path) {
    return GlibString(g_path_get_dirname(path.c_str())).get();
}

} // namespace npu
