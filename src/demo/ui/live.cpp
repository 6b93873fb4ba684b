// The window's loop.
#include "demo/ui/live.hpp"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <malloc.h>

#include <algorithm>
#include <thread>

#include "core/format.hpp"
#include "demo/ui/gui.hpp"
#include "demo/ui/input.hpp"
#include "demo/ui/screenshots.hpp"
#include "demo/ui/widgets.hpp"
#include "device/gl/window.hpp"

namespace baton::ui {
namespace {

/// The one that has the window's middle, where the window system tells; else the primary.
GLFWmonitor* monitor_of(GLFWwindow* window) {
    std::array<int, 4> own{};
    glfwGetWindowPos(window, own.data(), &own[1]);
    glfwGetWindowSize(window, &own[2], &own[3]);
    int count = 0;
    GLFWmonitor** monitors = glfwGetMonitors(&count);
    for (GLFWmonitor* monitor : std::span(monitors, count)) {
        std::array<int, 4> area{};
        glfwGetMonitorWorkarea(monitor, area.data(), &area[1], &area[2], &area[3]);
        const auto holds = [&](int axis) {
            const int middle = own[axis] + own[2 + axis] / 2 - area[axis];
            return middle >= 0 && middle < area[2 + axis];
        };
        if (holds(0) && holds(1)) return monitor;
    }
    return glfwGetPrimaryMonitor();
}

class Live : Pinned {
public:
    Live(const Start& start, GLFWwindow* window)
        : start_(start),
          window_(window),
          watch_(start.trace),
          studio_(start),
          panel_(studio_, viewer_, watch_),
          input_(window, studio_, viewer_, panel_) {
        panel_.automatic_scale = studio_.status.cpu || gl::attach().software;
        panel_.render_scale = panel_.automatic_scale && studio_.show.scene->mesh ? 0.4F : 1;
        panel_.vsync = start.vsync;
        // A software renderer would pay for drawing it.
        panel_.timeline.visible = studio_.show.scene->mesh && !panel_.automatic_scale;
    }

    void run() {
        if (const Path& offered = panel_.recovery.offered(); !offered.empty())
            start_.log("an earlier window left unsaved edits; Ctrl+R restores " + offered.string());
        while (glfwWindowShouldClose(window_) == 0 && !panel_.quit && !start_.must_quit()) {
            if (wait_for_work()) frame();
            if (since_keeping_.elapsed() > 1000) keep_edits();
        }
        if (const Path kept = keep_edits(); !kept.empty())
            start_.log("the next start will offer the unsaved edits, which are in " +
                       kept.string());
        panel_.recorder.stop();
        for (glFinish(); screenshots_.busy() || panel_.recorder.busy();
             std::this_thread::sleep_for(std::chrono::milliseconds(5)))
            collect_screenshots();
        if (!start_.trace.empty()) start_.log(watch_.finish());
    }

private:
    /// Sleeps while nothing would change. Returns true if a frame should be drawn.
    bool wait_for_work() {
        glfwGetFramebufferSize(window_, &size_.width, &size_.height);
        const bool hidden = size_.empty() || glfwGetWindowAttrib(window_, GLFW_ICONIFIED) != 0;
        const std::string shown =
            studio_.error + studio_.notice + (studio_.notice_age.elapsed() < 4000 ? "" : "gone");
        const bool busy = !studio_.is_still() || panel_.race.left() > 0 || watch_.needs_frames() ||
                          wants_refining() || panel_.recorder.busy() ||
                          panel_.shot != Panel::Shot::none ||
                          std::exchange(shown_messages_, shown) != shown;
        if (busy) redraws_ = 3;
        if (hidden || redraws_ == 0) {
            const double patience = screenshots_.busy() || panel_.chooser.is_open() ? 0.02 : 0.25;
            const Stopwatch watch;
            glfwWaitEventsTimeout(patience);
            // ImGui takes a few frames to settle after an event.
            if (watch.elapsed() < 990 * patience) redraws_ = 4;
        } else {
            glfwPollEvents();
        }
        studio_.poll();
        studio_.attempt([&] { panel_.chooser.poll(); });
        collect_screenshots();
        glfwGetFramebufferSize(window_, &size_.width, &size_.height);
        if (hidden || size_.empty() || redraws_ == 0) return false;
        --redraws_;
        return true;
    }

