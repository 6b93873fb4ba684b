// Two viewports in one window, each with its own chain of effects, and a UI on top that the effects
// leave alone. Drag along the bar to change the left viewport's bloom.
//
//   viewports [FRAMES [BACKEND]]      with FRAMES, it checks its last frame and ends
#define GL_GLEXT_PROTOTYPES
#define GLFW_INCLUDE_GLCOREARB
#include <GLFW/glfw3.h>

#include <algorithm>
#include <array>
#include <baton/pipeline.hpp>
#include <cmath>
#include <cstdio>
#include <string>
#include <vector>

namespace {

constexpr int bar_height = 16;

/// Fills a rectangle of the bound framebuffer. It stands in for real draw calls.
void fill(baton::PresentArea area, float red, float green, float blue) {
    glEnable(GL_SCISSOR_TEST);
    glScissor(area.x, area.y, area.size.width, area.size.height);
    glClearColor(red, green, blue, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    glDisable(GL_SCISSOR_TEST);
}

/// A very bright square that swings across a dim background, in linear light.
void draw_scene(baton::Size size, double seconds) {
    const int side = size.height / 10;
    const int x = (size.width - side) / 2 + static_cast<int>(2 * side * std::sin(seconds));
    fill({0, 0, size}, 0.02F, 0.03F, 0.06F);
    fill({x, (size.height - side) / 2, {side, side}}, 60, 20, 4);
}

/// A slider along the bottom of the window, across both viewports.
void draw_ui(baton::Size window, double fraction) {
    fill({0, 0, {window.width, bar_height}}, 0.2F, 0.2F, 0.2F);
    fill({0, 0, {static_cast<int>(fraction * window.width), bar_height}}, 0, 1, 0);
}

/// Where the cursor is, as a fraction of the window's width.
double cursor_fraction(GLFWwindow* window) {
    double x = 0;
    int width = 0;
    glfwGetCursorPos(window, &x, nullptr);
    glfwGetWindowSize(window, &width, nullptr);
    return std::clamp(x / std::max(width, 1), 0.0, 1.0);
}

std::array<int, 3> pixel_at(int x, int y) {
    std::array<unsigned char, 4> bytes{};
    glReadPixels(x, y, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, bytes.data());
    return {bytes[0], bytes[1], bytes[2]};
}

/// True if the left viewport has colour, the right one is grey, and the UI is as it was drawn.
bool check_window(baton::Size size) {
    const auto left = pixel_at(size.width / 4, size.height / 3);
    const auto right = pixel_at(3 * size.width / 4, size.height / 3);
    const auto bar = pixel_at(0, 0);
    std::printf("left %d %d %d, right %d %d %d, UI %d %d %d\n", left[0], left[1], left[2], right[0],
                right[1], right[2], bar[0], bar[1], bar[2]);
    return left[0] != left[2] && right[0] > 0 && right[0] == right[2] &&
           bar == std::array{0, 255, 0};
}

bool run(GLFWwindow* window, int frames, const char* backend) {
    // One pipeline for each viewport. The toolchain gives them one device and one set of kernels.
    const baton::Toolchain toolchain;
    std::vector<baton::Pipeline> pipelines;
    for (const baton::Chain& chain :
         {baton::parse_chain({"bloom", "tonemap"}), baton::parse_chain({"tonemap", "grayscale"})})
        pipelines.emplace_back(baton::Settings{.effects = chain, .mode = {backend}}, toolchain);

    double bloom = 0.2;
    for (int frame = 1; glfwWindowShouldClose(window) == 0; ++frame) {
        glfwPollEvents();
        baton::Size size;
        glfwGetFramebufferSize(window, &size.width, &size.height);
        const int half = size.width / 2;
        if (half == 0 || size.empty()) continue;
        const std::array<baton::PresentArea, 2> areas{
            {{0, 0, {half, size.height}}, {half, 0, {size.width - half, size.height}}}};

        if (glfwGetMouseButton(window, GLFW_MOUSE_BUTTON_LEFT) == GLFW_PRESS)
            bloom = cursor_fraction(window);
        pipelines[0].set_value("bloom", "amount", bloom);

        for (std::size_t i = 0; i < areas.size(); ++i) {
            const baton::Canvas canvas = pipelines[i].begin(areas[i].size);
            glBindFramebuffer(GL_FRAMEBUFFER, canvas.framebuffer);
            glViewport(0, 0, canvas.size.width, canvas.size.height);
            draw_scene(canvas.size, frame / 60.0);
            pipelines[i].end();
            pipelines[i].present(0, areas[i]);
        }

        glBindFramebuffer(GL_FRAMEBUFFER, 0);
        glViewport(0, 0, size.width, size.height);
        draw_ui(size, bloom);

        if (frame == frames) return check_window(size);
        glfwSwapBuffers(window);
    }
    return true;
}

}  // namespace

int main(int count, char** arguments) {
    glfwInit();
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 4);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 5);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    GLFWwindow* window = glfwCreateWindow(800, 300, "two viewports", nullptr, nullptr);
    if (window == nullptr) {
        std::fprintf(stderr, "cannot open a window with OpenGL 4.5\n");
        glfwTerminate();
        return 1;
    }
    bool worked = false;
    try {
        glfwMakeContextCurrent(window);
        worked =
            run(window, count > 1 ? std::stoi(arguments[1]) : 0, count > 2 ? arguments[2] : "auto");
    } catch (const baton::Error& error) {
        std::fprintf(stderr, "%s\n", error.what());
    }
    // The pipelines have gone by now, as they must before their context does.
    glfwTerminate();
    return worked ? 0 : 1;
}
