#include "device/gl/context.hpp"

#include <glad/gl.h>

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>

#include <algorithm>
#include <mutex>
#include <vector>

#include "core/error.hpp"
#include "core/text.hpp"
#include "device/gl/glx_context.hpp"

// Declared here because GL/glx.h brings in Xlib's macros and a second set of GL declarations.
extern "C" void* glXGetCurrentContext();
extern "C" void* glXGetCurrentDisplay();
extern "C" GLADapiproc glXGetProcAddressARB(const GLubyte* name);

namespace baton::gl {
namespace {

class EglContext : public Context {
public:
    EglContext(EGLDisplay display, EGLContext context) : display_(display), context_(context) {}
    // The display is the process's, and may carry other contexts, so it is never terminated.
    ~EglContext() override {
        if (eglGetCurrentContext() == context_) {
            eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
        }
        eglDestroyContext(display_, context_);
    }

    [[nodiscard]] bool make_current() const {
        return eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, context_) == EGL_TRUE;
    }

private:
    EGLDisplay display_;
    EGLContext context_;
};

/// Each GPU as drivers list them, which puts Mesa's software device last.
std::vector<EGLDisplay> displays() {
    std::vector<EGLDisplay> found;
    const auto query =
        reinterpret_cast<PFNEGLQUERYDEVICESEXTPROC>(eglGetProcAddress("eglQueryDevicesEXT"));
    std::array<EGLDeviceEXT, 16> devices{};
    EGLint count = 0;
    if (query != nullptr) query(devices.size(), devices.data(), &count);
    found.reserve(count + 1);
    for (EGLint i = 0; i < count; ++i) {
        found.push_back(eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, devices[i], nullptr));
    }
    found.push_back(eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr));
    return found;
}

bool starts(EGLDisplay display) {
    return display != EGL_NO_DISPLAY && eglInitialize(display, nullptr, nullptr) == EGL_TRUE;
}

std::unique_ptr<Context> try_egl_context(EGLDisplay display) {
    constexpr std::array<EGLint, 7> wanted{EGL_CONTEXT_MAJOR_VERSION,
                                           4,
                                           EGL_CONTEXT_MINOR_VERSION,
                                           5,
                                           EGL_CONTEXT_OPENGL_PROFILE_MASK,
                                           EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
                                           EGL_NONE};
    if (!starts(display)) return nullptr;
    eglBindAPI(EGL_OPENGL_API);
    EGLContext handle = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, wanted.data());
    if (handle == EGL_NO_CONTEXT) return nullptr;
    auto context = std::make_unique<EglContext>(display, handle);
    if (!context->make_current()) return nullptr;
    return context;
}

/// Held while glad fills its table, which is the process's.
std::unique_lock<std::mutex> lock_functions() {
    static std::mutex loading;
    return std::unique_lock(loading);
}

/// Each function's address serves every context, and other threads may be calling through them.
std::unique_ptr<Context> with_functions(std::unique_ptr<Context> context) {
    const std::unique_lock lock = lock_functions();
    if (context && glCreateBuffers == nullptr) gladLoadGL(eglGetProcAddress);
    return context;
}

}  // namespace

std::string text_of(unsigned name) {
    const GLubyte* text = glGetString(name);
    return text == nullptr ? "" : reinterpret_cast<const char*>(text);
}

std::array<unsigned char, 16> device_uuid() {
    std::array<unsigned char, 16> uuid{};
    // glad's flags are those of the last context that was attached, which may be another driver's.
    bool has_extension = false;
    GLint extensions = 0;
    glGetIntegerv(GL_NUM_EXTENSIONS, &extensions);
    for (GLint i = 0; i < extensions; ++i)
        has_extension |= reinterpret_cast<const char*>(glGetStringi(GL_EXTENSIONS, i)) ==
                         std::string_view("GL_EXT_memory_object");
    if (has_extension && glGetUnsignedBytei_vEXT != nullptr && !is_software(text_of(GL_RENDERER)))
        glGetUnsignedBytei_vEXT(GL_DEVICE_UUID_EXT, 0, uuid.data());
    return uuid;
}

