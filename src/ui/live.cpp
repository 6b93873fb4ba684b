// The window's loop, and its keys and mouse.
#include "ui/live.hpp"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <backends/imgui_impl_glfw.h>
#include <backends/imgui_impl_opengl3.h>
#include <malloc.h>

#include <algorithm>
#include <numeric>
#include <thread>

#include "core/format.hpp"
#include "gl/window.hpp"
#include "ui/panel.hpp"
#include "ui/screenshots.hpp"
#include "ui/widgets.hpp"

namespace baton::ui {
namespace {

class Live {
public:
    Live(const Start& start, GLFWwindow* window)
        : start_(start), window_(window), studio_(start), panel_(studio_, viewer_) {
        panel_.automatic_scale = studio_.status.cpu || gl::attach().software;
        panel_.render_scale = panel_.automatic_scale && studio_.show.scene->mesh ? 0.4F : 1;
        viewer_.other_mode = {studio_.status.mode.backend, "copy", "finish"};
        glfwSetWindowUserPointer(window, this);
        // Set before ImGui's own, which pass events on to them.
        glfwSetKeyCallback(window, [](GLFWwindow* from, int key, int, int action, int modifiers) {
            if (action == GLFW_PRESS) of(from).keys_.emplace_back(key, modifiers);
        });
        glfwSetDropCallback(window, [](GLFWwindow* from, int count, const char** paths) {
            of(from).dropped_.assign(paths, paths + count);
        });
        ImGui::CreateContext();
        ImGui::GetIO().IniFilename = nullptr;
        ImGui_ImplGlfw_InitForOpenGL(window, true);
        ImGui_ImplOpenGL3_Init("#version 330 core");
    }
    Live(const Live&) = delete;
    Live& operator=(const Live&) = delete;
    ~Live() {
        ImGui_ImplOpenGL3_Shutdown();
        ImGui_ImplGlfw_Shutdown();
        ImGui::DestroyContext();
    }

    void run() {
        while (glfwWindowShouldClose(window_) == 0 && !panel_.quit) {
            if (wait_for_work()) frame();
        }
        for (glFinish(); screenshots_.busy();
             std::this_thread::sleep_for(std::chrono::milliseconds(5)))
            collect_screenshots();
    }

private:
    static Live& of(GLFWwindow* window) {
        return *static_cast<Live*>(glfwGetWindowUserPointer(window));
    }

    /// Sleeps while nothing would change. Returns true if a frame should be drawn.
    bool wait_for_work() {
        glfwGetFramebufferSize(window_, &size_.width, &size_.height);
        const bool hidden = size_.empty() || glfwGetWindowAttrib(window_, GLFW_ICONIFIED) != 0;
        const std::string shown =
            studio_.error + studio_.notice + (studio_.notice_age.elapsed() < 4000 ? "" : "gone");
        const bool busy = !studio_.is_still() || panel_.is_measuring() ||
                          panel_.shot != Panel::Shot::none ||
                          std::exchange(shown_messages_, shown) != shown;
        if (busy) redraws_ = 3;
        if (hidden || redraws_ == 0) {
            const double patience = screenshots_.busy() ? 0.02 : 0.25;
            const Stopwatch watch;
            glfwWaitEventsTimeout(patience);
            // ImGui takes a few frames to settle after an event.
            if (watch.elapsed() < 990 * patience) redraws_ = 4;
        } else {
            glfwPollEvents();
        }
        studio_.poll();
        collect_screenshots();
        glfwGetFramebufferSize(window_, &size_.width, &size_.height);
        return !hidden && !size_.empty() && redraws_ > 0 && redraws_-- > 0;
    }

    void collect_screenshots() {
        studio_.attempt([&] {
            const std::optional<Path> path = screenshots_.poll();
            if (path) studio_.tell("saved " + path->string());
            if (path && path->extension() == ".png") panel_.last_screenshot = *path;
        });
    }

    void follow_display_scale() {
        float scale = 1;
        glfwGetWindowContentScale(window_, &scale, nullptr);
        // A 4K screen often reports 96 dots an inch.
        scale = start_.ui_scale > 0
                    ? start_.ui_scale
                    : std::max(scale, std::floor(static_cast<float>(size_.height) / 500) / 2);
        if (std::exchange(ui_scale_, scale) == scale) return;
        set_theme(scale);
        ImGui_ImplOpenGL3_DestroyDeviceObjects();
    }

