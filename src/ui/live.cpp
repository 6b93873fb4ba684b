// The window's loop.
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
#include "ui/input.hpp"
#include "ui/screenshots.hpp"
#include "ui/widgets.hpp"

namespace baton::ui {
namespace {

class Live {
public:
    Live(const Start& start, GLFWwindow* window)
        : start_(start),
          window_(window),
          studio_(start),
          panel_(studio_, viewer_),
          input_(window, studio_, viewer_, panel_) {
        panel_.automatic_scale = studio_.status.cpu || gl::attach().software;
        panel_.render_scale = panel_.automatic_scale && studio_.show.scene->mesh ? 0.4F : 1;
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
        if (hidden || size_.empty() || redraws_ == 0) return false;
        --redraws_;
        return true;
    }

    void collect_screenshots() {
        studio_.attempt([&] {
            const std::optional<Path> path = screenshots_.poll();
            if (path) studio_.tell("saved " + path->string());
            if (path && path->extension() == ".png") panel_.last_screenshot = *path;
        });
    }

    /// ImGui works in the window's units. On X11 those are pixels; on Wayland the compositor's
    /// scale is already in the framebuffer's size, and must not be applied again.
    void follow_display_scale() {
        Size units;
        glfwGetWindowSize(window_, &units.width, &units.height);
        const float density = units.empty() ? 1
                                            : std::round(20.0F * static_cast<float>(size_.height) /
                                                         static_cast<float>(units.height)) /
                                                  20;
        float scale = 1;
        glfwGetWindowContentScale(window_, &scale, nullptr);
        // A 4K screen often reports 96 dots an inch.
        scale =
            start_.ui_scale > 0
                ? start_.ui_scale
                : std::max(scale / density, std::floor(static_cast<float>(units.height) / 500) / 2);
        if (scale == ui_scale_ && density == density_) return;
        set_theme(ui_scale_ = scale, density_ = density);
        ImGui_ImplOpenGL3_DestroyDeviceObjects();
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

    [[nodiscard]] io::Target shot_target() const {
        const scene::Show& show = studio_.show;
        return io::target_for(panel_.shot == Panel::Shot::linear ? "shot.exr" : "shot.png", {},
                              show.scene->origin, show.preset.format.value());
    }

    /// A screenshot is of a frame at full size, and as its file holds it, so it may wait for one.
    Size frame_size() {
        const bool capturing =
            panel_.shot == Panel::Shot::picture || panel_.shot == Panel::Shot::linear;
        const io::Target target = capturing ? shot_target() : io::Target{};
        const Format usual = start_.settings.out_format;
        studio_.base.out_format = is_encoded(usual) ? target.format : usual;
        studio_.base.out_alpha = target.alpha;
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
        const Settings& running = studio_.pipeline.settings();
        const bool ready =
            result.format == studio_.base.out_format && running.out_alpha == studio_.base.out_alpha;
        if (panel_.shot == Shot::none || (!ready && studio_.status.building)) return;
        const bool of_window = panel_.shot == Shot::with_panel || result.texture == 0;
        io::Target target = of_window ? io::Target{} : shot_target();
        panel_.shot = Shot::none;
        studio_.attempt([&] {
            target.preset = spell_preset(studio_.snapshot(), "");
            if (of_window) return screenshots_.take(0, Format::rgba8, size_, target, false);
            screenshots_.take(result.texture, result.format, result.size, target,
                              running.alpha != Alpha::none);
        });
    }

    void frame() {
        panel_.measure_next();
        Stopwatch watch;
        follow_display_scale();
        ImGui_ImplOpenGL3_NewFrame();
        ImGui_ImplGlfw_NewFrame();
        ImGui::NewFrame();
        input_.apply(ui_scale_);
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
        studio_.attempt([&] {
            if (panel_.inspecting) viewer_.measure(studio_.result);
            const bool beside = panel_.visible && !studio_.show.scene->mesh;
            viewer_.present(studio_.result, studio_.pipeline.settings(), size_,
                            beside ? static_cast<int>(1.05F * density_ * Panel::width()) : 0);
        });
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
    Input input_;
    Screenshots screenshots_;
    Size size_;
    float ui_scale_ = 0;
    float density_ = 1;  ///< Pixels for each of the window's units.
    int redraws_ = 3;
    int frames_at_scale_ = 0;
    std::string title_;
    std::string shown_messages_;
};

}  // namespace

void run(const Start& start) {
    // glibc otherwise raises this as it goes, and frames of ever-changing sizes then fragment the
    // heap.
    mallopt(M_MMAP_THRESHOLD, 1 << 17);
    const gl::Window window(
        {.size = start.preset.size.value_or(scene::default_size), .api = start.context});
    glfwSwapInterval(start.vsync ? 1 : 0);
    Live(start, window.handle()).run();
}

}  // namespace baton::ui