    /// Also while the window is open, so that they outlast a crash. Gives their file, if any.
    Path keep_edits() {
        since_keeping_.lap();
        const Preset& look = studio_.show.preset;
        if (studio_.edits.is_saved(look)) {
            kept_.reset();
            panel_.recovery.drop();
            return {};
        }
        if (!kept_ || !same_look(look, kept_->look) || look.scene != kept_->look.scene) {
            kept_ = {look, {}};
            studio_.attempt([&] { kept_->file = panel_.recovery.keep(studio_.as_edited()); });
        }
        return kept_->file;
    }

    void collect_screenshots() {
        studio_.attempt([&] {
            const std::optional<Path> path = screenshots_.poll();
            if (path) studio_.tell("saved " + path->string());
            if (path && path->extension() == ".png") panel_.last_screenshot = *path;
            if (const auto recorded = panel_.recorder.poll()) studio_.tell(*recorded);
        });
    }

    /// Keeps the frame rate between about 17 and 30, in few steps, because a resize takes time.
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

    [[nodiscard]] Size frame_size(float scale) const {
        if (!studio_.show.scene->mesh) return studio_.show.preset.size.value_or(size_);
        const auto scaled = [&](int side) {
            return std::max(static_cast<int>(static_cast<float>(side) * scale), 1);
        };
        return {scaled(size_.width), scaled(size_.height)};
    }

    [[nodiscard]] Print full_size() const {
        return {frame_size(1), studio_.base.out_format, studio_.base.out_alpha};
    }

    /// A picture that has come to rest is made once more, at full size.
    [[nodiscard]] bool wants_refining() const {
        return studio_.paused && studio_.is_still() && studio_.error.empty() &&
               !watch_.needs_frames() && viewer_.view != Viewer::View::difference &&
               !studio_.is_print(full_size());
    }

    /// A screenshot is of a frame at full size, and as its file holds it.
    [[nodiscard]] std::optional<Print> shot_print() const {
        if (panel_.shot != Panel::Shot::picture && panel_.shot != Panel::Shot::linear) return {};
        const io::Target target = shot_target();
        const Format usual = studio_.base.out_format;
        return Print{frame_size(1), is_encoded(usual) ? target.format : usual, target.alpha};
    }

    void take_screenshot(bool failed) {
        using Shot = Panel::Shot;
        const Result& result = studio_.result;
        const std::optional<Print> print = shot_print();
        if (failed && print) panel_.shot = Shot::none;
        if (panel_.shot == Shot::none || (print && !studio_.is_print(*print))) return;
        io::Target target = print ? shot_target() : io::Target{};
        panel_.shot = Shot::none;
        studio_.attempt([&] {
            target.preset = spell_preset(studio_.snapshot(), "");
            if (!print) return screenshots_.take(0, Format::rgba8, size_, target, false);
            screenshots_.take(result.texture, result.format, result.size, target,
                              studio_.pipeline.settings().alpha != Alpha::none);
        });
    }

    /// The tour's figures would all be the display's.
    void follow_window_settings() {
        const bool vsync = panel_.vsync && !panel_.tour.is_on();
        if (std::exchange(vsync_, vsync) != vsync) glfwSwapInterval(vsync ? 1 : 0);
        if (panel_.full_screen == windowed_.has_value()) return;
        if (const auto place = std::exchange(windowed_, {})) {
            glfwSetWindowMonitor(window_, nullptr, (*place)[0], (*place)[1], (*place)[2],
                                 (*place)[3], GLFW_DONT_CARE);
        } else if (GLFWmonitor* monitor = monitor_of(window_)) {
            auto& [x, y, width, height] = windowed_.emplace();
            glfwGetWindowPos(window_, &x, &y);
            glfwGetWindowSize(window_, &width, &height);
            const GLFWvidmode& mode = *glfwGetVideoMode(monitor);
            glfwSetWindowMonitor(window_, monitor, 0, 0, mode.width, mode.height, mode.refreshRate);
        }
        vsync_.reset();
    }

