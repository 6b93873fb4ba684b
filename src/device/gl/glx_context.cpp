#include "device/gl/glx_context.hpp"

#include <GL/glx.h>

#include <array>
#include <mutex>

#include "core/shared_library.hpp"

namespace baton::gl {
namespace {

/// A connection of its own, which is never closed, so that no caller's can end under it.
struct Server {
    SharedLibrary library{{"libX11.so.6"}};
    BATON_IMPORT(XOpenDisplay);
    BATON_IMPORT(XSetErrorHandler);
    BATON_IMPORT(XSync);
    BATON_IMPORT(XFree);
    BATON_IMPORT(XDefaultScreen);
    Display* display = XOpenDisplay(nullptr);
    XErrorHandler usual_handler = nullptr;
};

Server& server() {
    static Server one;
    return one;
}

class GlxContext : public Context {
public:
    explicit GlxContext(GLXContext context) : context_(context) {}
    // NOLINTNEXTLINE(bugprone-exception-escape): only the first call of `server` can throw.
    ~GlxContext() override {
        glXMakeContextCurrent(server().display, None, None, nullptr);
        glXDestroyContext(server().display, context_);
    }

private:
    GLXContext context_;
};

std::unique_ptr<Context> create(Server& x) {
    const auto create_context = reinterpret_cast<PFNGLXCREATECONTEXTATTRIBSARBPROC>(
        glXGetProcAddressARB(reinterpret_cast<const GLubyte*>("glXCreateContextAttribsARB")));
    constexpr std::array<int, 3> any{GLX_RENDER_TYPE, GLX_RGBA_BIT, None};
    constexpr std::array<int, 5> version{GLX_CONTEXT_MAJOR_VERSION_ARB, 4,
                                         GLX_CONTEXT_MINOR_VERSION_ARB, 5, None};
    int count = 0;
    const std::unique_ptr<GLXFBConfig, decltype(x.XFree)> configs(
        glXChooseFBConfig(x.display, x.XDefaultScreen(x.display), any.data(), &count), x.XFree);
    if (count == 0) return nullptr;
    GLXContext handle = create_context(x.display, *configs, nullptr, True, version.data());
    if (handle == nullptr) return nullptr;
    auto context = std::make_unique<GlxContext>(handle);
    if (glXMakeContextCurrent(x.display, None, None, handle) == False) return nullptr;
    return context;
}

}  // namespace

std::unique_ptr<Context> try_glx_context() {
    static std::mutex mutex;
    const std::lock_guard lock(mutex);
    Server& x = server();
    if (x.display == nullptr) return nullptr;
    // Xlib's own handler ends the process, and a version that is not offered is an error.
    x.usual_handler = x.XSetErrorHandler([](Display* display, XErrorEvent* event) {
        return display == server().display ? 0 : server().usual_handler(display, event);
    });
    std::unique_ptr<Context> context = create(x);
    x.XSync(x.display, False);
    x.XSetErrorHandler(x.usual_handler);
    // libGLX unloads this at exit. While a second thread has a context, one of the driver's own
    // threads still runs in it.
    dlopen("libGLX_nvidia.so.0", RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
    return context;
}

}  // namespace baton::gl
