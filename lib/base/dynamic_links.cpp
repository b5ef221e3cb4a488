#include "base/dynamic_links.h"

#include <cstdarg>
#include <cstdio>
#include <iostream>

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

// NOLINTBEGIN(performance-no-int-to-ptr): ELF's tables hold addresses as numbers.

namespace npu {

namespace {

using Symbol = ElfW(Sym);

#if UINTPTR_MAX == UINT64_MAX
using Relocation = Elf64_Rela;
constexpr int kTable = DT_RELA;
constexpr int kTableSize = DT_RELASZ;
constexpr int kSymbolShift = 32;
#else
using Relocation = Elf32_Rel;
constexpr int kTable = DT_REL;
constexpr int kTableSize = DT_RELSZ;
constexpr int kSymbolShift = 8;
#endif

int print_list(const char* format, va_list values) {
    return std::vfprintf(stderr, format, values);
}

int print(const char* format, ...) {
    va_list values;
    va_start(values, format);
    const int length = print_list(format, values);
    va_end(values);
    return length;
}

int print_fortified(int /*level*/, const char* format, ...) {
    va_list values;
    va_start(values, format);
    const int length = print_list(format, values);
    va_end(values);
    return length;
}

int print_line(const char* text) {
    return print("%s\n", text);
}

int print_character(int character) {
    return std::fputc(character, stderr);
}

} // namespace

DynamicLinks::DynamicLinks(const SharedLibrary& library) {
    const link_map* object = nullptr;
    dlinfo(library.handle(), RTLD_DI_LINKMAP, &object);
    base_ = object->l_addr;
    for (const auto* entry = object->l_ld; entry->d_tag != DT_NULL; ++entry) {
        const uintptr_t value = entry->d_un.d_val;
        // glibc has added the base on most processors, and musl never.
        const uintptr_t address = value < base_ ? base_ + value : value;
        if (entry->d_tag == DT_SYMTAB)
            symbols_ = address;
        else if (entry->d_tag == DT_STRTAB)
            names_ = address;
        else if (entry->d_tag == DT_JMPREL)
            calls_.start = address;
        else if (entry->d_tag == DT_PLTRELSZ)
            calls_.size = value;
        else if (entry->d_tag == kTable)
            addresses_.start = address;
        else if (entry->d_tag == kTableSize)
            addresses_.size = value;
    }
}

template <typename Visit>
void DynamicLinks::for_each_use(std::string_view symbol, Visit visit) const {
    for (const Table& table : {calls_, addresses_}) {
        for (size_t offset = 0; offset < table.size; offset += sizeof(Relocation)) {
            const auto& use = *reinterpret_cast<const Relocation*>(table.start + offset);
            const auto& used =
                reinterpret_cast<const Symbol*>(symbols_)[use.r_info >> kSymbolShift];
            if (symbol == reinterpret_cast<const char*>(names_ + used.st_name))
                visit(base_ + use.r_offset);
        }
    }
}

bool DynamicLinks::imports(std::string_view symbol) const {
    bool is_used = false;
    for_each_use(symbol, [&](uintptr_t) { is_used = true; });
    return is_used;
}

size_t DynamicLinks::size_of(std::string_view symbol) const {
    // The table states no length, but linkers put the names right behind it.
    for (uintptr_t at = symbols_; at + sizeof(Symbol) <= names_; at += sizeof(Symbol)) {
        const auto& known = *reinterpret_cast<const Symbol*>(at);
        if (symbol == reinterpret_cast<const char*>(names_ + known.st_name))
            return known.st_shndx == SHN_UNDEF ? 0 : known.st_size;
    }
    return 0;
}

void DynamicLinks::redirect(std::string_view symbol, const void* replacement) const {
    const uintptr_t page = sysconf(_SC_PAGESIZE);
    for_each_use(symbol, [&](uintptr_t slot) {
        if (mprotect(reinterpret_cast<void*>(slot / page * page), page, PROT_READ | PROT_WRITE) ==
            0)
            *reinterpret_cast<const void**>(slot) = replacement;
    });
}

void DynamicLinks::divert_output() const {
    redirect("printf", reinterpret_cast<const void*>(print));
    redirect("__printf_chk", reinterpret_cast<const void*>(print_fortified));
    redirect("vprintf", reinterpret_cast<const void*>(print_list));
    redirect("puts", reinterpret_cast<const void*>(print_line));
    redirect("putchar", reinterpret_cast<const void*>(print_character));
    redirect("stdout", static_cast<const void*>(&stderr));
    redirect("_ZSt4cout", &std::cerr);
}

} // namespace npu

// NOLINTEND(performance-no-int-to-ptr)