std::string driver_version() {
    const std::string version = text_of(GL_VERSION);
    // "4.6 (Core Profile) Mesa 25.0.7", "4.5.0 NVIDIA 580.178.04", "4.6.0 Core Profile
    // Context 23.1"
    std::vector<std::string> kept;
    for (const std::string_view word : words(version)) {
        if (word.data() != version.data() &&
            !is_one_of(word, "(Core (Compatibility Profile) Core Compatibility Profile Context"))
            kept.emplace_back(word);
    }
    return join(kept, " ");
}

std::vector<ContextSource> context_sources() {
    std::vector<ContextSource> sources;
    for (EGLDisplay display : displays())
        sources.push_back({[display] { return with_functions(try_egl_context(display)); }});
    sources.back().is_default = true;
    sources.insert(glXGetCurrentContext() != nullptr ? sources.begin() : sources.end(),
                   {[] { return with_functions(try_glx_context()); }, true});
    return sources;
}

std::unique_ptr<Context> make_egl_context(const ContextTest& is_wanted) {
    for (EGLDisplay display : displays()) {
        std::unique_ptr<Context> context = try_egl_context(display);
        if (!context) continue;
        const ContextInfo info = attach();
        if (!is_wanted || is_wanted(info)) return context;
    }
    if (is_wanted) return make_egl_context();
    unavailable(
        "no OpenGL 4.5 context: {}; install your GPU's driver, or libegl-mesa0 and "
        "libgl1-mesa-dri to draw on the CPU",
        std::ranges::any_of(displays(), starts) ? "no EGL driver here offers that version"
                                                : "EGL finds no driver");
}

bool is_software(std::string_view name) {
    // Also inside a name such as "zink Vulkan (llvmpipe)".
    return std::ranges::any_of(
        std::array{"llvmpipe", "softpipe", "swiftshader", "basic render driver"},
        [lower = lower_case(name)](const char* known) { return lower.find(known) != lower.npos; });
}

bool is_current(const ContextInfo& info) {
    return info.context == (info.api == "egl" ? eglGetCurrentContext() : glXGetCurrentContext());
}

ContextInfo attach(void* (*loader)(const char*)) {
    ContextInfo info;
    GLADloadfunc own = eglGetProcAddress;
    if (eglGetCurrentContext() != EGL_NO_CONTEXT) {
        info.api = "egl";
        info.display = eglGetCurrentDisplay();
        info.context = eglGetCurrentContext();
    } else if (glXGetCurrentContext() != nullptr) {
        info.api = "glx";
        info.display = glXGetCurrentDisplay();
        info.context = glXGetCurrentContext();
        own = [](const char* name) {
            return glXGetProcAddressARB(reinterpret_cast<const GLubyte*>(name));
        };
    } else {
        unavailable(
            "no OpenGL context is current on this thread; make one current, or set "
            "Settings::use_gl to false to work on host memory");
    }
    const std::unique_lock lock = lock_functions();
    const auto through_caller = [](void* function, const char* name) {
        return reinterpret_cast<GLADapiproc>(reinterpret_cast<decltype(loader)>(function)(name));
    };
    const int version = loader == nullptr
                            ? gladLoadGL(own)
                            : gladLoadGLUserPtr(through_caller, reinterpret_cast<void*>(loader));
    if (version == 0 && loader != nullptr) {
        // Other pipelines call through the same pointers.
        gladLoadGL(own);
        bad_usage("the GL loader does not find glGetString");
    }
    if (version < GLAD_MAKE_VERSION(4, 5)) {
        unavailable("baton needs OpenGL 4.5, and this context is {}.{}",
                    GLAD_VERSION_MAJOR(version), GLAD_VERSION_MINOR(version));
    }
    info.renderer = text_of(GL_RENDERER);
    info.version = text_of(GL_VERSION);
    info.software = is_software(info.renderer);
    glGetIntegerv(GL_MAX_TEXTURE_SIZE, &info.max_texture_side);
    info.uuid = device_uuid();
    return info;
}

}  // namespace baton::gl
