#include "demo/ui/tour.hpp"

#include <fmt/format.h>
#include <algorithm>

namespace baton::ui {

std::vector<Stop> stops_for(const std::vector<ModeInfo>& modes, const std::string& backend) {
    using trace::Figures;
    std::vector<Stop> stops;
    const auto find = [&](const std::function<bool(const ModeInfo&)>& fits) {
        std::optional<Mode> found;
        for (const ModeInfo& each : modes) {
            const bool better =
                !found || (found->backend != backend && each.mode.backend == backend);
            if (each.obstacle.empty() && fits(each) && better) found = each.mode;
        }
        return found;
    };
    const auto named = [&](std::string_view route, std::string_view sync) {
        return find([=](const ModeInfo& each) {
            return each.mode.route == route && each.mode.sync == sync;
        });
    };
    const auto add = [&](const std::optional<Mode>& mode, const char* title,
                         double Figures::* figure, const char* caption, int in_flight = 1,
                         const Schedule& schedule = {}) {
        if (mode) stops.push_back({title, caption, *mode, figure, in_flight, schedule});
    };
    add(named("copy", "finish"), "A copy through the host", &Figures::bytes_copied,
        "OpenGL draws each frame, and another API runs the effects on it. Here each frame is "
        "copied from GL to the host's memory to that API, and back. Each side finishes its whole "
        "queue first. In the timeline, grey is the host's work, pale yellow a copy, dark a wait "
        "and red idle time.");
    const std::optional<Mode> shared = named("texture", "finish");
    add(shared, "Zero-copy", &Figures::bytes_copied,
        "Now both APIs use the same texture, and the copies are gone. They must still take turns: "
        "the host waits for GL to finish, "
        "starts the kernels, and waits for those.");
    if (!shared)
        add(named("map", "finish"), "Fewer copies", &Figures::bytes_copied,
            "This machine's APIs cannot share a texture. But the kernels can work in the memory "
            "that GL copies to, which saves one copy each way. In a small frame, the time saved "
            "can be lost in the noise.");
    const std::string route = shared ? "texture" : "map";
    add(named(route, "fence"), "Waiting on a fence", &Figures::host_waits,
        "A fence marks one point in a queue. The wait is only for that point, and not for the "
        "whole queue to drain. With one frame "
        "at a time there is little else in the queue, so expect little change yet.");
    add(named(route, "implicit"), "The driver does the waiting", &Figures::host_waits,
        "The driver orders the two sides when the texture changes hands. baton asks for no wait, "
        "but the driver may still block the "
        "host: see how long acquire takes.");
    const std::optional<Mode> external = named("external", "semaphore");
    add(external, "Semaphores on the GPU", &Figures::host_waits,
        "The GPU itself waits, and the host only queues work. What is left is the red gap: the GPU "
        "switches from one API's context "
        "to the other's and back, and does nothing meanwhile.");
    add(external ? external : named(route, "fence"), "Three frames in flight", &Figures::latency,
        "GL works on other frames while the kernels have this one. The timeline numbers "
        "the frames, so you can see them overlap. "
        "Where that fills idle time the rate goes up, but each frame arrives later. Without a GPU, "
        "both sides share the same cores, and each slows the other.",
        3);
    const std::optional<Mode> best = find([](const ModeInfo& each) { return each.hands_over; });
    const std::optional<Mode> alone = find([](const ModeInfo& each) { return !each.hands_over; });
    const std::optional<Mode> home = best ? best : alone;
    const auto add_baseline = [&](const char* title, const char* caption,
                                  const Schedule& schedule) {
        add(home, title, &Figures::kernels, caption, 1, schedule);
        if (home) stops.back().starts_afresh = true;
    };
    add_baseline("Direct reads",
                 "Back to one frame at a time, and on to the kernels. A filter such as a blur "
                 "reads the pixels around each pixel. Here it reads them straight from memory, so "
                 "each is fetched many times.",
                 {.tiles = false});
    add(home, "Tiles", &Figures::kernels,
        "Here tiles are forced on: each work-group loads its part of the picture once, into shared "
        "memory, and the filters read that. A CPU's cache does much of this already, so forcing "
        "tiles on is slower there.",
        1, {.tiles = true});
    add_baseline("A kernel for each pass",
                 "Here every pass of every effect is a kernel of its own, which reads a whole "
                 "picture from memory and writes another.",
                 {.fuse = false});
    add(home, "Fused kernels", &Figures::kernels,
        "By default baton fuses neighbouring passes into one kernel, and pixels go from one effect "
        "to the next in registers. That saves time wherever memory is slower than the arithmetic.");
    add(alone, "No hand-over", &Figures::frame,
        "The same effect files, compiled to GLSL, run in GL's own queue, with no copy or wait "
        "between APIs. On a GPU this is usually the fastest mode. Without a GPU it is the slowest, "
        "because software GL runs compute shaders badly.");
    const std::vector<std::string> effects = effect_names();
    if (best && std::ranges::count(effects, "glare") > 0)
        stops.push_back({.title = "What the hand-over is for",
                         .caption = "This glare is the diffraction pattern of the lens's aperture, "
                                    "laid over every pixel by a Fourier "
                                    "transform. The transform comes from a library, VkFFT, which "
                                    "runs on CUDA and OpenCL and not on "
                                    "OpenGL. Your own kernels, libraries and networks can be steps "
                                    "in the same way, and share this one hand-over.",
                         .mode = *best,
                         .figure = &Figures::kernels,
                         .look = "glare",
                         .starts_afresh = true});
    return stops;
}

void Tour::restore_chain(Studio& studio) {
    if (own_chain_) studio.loaded.preset.effects = std::exchange(own_chain_, {});
}

void Tour::enter(Studio& studio) {
    const Stop& stop = stops[position];
    restore_chain(studio);
    if (!stop.look.empty())
        own_chain_ = std::exchange(studio.loaded.preset.effects, load_preset(stop.look).effects);
    is_next_compiled_ = false;
    studio.live.choose(stop.mode);
    studio.live.base.in_flight = stop.in_flight;
    studio.live.base.schedule = stop.schedule;
    studio.playback.paused = false;
    studio.messages.log(fmt::format("tour {}/{}: {}", position + 1, stops.size(), stop.title));
}

bool Tour::advance(Studio& studio, std::size_t recordings) {
    if (!is_on()) return false;
    if (has_entered()) return compile_ahead(studio, recordings);
    if (--frames_until_entry_ == 0) enter(studio);
    return false;
}

bool Tour::compile_ahead(const Studio& studio, std::size_t recordings) {
    if (position + 1 >= std::ssize(stops) || is_next_compiled_ || recordings < 3 ||
        !stops[position].runs_with(studio.live.pipeline.settings()))
        return false;
    const Stop& next = stops[position + 1];
    Settings settings = OffscreenRenderer::settings_like(studio.live.pipeline, next.mode);
    settings.deformers = studio.live.pipeline.settings().deformers;
    settings.generator = studio.live.pipeline.settings().generator;
    settings.in_flight = next.in_flight;
    settings.schedule = next.schedule;
    try {
        if (!next.look.empty()) settings.effects = load_preset(next.look).effects.value();
        is_next_compiled_ = ahead_.prepare(studio.live.pipeline, settings);
    } catch (const Error&) {
        // The stop itself will show the error.
        is_next_compiled_ = true;
    }
    if (is_next_compiled_) ahead_.pipeline.reset();
    return !is_next_compiled_;
}

void Tour::start(Studio& studio) {
    before_ = studio.live.base;
    stops = stops_for(studio.live.pipeline.modes(), studio.live.status.mode.backend);
    position = 0;
    frames_until_entry_ = 1;
}

void Tour::move(Studio& studio, int by) {
    if (!is_on() || position + by < 0) return;
    position += by;
    // A native library compiles in a stop's first frame, which blocks. So the caption comes first,
    // and its box needs two frames to find its size.
    frames_until_entry_ = 3;
    if (position == std::ssize(stops)) end(studio);
}

void Tour::end(Studio& studio) {
    if (std::exchange(stops, {}).empty()) return;
    restore_chain(studio);
    ahead_.pipeline.reset();
    studio.live.base.mode = before_.mode;
    studio.live.base.device = before_.device;
    studio.live.base.in_flight = before_.in_flight;
    studio.live.base.schedule = before_.schedule;
    studio.messages.tell("the tour is over");
}

}  // namespace baton::ui
