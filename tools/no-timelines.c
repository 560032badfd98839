// Mesa's stand-in for AMD's kernel driver claims timeline sync objects, but never gives their values.
// With the claim hidden, RADV builds timelines from plain ones, which the stand-in signals at once.
#include <dlfcn.h>
#include <stdint.h>

enum { CAP_ADDFB2_MODIFIERS = 0x10, CAP_SYNCOBJ_TIMELINE = 0x14 };

int drmGetCap(int fd, uint64_t cap, uint64_t *value) {
    if (cap == CAP_SYNCOBJ_TIMELINE || cap == CAP_ADDFB2_MODIFIERS) return *value = 0;
    int (*real)(int, uint64_t, uint64_t *) = dlsym(dlopen("libdrm.so.2", RTLD_NOW), "drmGetCap");
    return real(fd, cap, value);
}
