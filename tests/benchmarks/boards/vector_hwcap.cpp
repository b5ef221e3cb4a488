// Preloaded under QEMU, which does not report RISC-V's vector unit as a board's kernel does.

#include <dlfcn.h>
#include <sys/auxv.h>

unsigned long getauxval(unsigned long type) {
    const auto real = reinterpret_cast<decltype(&getauxval)>(dlsym(RTLD_NEXT, "getauxval"));
    return real(type) | (type == AT_HWCAP ? 1UL << ('V' - 'A') : 0);
}
