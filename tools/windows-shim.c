/* Fills two gaps of Wine 8.0, so that an unchanged .exe runs.
   It is built as bcryptprimitives.dll, which every Rust program loads and that Wine lacks. */
#include <stdio.h>
#include <string.h>
#include <windows.h>

/* Rust's standard library imports this. */
BOOLEAN NTAPI SystemFunction036(PVOID, ULONG);
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE bytes, SIZE_T count) {
    return SystemFunction036(bytes, count);
}

/* Wine hands the flag for robust access on to GLX, but does not list the extension, and does not know its
   other half, the reset strategy. So the extension is listed here, and the strategy dropped. */
#define WGL_CONTEXT_RESET_NOTIFICATION_STRATEGY_ARB 0x8256

static void *(WINAPI *real_lookup)(LPCSTR);
static const char *(WINAPI *real_extensions)(HDC);
static HGLRC(WINAPI *real_create)(HDC, HGLRC, const int *);

static const char *WINAPI extensions(HDC dc) {
    static char all[4096];
    static SRWLOCK lock;
    AcquireSRWLockExclusive(&lock);
    if (!*all) snprintf(all, sizeof all, "WGL_ARB_create_context_robustness %s", real_extensions(dc));
    ReleaseSRWLockExclusive(&lock);
    return all;
}

static HGLRC WINAPI create(HDC dc, HGLRC share, const int *given) {
    int kept[64] = {0};
    for (int count = 0; *given && count < 62; given += 2) {
        if (*given == WGL_CONTEXT_RESET_NOTIFICATION_STRATEGY_ARB) continue;
        kept[count++] = given[0];
        kept[count++] = given[1];
    }
    return real_create(dc, share, kept);
}

static void *WINAPI lookup(LPCSTR name) {
    void *found = real_lookup(name);
    if (found && !strcmp(name, "wglGetExtensionsStringARB")) return real_extensions = found, extensions;
    if (found && !strcmp(name, "wglCreateContextAttribsARB")) return real_create = found, create;
    return found;
}

/* Points the executable's import of wglGetProcAddress at `lookup`. */
BOOL WINAPI DllMain(HINSTANCE self, DWORD reason, void *reserved) {
    HMODULE opengl = GetModuleHandleA("opengl32");
    if (reason != DLL_PROCESS_ATTACH || !opengl) return TRUE;
    real_lookup = (void *)GetProcAddress(opengl, "wglGetProcAddress");
    char *exe = (char *)GetModuleHandleA(NULL);
    IMAGE_NT_HEADERS *headers = (void *)(exe + ((IMAGE_DOS_HEADER *)exe)->e_lfanew);
    DWORD imports = headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress, old;
    for (IMAGE_IMPORT_DESCRIPTOR *library = (void *)(exe + imports); library->Name; library++)
        for (void **slot = (void **)(exe + library->FirstThunk); *slot; slot++)
            if (*slot == real_lookup && VirtualProtect(slot, sizeof *slot, PAGE_READWRITE, &old)) *slot = lookup;
    return TRUE;
}
