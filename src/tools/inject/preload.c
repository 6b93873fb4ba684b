/* The library that `baton run` preloads. It needs only libc and does nothing at start-up, so a
 * process that never swaps buffers never loads baton. */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tools/inject/entry.h"
#include "tools/inject/never_swapped.h"

#define EXPORTED __attribute__((visibility("default")))

typedef void* (*Dlsym)(void*, const char*);

/* Each hook, and the system's library that has the real function. */
#define HOOKS(EACH)                           \
    EACH(glXSwapBuffers, "libGL.so.1")        \
    EACH(glXSwapBuffersMscOML, NULL)          \
    EACH(glXMakeCurrent, "libGL.so.1")        \
    EACH(glXMakeContextCurrent, "libGL.so.1") \
    EACH(glXQueryDrawable, "libGL.so.1")      \
    EACH(glXDestroyWindow, "libGL.so.1")      \
    EACH(glXDestroyContext, "libGL.so.1")     \
    EACH(glXGetProcAddress, "libGL.so.1")     \
    EACH(glXGetProcAddressARB, "libGL.so.1")  \
    EACH(XCloseDisplay, "libX11.so.6")        \
    EACH(eglSwapBuffers, "libEGL.so.1")       \
    EACH(eglSwapBuffersWithDamageKHR, NULL)   \
    EACH(eglSwapBuffersWithDamageEXT, NULL)   \
    EACH(eglMakeCurrent, "libEGL.so.1")       \
    EACH(eglQuerySurface, "libEGL.so.1")      \
    EACH(eglDestroySurface, "libEGL.so.1")    \
    EACH(eglDestroyContext, "libEGL.so.1")    \
    EACH(eglTerminate, "libEGL.so.1")         \
    EACH(eglGetProcAddress, "libEGL.so.1")
#define INDEX(name, library) hook_##name,
enum Hook { HOOKS(INDEX) hook_count };

static void* real(enum Hook hook);
static void* hooked(const char* name, void* found);

/* Inside a hook, calls come from baton, a driver, or another library that was preloaded. */
static _Thread_local int depth;
#define CALL_REAL(name, ...)                                                 \
    ({                                                                       \
        __typeof__(&name##_hook) original = real(hook_##name);               \
        __attribute__((cleanup(leave), unused)) const int entered = ++depth; \
        original(__VA_ARGS__);                                               \
    })
static void leave(const int* entered) {
    depth = *entered - 1;
}

static void* real_dlsym(void* handle, const char* name);

/* ---- The injected library */

static __typeof__(&baton_inject_swap) injected_swap;
static _Atomic(__typeof__(&baton_inject_forget)) injected_forget;
static _Atomic(__typeof__(&baton_inject_forget_context)) injected_forget_context;

static void load_injected(void) {
    const char* path = getenv("BATON_RUN_LIBRARY");
    void* library = path == NULL ? NULL : dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (library == NULL) {
        fprintf(stderr, "baton: %s; the program runs unprocessed\n",
                path == NULL ? "the environment has lost BATON_RUN_LIBRARY" : dlerror());
        return;
    }
    injected_swap = real_dlsym(library, "baton_inject_swap");
    injected_forget = real_dlsym(library, "baton_inject_forget");
    injected_forget_context = real_dlsym(library, "baton_inject_forget_context");
}

static void before_swap(bool egl, void* display, uintptr_t drawable) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (depth > 0) return;
    note_swap();
    const int usual = errno;
    ++depth;
    pthread_once(&once, load_injected);
    if (injected_swap != NULL) injected_swap(egl, display, drawable);
    --depth;
    errno = usual;
}

static void before_closing(void* display, uintptr_t drawable) {
    if (depth > 0 || injected_forget == NULL) return;
    ++depth;
    injected_forget(display, drawable);
    --depth;
}

static void before_destroying(void* context) {
    if (depth > 0 || injected_forget_context == NULL || context == NULL) return;
    ++depth;
    injected_forget_context(context);
    --depth;
}

/* ---- The hooks. Each is exported under the name of the function that it stands in for. */

static void glXSwapBuffers_hook(void* display, unsigned long drawable) {
    before_swap(false, display, drawable);
    CALL_REAL(glXSwapBuffers, display, drawable);
}

static int64_t glXSwapBuffersMscOML_hook(void* display, unsigned long drawable, int64_t target,
                                         int64_t divisor, int64_t remainder) {
    before_swap(false, display, drawable);
    return CALL_REAL(glXSwapBuffersMscOML, display, drawable, target, divisor, remainder);
}

static int glXMakeCurrent_hook(void* display, unsigned long drawable, void* context) {
    if (depth == 0 && drawable != 0) note_drawing();
    return CALL_REAL(glXMakeCurrent, display, drawable, context);
}

static int glXMakeContextCurrent_hook(void* display, unsigned long draw, unsigned long read,
                                      void* context) {
    if (depth == 0 && draw != 0) note_drawing();
    return CALL_REAL(glXMakeContextCurrent, display, draw, read, context);
}

static unsigned eglMakeCurrent_hook(void* display, void* draw, void* read, void* context) {
    if (depth == 0 && draw != NULL) note_drawing();
    return CALL_REAL(eglMakeCurrent, display, draw, read, context);
}

static unsigned eglSwapBuffers_hook(void* display, void* surface) {
    before_swap(true, display, (uintptr_t)surface);
    return CALL_REAL(eglSwapBuffers, display, surface);
}

