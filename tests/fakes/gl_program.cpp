// A program that knows nothing of baton, for `baton run`. It finds GL as SDL does, through dlsym.
//
//   gl_program [core|es] [samples] [two] [once|time] [print] [fork] [no_swap] [counts] [renews]
//   [deselects] [abandons]
//
// The left half is red at a distance of 2, and the right half blue at 5, with planes at 1 and 10.
// It ends with 7 at SIGTERM, and with 1 if a swap has changed its GL state, or 3 if its child
// crashes. With `counts` a query is open during later swaps, and `renews` replaces the context.
// `deselects` chooses no draw buffer for a swap even on a surface that has only one.
// `abandons` destroys nothing, and pauses after the last exit handler.
// `print` ends with whether the context holds textures, which would be baton's.
#include <SDL.h>
#include <SDL_opengl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <set>
#include <string>
#include <vector>

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name.
#define GL(name) reinterpret_cast<decltype(&name)>(SDL_GL_GetProcAddress(#name))

namespace {

void fill(int x, int width, int height, std::array<float, 3> colour, float distance) {
    GL(glScissor)(x, 0, width, height);
    GL(glClearColor)(colour[0] / 255, colour[1] / 255, colour[2] / 255, 1);
    reinterpret_cast<PFNGLCLEARDEPTHFPROC>(SDL_GL_GetProcAddress("glClearDepthf"))(
        (1 - 1 / distance) / 0.9F);
    GL(glClear)(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
}

template <class Function, class... Arguments>
void call(const char* name, Arguments... arguments) {
    reinterpret_cast<Function>(SDL_GL_GetProcAddress(name))(arguments...);
}

bool is_core() {
    int profile = 0;
    SDL_GL_GetAttribute(SDL_GL_CONTEXT_PROFILE_MASK, &profile);
    return profile == SDL_GL_CONTEXT_PROFILE_CORE;
}

/// More state that would spoil a copy or a drawing, in a context that baton may work in.
void set_hostile(bool hostile, bool always_deselects = false) {
    for (const GLenum name : {GL_RASTERIZER_DISCARD, GL_FRAMEBUFFER_SRGB, GL_CULL_FACE})
        hostile ? GL(glEnable)(name) : GL(glDisable)(name);
    GL(glCullFace)(GL_FRONT_AND_BACK);
    static GLint usual = GL_NONE;
    GLint has_two = 0;
    GL(glGetIntegerv)(GL_DOUBLEBUFFER, &has_two);
    if (hostile && (has_two != 0 || always_deselects)) GL(glGetIntegerv)(GL_DRAW_BUFFER, &usual);
    if (usual != GL_NONE) GL(glDrawBuffer)(hostile ? GL_NONE : usual);
    if (usual != GL_NONE) GL(glReadBuffer)(hostile ? GL_NONE : usual);
}

std::vector<GLint> state() {
    std::vector<GLint> all;
    for (const GLenum name :
         {GL_VIEWPORT, GL_SCISSOR_BOX, GL_SCISSOR_TEST, GL_COLOR_WRITEMASK, GL_BLEND,
          GL_TEXTURE_BINDING_2D, GL_CURRENT_PROGRAM, GL_FRAMEBUFFER_BINDING, GL_PACK_ALIGNMENT}) {
        all.resize(all.size() + 4);
        GL(glGetIntegerv)(name, &all[all.size() - 4]);
    }
    for (const GLenum name :
         {GL_RASTERIZER_DISCARD, GL_FRAMEBUFFER_SRGB, GL_CULL_FACE, GL_DRAW_BUFFER, GL_READ_BUFFER,
          GL_READ_FRAMEBUFFER_BINDING, GL_VERTEX_ARRAY_BINDING, GL_ACTIVE_TEXTURE})
        if (is_core()) GL(glGetIntegerv)(name, &all.emplace_back());
    return all;
}

bool draw(SDL_Window* window, bool always_deselects = false) {
    int width = 0;
    int height = 0;
    SDL_GL_GetDrawableSize(window, &width, &height);
    GL(glEnable)(GL_SCISSOR_TEST);
    GL(glColorMask)(1, 1, 1, 1);
    fill(0, width / 2, height, {200, 40, 20}, 2);
    fill(width / 2, width - width / 2, height, {20, 60, 220}, 5);
    // State that would spoil any drawing in this context, and an error that has not been read.
    GL(glColorMask)(0, 0, 0, 0);
    GL(glViewport)(1, 2, 3, 4);
    GL(glEnable)(GL_BLEND);
    GL(glPixelStorei)(GL_PACK_ALIGNMENT, 8);
    if (is_core()) set_hostile(true, always_deselects);
    GL(glEnable)(GL_ONE);
    const std::vector<GLint> before = state();
    SDL_GL_SwapWindow(window);
    const bool is_kept =
        state() == before && GL(glGetError)() == GL_INVALID_ENUM && GL(glGetError)() == GL_NO_ERROR;
    if (is_core()) set_hostile(false);
    return is_kept;
}

/// True if a swap adds nothing to the program's count of samples.
bool draw_while_counting(SDL_Window* window) {
    GLuint query = 0;
    GLint samples = -1;
    call<PFNGLGENQUERIESPROC>("glGenQueries", 1, &query);
    call<PFNGLBEGINQUERYPROC>("glBeginQuery", GL_SAMPLES_PASSED, query);
    const bool is_kept = draw(window);
    call<PFNGLENDQUERYPROC>("glEndQuery", GL_SAMPLES_PASSED);
    call<PFNGLGETQUERYOBJECTIVPROC>("glGetQueryObjectiv", query, GL_QUERY_RESULT, &samples);
    return is_kept && samples == 0;
}

void print_frame_time(SDL_Window* window) {
    std::vector<double> times;
    for (int frame = 0; frame < 300; ++frame) {
        const Uint64 start = SDL_GetPerformanceCounter();
        draw(window);
        GL(glFinish)();
        times.push_back(1e3 * static_cast<double>(SDL_GetPerformanceCounter() - start) /
                        static_cast<double>(SDL_GetPerformanceFrequency()));
    }
    std::ranges::sort(times);
    std::printf("%.3f ms a frame on %s\n", times[times.size() / 2],
                reinterpret_cast<const char*>(GL(glGetString)(GL_RENDERER)));
}

/// `exit` flushes streams last of all. Any thread that is still running then has time to crash.
void pause_at_the_very_end() {
    const auto write = [](void*, const char*, std::size_t bytes) {
        sleep(2);
        return static_cast<ssize_t>(bytes);
    };
    std::fputc('.', fopencookie(nullptr, "w", {nullptr, write, nullptr, nullptr}));
}

}  // namespace

int main(int count, char** arguments) {
    const std::set<std::string> words(arguments + 1, arguments + count);
    SDL_Init(SDL_INIT_VIDEO);
    if (words.contains("core") || words.contains("es")) {
        SDL_GL_SetAttribute(SDL_GL_CONTEXT_MAJOR_VERSION, words.contains("es") ? 2 : 4);
        SDL_GL_SetAttribute(SDL_GL_CONTEXT_MINOR_VERSION, words.contains("es") ? 0 : 5);
        SDL_GL_SetAttribute(SDL_GL_CONTEXT_PROFILE_MASK, words.contains("es")
                                                             ? SDL_GL_CONTEXT_PROFILE_ES
                                                             : SDL_GL_CONTEXT_PROFILE_CORE);
    }
    for (const SDL_GLattr bits : {SDL_GL_RED_SIZE, SDL_GL_GREEN_SIZE, SDL_GL_BLUE_SIZE})
        SDL_GL_SetAttribute(bits, 8);
    if (words.contains("samples")) {
        SDL_GL_SetAttribute(SDL_GL_MULTISAMPLEBUFFERS, 1);
        SDL_GL_SetAttribute(SDL_GL_MULTISAMPLESAMPLES, 4);
        SDL_GL_SetAttribute(SDL_GL_STENCIL_SIZE, 8);
    }
    const bool timed = words.contains("time");
    std::vector<SDL_Window*> windows(words.contains("two") ? 2 : 1);
    for (int x = 400; SDL_Window * &window : windows) {
        window = SDL_CreateWindow("gl_program", timed ? 0 : x, 0, timed ? 1920 : 200,
                                  timed ? 1080 : 100, SDL_WINDOW_OPENGL | SDL_WINDOW_RESIZABLE);
        x += 400;
    }
    SDL_GLContext context = SDL_GL_CreateContext(windows[0]);
    if (context == nullptr) return std::fprintf(stderr, "%s\n", SDL_GetError()), 2;
    SDL_GL_SetSwapInterval(0);
    if (timed) return print_frame_time(windows[0]), 0;
    if (words.contains("no_swap")) return fill(0, 200, 100, {200, 40, 20}, 2), GL(glFinish)(), 7;
    do {
        for (SDL_Window* window : windows) {
            SDL_GL_MakeCurrent(window, context);
            if (!draw(window, words.contains("deselects"))) return 1;
        }
        SDL_Delay(20);
    } while (!words.contains("once") && !SDL_QuitRequested());
    if (words.contains("counts") && !draw_while_counting(windows[0])) return 1;
    for (int turn = 0; words.contains("renews") && turn < 3; ++turn) {
        SDL_GL_DeleteContext(context);
        context = SDL_GL_CreateContext(windows[0]);
        if (!draw(windows[0])) return 1;
    }
    if (words.contains("fork")) {
        SDL_Delay(500);
        if (fork() == 0) {
            // Mesa's exit handler never ends if one of its threads was at work in the parent.
            alarm(3);
            std::exit(0);
        }
        int status = 0;
        if (wait(&status) < 0 || (WIFSIGNALED(status) && WTERMSIG(status) != SIGALRM)) return 3;
    }
    // A surface that is not on a screen keeps its pixels in a swap.
    std::array<GLubyte, 8> halves{};
    if (words.contains("print")) {
        GL(glReadPixels)(99, 50, 2, 1, GL_RGBA, GL_UNSIGNED_BYTE, halves.data());
        for (const int channel : {0, 1, 2, 4, 5, 6}) std::printf("%d ", halves.at(channel));
        bool has_textures = false;
        for (GLuint name = 1; name < 20; ++name) has_textures |= GL(glIsTexture)(name) == GL_TRUE;
        std::printf("%s", has_textures ? "borrowed" : "untouched");
    }
    if (words.contains("abandons")) return pause_at_the_very_end(), 7;
    SDL_GL_DeleteContext(context);
    SDL_Quit();
    return 7;
}
