// A program that knows nothing of baton, for `baton run`. It finds GL as SDL does, through dlsym.
//
//   gl_program [core|es] [samples] [two] [once|time] [print] [fork] [no_swap]
//
// The left half is red at a distance of 2, and the right half blue at 5, with planes at 1 and 10.
// It ends with 7 at SIGTERM, and with 1 if a swap has changed its GL state, or 3 if its child
// crashes.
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

std::vector<GLint> state() {
    std::vector<GLint> all;
    for (const GLenum name :
         {GL_VIEWPORT, GL_SCISSOR_BOX, GL_SCISSOR_TEST, GL_COLOR_WRITEMASK, GL_BLEND,
          GL_TEXTURE_BINDING_2D, GL_CURRENT_PROGRAM, GL_FRAMEBUFFER_BINDING, GL_PACK_ALIGNMENT}) {
        all.resize(all.size() + 4);
        GL(glGetIntegerv)(name, &all[all.size() - 4]);
    }
    return all;
}

bool draw(SDL_Window* window) {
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
    GL(glEnable)(GL_ONE);
    const std::vector<GLint> before = state();
    SDL_GL_SwapWindow(window);
    return state() == before && GL(glGetError)() == GL_INVALID_ENUM &&
           GL(glGetError)() == GL_NO_ERROR;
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

}  // namespace

int main(int count, char** arguments) {
    const std::set<std::string> words(arguments + 1, arguments + count);
    SDL_Init(SDL_INIT_VIDEO);
    if (words.contains("core") || words.contains("es")) {
        SDL_GL_SetAttribute(SDL_GL_CONTEXT_MAJOR_VERSION, words.contains("es") ? 2 : 4);
        SDL_GL_SetAttribute(SDL_GL_CONTEXT_MINOR_VERSION, words.contains("es") ? 0 : 1);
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
            if (!draw(window)) return 1;
        }
        SDL_Delay(20);
    } while (!words.contains("once") && !SDL_QuitRequested());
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
    }
    SDL_GL_DeleteContext(context);
    SDL_Quit();
    return 7;
}