    /// Returns true if a new frame was made.
    bool render() {
        studio_.apply(!ImGui::IsAnyItemActive() && !ImGui::IsAnyMouseDown());
        if (watch_.needs_frames()) studio_.ask_for_frame();
        const std::optional<Print> print = shot_print();
        if (print && (!studio_.is_print(*print) || !studio_.is_still()) &&
            *print != Print{frame_size(panel_.render_scale), studio_.base.out_format})
            studio_.order(*print);
        if (!print && wants_refining()) studio_.order(full_size());
        const Size size = frame_size(panel_.render_scale);
        bool drew = studio_.render(size);
        studio_.poll();
        // A reload may have replaced the textures of the frame that was just made.
        if (studio_.result.texture == 0) drew = studio_.render(size);
        const instrument::Unrecorded unrecorded;
        viewer_.compare(studio_);
        return drew;
    }

    void present() {
        const instrument::Span span = trace::presenting(trace::Lane::gl, "present");
        studio_.attempt([&] {
            if (panel_.inspecting) viewer_.measure(studio_.result);
            const bool beside = panel_.visible && !studio_.show.scene->mesh;
            viewer_.present(studio_.result, studio_.pipeline.settings(), size_,
                            beside ? static_cast<int>(1.05F * gui_.density() * Panel::width()) : 0);
            const auto [corner, shown] = viewer_.fitted();
            panel_.recorder.take(corner, shown);
        });
        Gui::draw();
    }

    void frame() {
        panel_.race.advance(studio_);
        const Stopwatch watch;
        if (!studio_.is_starting() && std::exchange(tour_is_due_, false)) panel_.toggle_tour();
        follow_window_settings();
        gui_.begin_frame();
        input_.apply(gui_.scale());
        panel_.draw();
        ImGui::Render();

        watch_.before_frame(panel_.wants_times);
        const int errors = studio_.errors;
        const bool drew = render();
        {
            std::optional<instrument::Unrecorded> repeated;
            if (!drew) repeated.emplace();
            present();
            take_screenshot(studio_.errors != errors);
            const instrument::Span span = trace::presenting(trace::Lane::host, "swap");
            glfwSwapBuffers(window_);
        }
        studio_.attempt([&] { watch_.after_frame(studio_, drew); });

        const std::string title =
            "baton - " + (studio_.is_starting() ? "starting" : studio_.status.mode.name()) +
            (panel_.recorder.is_recording() ? " - recording" : "");
        if (std::exchange(title_, title) != title) glfwSetWindowTitle(window_, title.c_str());
        studio_.start_compiling();
        if (!drew || studio_.is_starting() ||
            studio_.result.size != studio_.pipeline.result_size(studio_.drawn_size()))
            return;
        panel_.history.push_front({static_cast<float>(watch.elapsed()),
                                   title_of(studio_.status, studio_.pipeline.settings())});
        if (panel_.history.size() > 100) panel_.history.pop_back();
        // Stops of the tour, and a pinned timeline, are compared at one size.
        if (!studio_.status.building && panel_.race.left() == 0 && !studio_.paused &&
            panel_.timeline.pinned.title.empty())
            adapt_render_scale();
    }

    const Start& start_;
    GLFWwindow* window_;
    Watch watch_;
    Studio studio_;
    Viewer viewer_;
    Panel panel_;
    Input input_;
    Gui gui_{window_, start_.ui_scale};  ///< After `input_`, whose callbacks it calls from its own.
    Screenshots screenshots_;
    struct Kept {
        Preset look;
        Path file;
    };
    std::optional<Kept> kept_;
    Stopwatch since_keeping_;
    Size size_;
    bool tour_is_due_ = start_.tour;
    std::optional<bool> vsync_;
    std::optional<std::array<int, 4>>
        windowed_;  ///< Its place and size, while it fills the screen.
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
    Live(start, window.handle()).run();
}

}  // namespace baton::ui
