/* The entry points of a Vulkan driver and of libEGL. Every question goes to the test that loaded it. */

void *(*lookup)(void *instance, const char *name);

void *vk_icdGetInstanceProcAddr(void *instance, const char *name) { return lookup(instance, name); }

int vk_icdNegotiateLoaderICDInterfaceVersion(unsigned *version) {
    int (*negotiate)(unsigned *) = lookup(0, __func__);
    return negotiate(version);
}

void *eglGetProcAddress(const char *name) { return lookup(0, name); }
