// The window's loop.
#include "demo/ui/live.hpp"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <malloc.h>

#include <algorithm>
#include <thread>

#include "demo/ui/display.hpp"
#include "demo/ui/full_frames.hpp"
#include "demo/ui/gui.hpp"
#include "demo/ui/input.hpp"
#include "demo/ui/panel.hpp"
#include "demo/ui/widgets.hpp"
#include "device/gl/window.hpp"

namespace baton::ui {
namespace {

class Live : Pinned {
public:
    Live(const Start& start, GLFWwindow* window) : start_(start), window_(window), app_(start) {
        app_.pace.automatic_scale = studio_.live.status.cpu || gl::attach().software;
        app_.pace.render_scale = app_.pace.automatic_scale && studio_.loaded.scene->mesh ? 0.5F : 1;
        app_.switches.vsync = start.vsync;
        // A software renderer would pay for drawing it.
        app_.timeline.visible = studio_.loaded.scene->mesh && !app_.pace.automatic_scale;
    }

    void run() {
        if (const Path& offered = app_.recovery.offered(); !offered.empty())
            start_.log("an earlier window left unsaved edits; Ctrl+R restores " + offered.string());
        try {
            while (glfwWindowShouldClose(window_) == 0 && !app_.switches.quit &&
                   !start_.must_quit()) {
                if (wait_for_work()) frame();
                if (since_keeping_.elapsed() > 1000 && !app_.tour.shows_a_look()) keep_edits();
            }
        } catch (...) {
            // A kernel's fault, for one, can come out of any call.
            leave_edits();
            throw;
        }
        leave_edits();
        app_.recorder.stop();
        for (glFinish(); full_frames_.is_saving() || app_.recorder.busy();
             std::this_thread::sleep_for(std::chrono::milliseconds(5)))
            full_frames_.collect_screenshots();
        if (!start_.trace.empty()) start_.log(app_.profiler.finish());
    }

private:
    /// Sleeps while nothing would change. Returns true if a frame should be drawn.
    bool wait_for_work() {
        glfwGetFramebufferSize(window_, &size_.width, &size_.height);
        const bool hidden = size_.empty() || glfwGetWindowAttrib(window_, GLFW_ICONIFIED) != 0;
        const std::string shown = studio_.messages.error + studio_.messages.notice +
                                  (studio_.messages.notice_age.elapsed() < 4000 ? "" : "gone");
        const bool busy = !studio_.frames.is_still() || app_.timings.left() > 0 ||
                          app_.profiler.needs_frames() || full_frames_.wants_refining() ||
                          app_.recorder.busy() || app_.switches.shot != Shot::none ||
                          std::exchange(shown_messages_, shown) != shown;
        if (busy) redraws_ = 3;
        if (hidden || redraws_ == 0) {
            const double patience =
                full_frames_.is_saving() || app_.chooser.is_open() ? 0.02 : 0.25;
            const Stopwatch watch;
            glfwWaitEventsTimeout(patience);
            // ImGui takes a few frames to settle after an event.
            if (watch.elapsed() < 990 * patience) redraws_ = 4;
        } else {
            glfwPollEvents();
        }
        studio_.live.poll();
        studio_.messages.attempt([&] { app_.chooser.poll(); });
        full_frames_.collect_screenshots();
        glfwGetFramebufferSize(window_, &size_.width, &size_.height);
        if (hidden || size_.empty() || redraws_ == 0) return false;
        --redraws_;
        return true;
    }

    void leave_edits() {
        app_.tour.end(studio_);
        if (const Path kept = keep_edits(); !kept.empty())
            start_.log("the next start will offer the unsaved edits, which are in " +
                       kept.string());
    }

    /// Also while the window is open, so that they outlast a crash. Gives their file, if any.
    Path keep_edits() {
        since_keeping_.lap();
        const Preset& look = studio_.loaded.preset;
        if (studio_.edits.is_saved(look)) {
            kept_.reset();
            app_.recovery.drop();
            return {};
        }
        if (!kept_ || !same_look(look, kept_->look) || look.scene != kept_->look.scene) {
            kept_ = {look, {}};
            studio_.messages.attempt([&] { kept_->file = app_.recovery.keep(as_edited(studio_)); });
        }
        return kept_->file;
    }