    void press(int key, int modifiers) {
        using Shot = Panel::Shot;
        const bool control = (modifiers & GLFW_MOD_CONTROL) != 0;
        const bool shift = (modifiers & GLFW_MOD_SHIFT) != 0;
        // By the letter on the key, whatever the keyboard's layout.
        const char* name = glfwGetKeyName(key, 0);
        const char letter = name != nullptr ? name[0] : '\0';
        if (key == GLFW_KEY_F12)
            panel_.shot = control ? Shot::linear : shift ? Shot::with_panel : Shot::picture;
        panel_.help ^= key == GLFW_KEY_F1;
        panel_.quit |= control && letter == 'q';
        if (ImGui::GetIO().WantTextInput) return;
        if (control && (letter == 'z' || letter == 'y')) studio_.undo(letter == 'y' || shift);
        if (control || (modifiers & GLFW_MOD_ALT) != 0) return;
        panel_.visible ^= key == GLFW_KEY_TAB;
        studio_.paused ^= key == GLFW_KEY_SPACE;
        if (letter == 'b') studio_.cycle(&Mode::backend);
        if (letter == 'r') studio_.cycle(&Mode::route);
        if (letter == 's') studio_.cycle(&Mode::sync);
        if (letter == 'w')
            viewer_.view =
                viewer_.view == Viewer::View::wipe ? Viewer::View::result : Viewer::View::wipe;
        if (key == GLFW_KEY_0) {
            viewer_.zoom = 1;
            viewer_.pan = {};
        }
    }

    /// Returns true while the wipe's handle is held.
    bool drag_wipe() {
        const ImGuiIO& io = ImGui::GetIO();
        if (viewer_.view != Viewer::View::wipe) return false;
        const float em = ImGui::GetFontSize();
        const float x = viewer_.wipe * io.DisplaySize.x;
        if (ImGui::IsMouseClicked(ImGuiMouseButton_Left))
            wiping_ = !io.WantCaptureMouse && std::abs(io.MousePos.x - x) < em;
        wiping_ &= ImGui::IsMouseDown(ImGuiMouseButton_Left);
        if (wiping_) viewer_.wipe = std::clamp(io.MousePos.x / io.DisplaySize.x, 0.0F, 1.0F);
        ImDrawList& list = *ImGui::GetBackgroundDrawList();
        list.AddLine({x, 0}, {x, io.DisplaySize.y}, IM_COL32_WHITE, em / 10);
        list.AddCircleFilled({x, io.DisplaySize.y / 2}, em * 0.6F, accent);
        list.AddText({x - 4 * em, em}, IM_COL32_WHITE, "before");
        list.AddText({x + em, em}, IM_COL32_WHITE, "after");
        return wiping_;
    }

    void follow_mouse() {
        const ImGuiIO& io = ImGui::GetIO();
        if (drag_wipe() || io.WantCaptureMouse || !ImGui::IsMousePosValid()) return;
        const float density = io.DisplayFramebufferScale.x;
        const float x = (io.MousePos.x + 0.5F) * density;
        const float y = (io.DisplaySize.y - io.MousePos.y - 0.5F) * density;
        viewer_.point_at(x, y, studio_.result.size);
        std::optional<Camera>& camera = studio_.show.preset.camera;
        const bool dragging = ImGui::IsMouseDragging(ImGuiMouseButton_Left);
        if (camera && dragging) {
            camera->yaw -= io.MouseDelta.x * 0.25 / ui_scale_;
            const double lowest = studio_.show.preset.scene == "demo" ? 0 : -89;
            camera->pitch =
                std::clamp(camera->pitch + io.MouseDelta.y * 0.25 / ui_scale_, lowest, 89.0);
        } else if (dragging || ImGui::IsMouseDragging(ImGuiMouseButton_Right) ||
                   ImGui::IsMouseDragging(ImGuiMouseButton_Middle)) {
            viewer_.pan = {viewer_.pan[0] + io.MouseDelta.x * density,
                           viewer_.pan[1] - io.MouseDelta.y * density};
        }
        if (camera && !io.KeyCtrl) camera->distance *= std::pow(0.9, io.MouseWheel);
        if (!camera || io.KeyCtrl) viewer_.zoom_at(x, y, std::pow(1.25F, io.MouseWheel));
    }