/* Effects change more than the program did, so all of the window is damaged. */
static unsigned eglSwapBuffersWithDamageKHR_hook(void* display, void* surface,
                                                 const int* rectangles, int count) {
    (void)rectangles, (void)count;
    return eglSwapBuffers_hook(display, surface);
}
#define eglSwapBuffersWithDamageEXT_hook eglSwapBuffersWithDamageKHR_hook

/* Old buffers hold processed frames. At an age of 0 the program redraws all, and builds on none. */
static void glXQueryDrawable_hook(void* display, unsigned long drawable, int name,
                                  unsigned* value) {
    enum { back_buffer_age = 0x20F4 };
    CALL_REAL(glXQueryDrawable, display, drawable, name, value);
    if (name == back_buffer_age) *value = 0;
}

static unsigned eglQuerySurface_hook(void* display, void* surface, int name, int* value) {
    enum { buffer_age = 0x313D };
    const unsigned done = CALL_REAL(eglQuerySurface, display, surface, name, value);
    if (done != 0 && name == buffer_age) *value = 0;
    return done;
}

static void glXDestroyWindow_hook(void* display, unsigned long window) {
    if (window != 0) before_closing(display, window);
    CALL_REAL(glXDestroyWindow, display, window);
}

static void glXDestroyContext_hook(void* display, void* context) {
    before_destroying(context);
    CALL_REAL(glXDestroyContext, display, context);
}

static unsigned eglDestroyContext_hook(void* display, void* context) {
    before_destroying(context);
    return CALL_REAL(eglDestroyContext, display, context);
}

static int XCloseDisplay_hook(void* display) {
    before_closing(display, 0);
    return CALL_REAL(XCloseDisplay, display);
}

static unsigned eglDestroySurface_hook(void* display, void* surface) {
    if (surface != NULL) before_closing(display, (uintptr_t)surface);
    return CALL_REAL(eglDestroySurface, display, surface);
}

static unsigned eglTerminate_hook(void* display) {
    before_closing(display, 0);
    return CALL_REAL(eglTerminate, display);
}

static void* glXGetProcAddress_hook(const char* name) {
    return hooked(name, CALL_REAL(glXGetProcAddress, name));
}

static void* glXGetProcAddressARB_hook(const char* name) {
    return hooked(name, CALL_REAL(glXGetProcAddressARB, name));
}

static void* eglGetProcAddress_hook(const char* name) {
    return hooked(name, CALL_REAL(eglGetProcAddress, name));
}

#define QUOTED(name) #name
#define ALIAS(name, hook) EXPORTED __typeof__(hook) name __attribute__((alias(QUOTED(hook))));
#define EXPORT(name, library) ALIAS(name, name##_hook)
HOOKS(EXPORT)

/* ---- Finding functions */

#define ROW(name, library) {#name, library, name##_hook},
static const struct {
    const char* name;
    const char* library; /* NULL if only GetProcAddress has it. */
    void* hook;
} hooks[] = {HOOKS(ROW)};

static int hook_named(const char* name) {
    for (int hook = 0; hook < hook_count; ++hook)
        if (strcmp(name, hooks[hook].name) == 0) return hook;
    return -1;
}

static void* hooked(const char* name, void* found) {
    const int hook = found == NULL || depth > 0 ? -1 : hook_named(name);
    return hook < 0 ? found : hooks[hook].hook;
}

static Dlsym find_dlsym(void) {
    static _Atomic(Dlsym) found;
    if (found == NULL) found = dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34");
    return found;
}

static void* real_dlsym(void* handle, const char* name) {
    return find_dlsym()(handle, name);
}

/* The next in line. A program that loads GL for itself has none, and a library that is next may
 * call back here for what it takes to be the system's; both get the system's. */
static void* real(enum Hook hook) {
    static _Atomic(void*) found[2][hook_count];
    const bool nested = depth > 0;
    if (found[nested][hook] != NULL) return found[nested][hook];
    void* function = nested ? NULL : real_dlsym(RTLD_NEXT, hooks[hook].name);
    if (function == NULL && hooks[hook].library == NULL) {
        function = CALL_REAL(glXGetProcAddressARB, hooks[hook].name);
    } else if (function == NULL) {
        void* library = dlopen(hooks[hook].library, RTLD_LAZY | RTLD_LOCAL);
        function = library == NULL ? NULL : real_dlsym(library, hooks[hook].name);
    }
    return found[nested][hook] = function;
}

/* Not, say, a browser's own libEGL.so that draws with the system's. */
static bool is_the_systems(void* function) {
    static const char* const names[] = {"/libGL.so.1", "/libGLX.so.0", "/libEGL.so.1",
                                        "/libX11.so.6"};
    Dl_info info;
    char path[4096];
    if (dladdr(function, &info) == 0 || realpath(info.dli_fname, path) == NULL) return false;
    for (size_t i = 0; i < sizeof names / sizeof *names; ++i)
        if (strstr(path, names[i]) != NULL) return true;
    return false;
}

EXPORTED void* dlsym(void* handle, const char* name) {
    const int hook = handle == RTLD_NEXT ? -1 : hook_named(name);
    /* What glibc finds depends on who asks, so this must be a tail call. */
    if (hook < 0) return find_dlsym()(handle, name);
    void* found = real_dlsym(handle, name);
    /* A program may ask only to learn whether it has GL. */
    if (found == hooks[hook].hook && real_dlsym(RTLD_NEXT, name) == NULL) return NULL;
    return found != NULL && is_the_systems(found) ? hooked(name, found) : found;
}
