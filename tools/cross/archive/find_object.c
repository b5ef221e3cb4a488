// GCC's unwinder, as Debian builds it, asks glibc for the tables of the code at an address.
// This answers in musl's place.

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)

#define _GNU_SOURCE
#include <link.h>
#include <stdint.h>

/// The start of glibc's struct dl_find_object.
struct Found {
    unsigned long long flags;
    uintptr_t start;
    uintptr_t end;
    void* link_map;
    uintptr_t eh_frame;
};

struct Search {
    uintptr_t address;
    struct Found* found;
};

static int look_in(struct dl_phdr_info* object, size_t size, void* data) {
    (void)size;
    const struct Search* search = data;
    struct Found found = {0};
    for (int index = 0; index < object->dlpi_phnum; ++index) {
        const ElfW(Phdr)* segment = &object->dlpi_phdr[index];
        const uintptr_t start = object->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_GNU_EH_FRAME) {
            found.eh_frame = start;
        } else if (segment->p_type == PT_LOAD && search->address - start < segment->p_memsz) {
            found.start = start;
            found.end = start + segment->p_memsz;
        }
    }
    *search->found = found;
    return found.end != 0;
}

int find_object(void* address, struct Found* found) __asm__("_dl_find_object");

int find_object(void* address, struct Found* found) {
    struct Search search = {(uintptr_t)address, found};
    return dl_iterate_phdr(look_in, &search) ? 0 : -1;
}

// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
