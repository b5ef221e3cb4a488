#include "model_file.h"

#include <cctype>
#include <cstring>
#include <fstream>
#include <sstream>

#include <elf.h>

namespace dpu_emulator {

namespace {

template <typename T>
T read_at(const std::string& file, size_t offset) {
    T value{};
    file.copy(reinterpret_cast<char*>(&value), sizeof value, offset);
    return value;
}

template <typename FileHeader, typename SectionHeader>
std::string section_of(const std::string& file, const std::string& name) {
    const auto header = read_at<FileHeader>(file, 0);
    const auto section_at = [&](size_t index) {
        return read_at<SectionHeader>(file, header.e_shoff + index * header.e_shentsize);
    };
    const size_t names = section_at(header.e_shstrndx).sh_offset;
    for (size_t index = 0; index < header.e_shnum; ++index) {
        const SectionHeader section = section_at(index);
        if (name == &file.at(names + section.sh_name))
            return file.substr(section.sh_offset, section.sh_size);
    }
    return "";
}

std::string library_of(std::string kernel) {
    if (kernel.size() > 2 && kernel[kernel.size() - 2] == '_' && std::isdigit(kernel.back()))
        kernel.resize(kernel.size() - 2);
    return "libdpumodel" + kernel + ".so";
}

} // namespace

std::string find_section(const std::string& prefix, const std::string& kernel, const char* kind) {
    for (const char* place : {prefix.c_str(), "./", "/usr/local/lib/", "/usr/lib/", "/lib/"}) {
        const std::ifstream stream(place + library_of(kernel), std::ios::binary);
        if (!stream)
            continue;
        std::ostringstream bytes;
        bytes << stream.rdbuf();
        const std::string file = bytes.str();
        const std::string name = std::string(".deephi.") + kind + "." + kernel;
        return file.at(EI_CLASS) == ELFCLASS32 ? section_of<Elf32_Ehdr, Elf32_Shdr>(file, name)
                                               : section_of<Elf64_Ehdr, Elf64_Shdr>(file, name);
    }
    return "";
}

} // namespace dpu_emulator