    /// Keeps the frame rate between about 17 and 30, in few steps, because a resize restarts state.
    void adapt_render_scale() {
        if (!panel_.automatic_scale || !studio_.show.scene->mesh || ++frames_at_scale_ < 10) return;
        const double frame = panel_.recent_frame_time();
        if (frame > 33 && frame < 60) return;
        const auto scale =
            static_cast<float>(std::round(20 * panel_.render_scale * std::sqrt(48 / frame)) / 20);
        panel_.render_scale = std::clamp(scale, 0.2F, 1.0F);
        frames_at_scale_ = 0;
    }

    /// A screenshot is of a frame at full size, and for an EXR in floats, so it may wait for one.
    Size frame_size() {
        const bool capturing =
            panel_.shot == Panel::Shot::picture || panel_.shot == Panel::Shot::linear;
        const Format usual = start_.settings.out_format;
        studio_.base.out_format =
            panel_.shot == Panel::Shot::linear && is_encoded(usual) ? Format::rgba16f : usual;
        if (!studio_.show.scene->mesh) return studio_.show.preset.size.value_or(size_);
        const auto scaled = [&](int side) {
            return std::max(
                static_cast<int>(static_cast<float>(side) * (capturing ? 1 : panel_.render_scale)),
                1);
        };
        return {scaled(size_.width), scaled(size_.height)};
    }

    void take_screenshot() {
        using Shot = Panel::Shot;
        const Result& result = studio_.result;
        if (panel_.shot == Shot::none ||
            (panel_.shot == Shot::linear && is_encoded(result.format) && studio_.status.building))
            return;
        const Shot shot = std::exchange(panel_.shot, Shot::none);
        studio_.attempt([&] {
            const std::string preset = spell_preset(studio_.snapshot(), "");
            if (shot == Shot::with_panel || result.texture == 0)
                return screenshots_.take(0, Format::rgba8, size_, ".png", preset);
            screenshots_.take(result.texture, result.format, result.size,
                              shot == Shot::linear ? ".exr" : ".png", preset);
        });
    }

    void frame() {
        panel_.measure_next();
        Stopwatch watch;
        follow_display_scale();
        ImGui_ImplOpenGL3_NewFrame();
        ImGui_ImplGlfw_NewFrame();
        ImGui::NewFrame();
        for (const auto& [key, modifiers] : std::exchange(keys_, {})) press(key, modifiers);
        for (const std::string& path : std::exchange(dropped_, {})) studio_.open(path);
        follow_mouse();
        panel_.draw();
        ImGui::Render();

        const Size size = frame_size();
        studio_.apply(!ImGui::IsAnyItemActive());
        FrameCost cost;
        studio_.render(size, cost);
        studio_.poll();
        // A reload may have replaced the textures of the frame that was just made.
        if (studio_.result.texture == 0) studio_.render(size, cost);
        viewer_.compare(studio_);
        if (panel_.inspecting) viewer_.measure(studio_.result);
        const bool beside = panel_.visible && !studio_.show.scene->mesh;
        viewer_.present(studio_.result, size_,
                        beside ? static_cast<int>(1.05F * Panel::width()) : 0);
        ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
        take_screenshot();
        glfwSwapBuffers(window_);

        const std::string title = "baton - " + studio_.status.mode.name();
        if (std::exchange(title_, title) != title) glfwSetWindowTitle(window_, title.c_str());
        if (cost.ms[FrameCost::draw] == 0) return;
        cost.ms[FrameCost::present] = static_cast<float>(watch.elapsed()) -
                                      std::accumulate(cost.ms.begin(), cost.ms.end(), 0.0F);
        panel_.history.push_front(cost);
        if (panel_.history.size() > 100) panel_.history.pop_back();
        if (!studio_.status.building && !panel_.is_measuring() && !studio_.paused)
            adapt_render_scale();
    }

    const Start& start_;
    GLFWwindow* window_;
    Studio studio_;
    Viewer viewer_;
    Panel panel_;
    Screenshots screenshots_;
    Size size_;
    float ui_scale_ = 0;
    int redraws_ = 3;
    int frames_at_scale_ = 0;
    bool wiping_ = false;
    std::string title_;
    std::string shown_messages_;
    std::vector<std::pair<int, int>> keys_;
    std::vector<std::string> dropped_;
};

}  // namespace

void run(const Start& start) {
    // glibc otherwise raises this as it goes, and frames of ever-changing sizes then fragment the
    // heap.
    mallopt(M_MMAP_THRESHOLD, 1 << 17);
    const gl::Window window(
        {.size = start.preset.size.value_or(Size{1280, 720}), .egl = start.egl});
    glfwSwapInterval(start.vsync ? 1 : 0);
    Live(start, window.handle()).run();
}

}  // namespace baton::ui