    /// Returns true if a new frame was made.
    bool render() {
        // An edit becomes one step of undo once no drag is going on.
        if (!ImGui::IsAnyItemActive() && !ImGui::IsAnyMouseDown())
            studio_.edits.settle(studio_.loaded.preset);
        studio_.live.upscaled_to = app_.pace.upscales ? std::optional(size_) : std::nullopt;
        studio_.live.apply();
        if (app_.profiler.needs_frames()) studio_.frames.ask_for_frame();
        full_frames_.order();
        auto [size, format, detail] = full_frames_.live_form();
        // The window may have grown while a build is under way.
        if (const Size most = studio_.live.pipeline.settings().max_size; !most.empty())
            size = {std::min(size.width, most.width), std::min(size.height, most.height)};
        bool drew = studio_.frames.render(size, detail);
        studio_.live.poll();
        // A reload may have replaced the textures of the frame that was just made.
        if (studio_.frames.result().texture == 0) drew = studio_.frames.render(size, detail);
        const instrument::Unrecorded unrecorded;
        app_.viewer.compare(studio_);
        return drew;
    }

    void present() {
        const instrument::Span span = trace::presenting(trace::Lane::gl, "present");
        studio_.messages.attempt([&] {
            if (app_.tabs.inspecting) app_.viewer.measure(studio_.frames.result());
            const bool beside = app_.switches.visible && !studio_.loaded.scene->mesh;
            app_.viewer.present(
                studio_.frames.result(), studio_.live.pipeline.settings(), size_,
                beside ? static_cast<int>(1.05F * gui_.density() * panel_width()) : 0);
            const auto [corner, shown] = app_.viewer.fitted();
            app_.recorder.take(corner, shown);
        });
        Gui::draw();
    }

    void frame() {
        app_.timings.advance(studio_);
        const Stopwatch watch;
        if (!studio_.live.is_starting() && std::exchange(tour_is_due_, false)) toggle_tour(app_);
        // Under vsync, the tour's figures would all be the display's.
        display_.set(app_.switches.vsync && !app_.tour.is_on(), app_.switches.full_screen);
        gui_.begin_frame();
        input_.apply(gui_.scale());
        draw_panel(app_);
        ImGui::Render();

        // A compiler would take cores from the frames that are being timed.
        const bool is_compiling = app_.tour.advance(studio_, app_.profiler.recordings());
        app_.profiler.before_frame(app_.tabs.wants_times && !is_compiling);
        const int errors = studio_.messages.errors;
        const bool drew = render();
        {
            std::optional<instrument::Unrecorded> repeated;
            if (!drew) repeated.emplace();
            present();
            full_frames_.take_screenshot(studio_.messages.errors != errors);
            const instrument::Span span = trace::presenting(trace::Lane::host, "swap");
            glfwSwapBuffers(window_);
        }
        studio_.messages.attempt([&] { app_.profiler.after_frame(studio_, drew); });

        const std::string title =
            "baton - " +
            (studio_.live.is_starting() ? "starting" : studio_.live.status.mode.name()) +
            (app_.recorder.is_recording() ? " - recording" : "");
        if (std::exchange(title_, title) != title) glfwSetWindowTitle(window_, title.c_str());
        studio_.live.start_compiling();
        if (!drew || studio_.live.is_starting() ||
            studio_.frames.result().size !=
                studio_.live.pipeline.result_size(studio_.frames.drawn_size()))
            return;
        app_.pace.add({static_cast<float>(watch.elapsed()),
                       title_of(studio_.live.status, studio_.live.pipeline.settings())});
        // Stops of the tour, and a pinned timeline, are compared at one size.
        if (!studio_.live.status.building && app_.timings.left() == 0 && !studio_.playback.paused &&
            !app_.tour.is_on() && app_.timeline.pinned.title.empty() && studio_.loaded.scene->mesh)
            app_.pace.adapt();
    }

    const Start& start_;
    GLFWwindow* window_;
    App app_;
    Studio& studio_ = app_.studio;
    Input input_{window_, app_};
    Gui gui_{window_, start_.ui_scale};  ///< After `input_`, whose callbacks it calls from its own.
    Display display_{window_};
    FullFrames full_frames_{app_, size_};
    struct Kept {
        Preset look;
        Path file;
    };
    std::optional<Kept> kept_;
    Stopwatch since_keeping_;
    Size size_;
    bool tour_is_due_ = start_.tour;
    int redraws_ = 3;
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
