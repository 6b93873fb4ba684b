#include "demo/ui/studio.hpp"

#include <fmt/ranges.h>
#include <malloc.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"
#include "device/gl/context.hpp"
#include "device/gl/objects.hpp"

namespace baton::ui {
namespace {

scene::Show first_show(const Start& start) {
    scene::Show show = scene::make_show(start.preset);
    for (const Path& file : start.additions) scene::add_file(show.preset, file);
    return show;
}

Settings live_settings(Settings settings) {
    settings.background_build = true;
    settings.out_alpha = Alpha::straight;
    return settings;
}

/// Without a GPU the first kernels take seconds, and one small shader does not.
bool starts_plain(const scene::Show& show) {
    return show.scene->mesh && gl::attach().software;
}

Settings first_settings(const scene::Show& show, const Settings& base) {
    Settings settings = show.settings(base);
    if (!starts_plain(show)) return settings;
    settings.mode = {"gl"};
    settings.device.clear();
    settings.effects = scene::default_chain("starting");
    settings.deformers = {};
    settings.generator = {};
    settings.layers = {};
    return settings;
}

}  // namespace

bool same_steps(const Chain& a, const Chain& b) {
    return std::ranges::equal(a, b, [](const Step& x, const Step& y) {
        return x.effect == y.effect && x.enabled == y.enabled;
    });
}

Studio::Studio(const Start& start)
    : show(first_show(start)),
      base(live_settings(start.settings)),
      pipeline(first_settings(show, base)),
      time{.seconds = show.preset.time, .index = show.preset.frame},
      log_(start.log),
      sent_(show.settings(base)),
      starting_(starts_plain(show)),
      playhead_(time.seconds) {
    show.move_camera(time.seconds);
    show.scene->sky_only = starting_;
    for (const Path& folder : start.folders) open(folder);
    std::ranges::for_each(show.notes(), log_);
    if (start.opened) start.opened(show.preset, show.scene->mesh != nullptr);
    poll();
    // The plainer look is on the screen while this one compiles.
    if (show.preset.scene == "demo" && !start.preset.effects && start.additions.empty() &&
        !status.cpu && !gl::attach().software) {
        show.preset.effects = show.scene->defaults.effects = load_preset("cinema").effects;
        edits = Edits(show.preset);
    }
}

void Studio::start_compiling() {
    // The panel needs two frames to appear.
    if (!starting_ || frames_shown_ > 2) return;
    show.scene->sky_only = ++frames_shown_ < 2;
    ask_for_frame();
    if (frames_shown_ > 2) pipeline.configure(sent_);
}

bool Studio::attempt(const std::function<void()>& action) {
    try {
        action();
        return true;
    } catch (const std::bad_alloc&) {
        log_(error = "out of memory");
    } catch (const std::runtime_error& failure) {
        if (std::exchange(error, failure.what()) != error) log_(error);
    }
    ++errors;
    return false;
}

void Studio::tell(const std::string& message) {
    log_(notice = message);
    notice_age.lap();
}

void Studio::apply(bool settled) {
    if (settled) edits.settle(show.preset);
    if (!same_steps(show.preset.effects.value_or(Chain{}), sent_.effects)) base.shown = {};
    const Settings wanted = show.settings(base);
    if (wanted == sent_) return;
    const bool switching = wanted.mode != sent_.mode || wanted.device != sent_.device ||
                           wanted.in_flight != sent_.in_flight;
    sent_ = wanted;
    redraw();
    result = {};
    if (attempt([&] { pipeline.configure(wanted); })) {
        error.clear();
    } else if (switching) {
        // The old mode is still running, and the panel must show that one.
        base.mode = sent_.mode = pipeline.settings().mode;
        base.device = sent_.device = pipeline.settings().device;
        base.in_flight = sent_.in_flight = pipeline.settings().in_flight;
    }
}

void Studio::poll() {
    if (since_poll_.elapsed() > 200) {
        since_poll_.lap();
        attempt([&] {
            if (!pipeline.forget_changed_files()) return;
            // Not `reload`: a step that was refused for its error may have been mended.
            pipeline.configure(sent_ = show.settings(base));
            error.clear();
            result = {};
            tell("reloaded");
            redraw();
        });
    }
    if (const std::optional<std::string> failure = pipeline.take_error()) {
        log_(error = *failure);
        base.mode = sent_.mode = pipeline.settings().mode;
        base.device = sent_.device = pipeline.settings().device;
    }
    const Status before = std::exchange(status, pipeline.status());
    if (!before.building) build_age.lap();
    const bool is_first = before.device.empty() || starting_;
    starting_ &= status.building || frames_shown_ <= 2;
    if (!starting_ && (is_first || before.mode != status.mode || before.device != status.device))
        tell(fmt::format("{} on {}", status.mode.name(), status.device));
    if (!starting_ && is_first && !status.fallback.empty())
        log_("not zero-copy: " + status.fallback);
    if (before.warnings != status.warnings) std::ranges::for_each(status.warnings, log_);
    if (status.building) redraw();
    // A compiler frees tens of megabytes in small pieces, which glibc would keep.
    if (before.building && !status.building) malloc_trim(0);
}

bool Studio::is_animated() const {
    return !paused && (show.scene->mesh != nullptr || show.scene->clip ||
                       !show.layers.clips.empty() || pipeline.is_animated());
}

bool Studio::is_print(const Print& print) const {
    return result.texture != 0 && form_ == print;
}

FrameTime Studio::play(const video::Timeline& clip, double step) {
    playhead_ += step;
    if (step > 0 && playhead_ >= clip.seconds(clip.count())) {
        const bool at_end = time.index == clip.number(clip.count() - 1);
        if (at_end && looping) seek(0);
        paused = at_end && !looping;
    }
    const int index = clip.index_at(playhead_);
    const double seconds = clip.seconds(index);
    return {seconds, std::max(seconds - time.seconds, 0.0), clip.number(index)};
}

bool Studio::render(Size size) {
    std::optional<Print> print = std::exchange(order_, {});
    bool prepared = false;
    if (print && !starting_) attempt([&] { prepared = darkroom_.prepare(pipeline, *print); });
    // The darkroom may have let go of what is on the screen.
    if (prepared || (print && form_ != Print{drawn_size_, base.out_format, base.out_alpha}))
        ask_for_frame();
    const double step = std::min(clock_.lap() / 1000, 0.1);
    if (size != drawn_size_ || result.texture == 0 || show.preset.camera != drawn_camera_)
        frames_owed_ = std::max(frames_owed_, base.in_flight + frames_to_settle());
    if (is_still()) return false;
    const bool steps = std::exchange(steps_on_, false);
    if (const video::Timeline* clip = timeline()) {
        const FrameTime due = play(*clip, paused ? 0 : step);
        if (due.index == time.index && frames_owed_ == 0) return false;
        time = due;
    } else if (is_animated() || steps) {
        const double passed = steps ? 1 / 60.0 : step;
        time = {time.seconds + passed, passed, time.index + 1};
        show.move_camera(time.seconds);
    } else {
        time = {time.seconds, 0, time.index + (pipeline.wants_jitter() ? 1 : 0)};
    }
    frames_owed_ = std::max(frames_owed_ - 1, 0);
    drawn_camera_ = show.preset.camera;
    drawn_size_ = size;
    if (is_animated()) frames_owed_ = std::max(frames_owed_, frames_to_settle());
    pipeline.hold_state(time.step == 0);
    return attempt([&] {
        const Canvas canvas = pipeline.begin(size, time);
        const std::optional<FrameCamera> view = draw_or_cancel(pipeline, show, canvas, time);
        Result developed;
        if (prepared)
            attempt([&] {
                developed = darkroom_.develop(pipeline, show, canvas, view, time, print->size);
            });
        result = pipeline.end();
        form_ = {size, result.format, pipeline.settings().out_alpha};
        if (developed.texture == 0) return;
        result = developed;
        form_ = *print;
    });
}

void Studio::replace_show(scene::Show next) {
    // Built at once: a chain that fails must leave the old scene and its picture in place.
    base.shown = {};
    Settings settings = next.settings(base);
    settings.background_build = next.scene == show.scene;
    pipeline.configure(settings);
    const bool rewinds = next.scene != show.scene && next.scene->clip;
    if (edits.is_saved(show.preset)) edits.mark_saved(next.preset);
    show = std::move(next);
    if (rewinds) seek(0);
    error.clear();
    result = {};
    redraw();
    std::ranges::for_each(show.notes(), [&](const std::string& warning) { tell(warning); });
}

void Studio::open(const Path& file) {
    attempt([&] {
        if (std::filesystem::is_directory(file)) {
            const std::size_t before = shelf.size();
            for (const auto& entry : std::filesystem::directory_iterator(file)) {
                if (is_one_of(entry.path().extension().string(), effect_extensions))
                    shelf.insert(std::filesystem::absolute(entry.path()));
            }
            return tell(
                fmt::format("{} more effects are under 'Add an effect'", shelf.size() - before));
        }
        const io::FileKind kind = io::sniff(file);
        if (kind == io::FileKind::preset) {
            use_preset(std::filesystem::absolute(file));
        } else if (kind == io::FileKind::effect || kind == io::FileKind::lut) {
            scene::add_file(show.preset, file);
        } else {
            use_scene(std::filesystem::absolute(file));
        }
    });
}

void Studio::use_scene(const std::string& name) {
    attempt([&] {
        scene::Show next =
            scene::make_show({.scene = name, .environment = show.preset.environment});
        // A chain that the user chose goes over the new scene too, if it can run there.
        if (show.preset.effects != show.scene->defaults.effects) {
            scene::Show kept = next;
            kept.preset.effects = show.preset.effects;
            kept.preset.iterations = show.preset.iterations;
            kept.preset.layers = show.preset.layers;
            kept.layers = show.layers;
            try {
                return replace_show(std::move(kept));
            } catch (const Error& failure) {
                tell(fmt::format("the chain was reset: {}", failure.what()));
            }
        }
        replace_show(std::move(next));
    });
}

bool Studio::use_preset(const std::string& reference) {
    return attempt([&] {
        const Preset loaded = scene::open_preset(reference);
        Preset next = loaded;
        // A look without a scene goes over the one that is open.
        if (loaded.scene.empty()) {
            next = show.preset;
            next.effects = loaded.effects;
            if (loaded.camera && show.preset.scene == "demo") {
                next.camera = loaded.camera;
                next.camera_keys = loaded.camera_keys;
            }
            if (loaded.deformers && show.preset.scene == "demo") next.deformers = loaded.deformers;
            next.iterations = loaded.iterations;
            for (const auto& [name, file] : loaded.layers) next.layers[name] = file;
        }
        replace_show(scene::make_show(next, &show));
        edits.mark_saved(show.preset);
        if (loaded.scene.empty()) return;
        seek(loaded.time);
        time.index = loaded.frame;
    });
}

void Studio::focus_at(double u, double v) {
    if (result.depth == 0 || !show.preset.effects) return;
    const auto [left, bottom, width, height] = pipeline.result_region(form_.size);
    u = left + u * width;
    v = bottom + v * height;
    if (std::min(u, v) < 0 || std::max(u, v) >= 1) return;
    float depth = 0;
    glGetTextureSubImage(result.depth, 0, static_cast<int>(u * form_.size.width),
                         static_cast<int>(v * form_.size.height), 0, 1, 1, 1, GL_RED, GL_FLOAT,
                         sizeof depth, &depth);
    if (!std::isfinite(depth) || depth <= 0) return;
    attempt([&] {
        for (Step& step : *show.preset.effects) {
            if (!step.enabled) continue;
            for (const ParameterInfo& parameter : pipeline.describe(step.effect).parameters) {
                if (parameter.ui != "depth") continue;
                step.values[parameter.name] = fmt::format("{:.4g}", depth);
                tell(fmt::format("{}: {} {:.4g}", step.effect, parameter.name, depth));
            }
        }
    });
}

bool Studio::drag_mouse(const std::array<double, 4>& mouse) {
    bool taken = false;
    attempt([&] {
        for (Step& step : *show.preset.effects) {
            if (std::ranges::count(pipeline.settings().effects, step.effect, &Step::effect) == 0 ||
                !step.enabled)
                continue;
            for (const ParameterInfo& parameter : pipeline.describe(step.effect).parameters) {
                if (parameter.ui != "mouse") continue;
                step.values[parameter.name] = fmt::format("{}", fmt::join(mouse, ","));
                taken = true;
            }
        }
    });
    return taken;
}

void Studio::seek(double seconds) {
    playhead_ = time.seconds = seconds;
    show.move_camera(seconds);
    pipeline.restart();
    frames_owed_ = base.in_flight + frames_to_settle();
}

void Studio::step(int frames) {
    paused = true;
    const video::Timeline* clip = timeline();
    const double seconds =
        clip != nullptr
            ? clip->seconds(std::clamp(clip->index_at(playhead_) + frames, 0, clip->count() - 1))
            : std::max(time.seconds + frames / 60.0, 0.0);
    if (frames != 1) return seek(seconds);
    // The next frame follows from this one, so state goes on.
    if (clip != nullptr && clip->index_at(playhead_) + 1 == clip->count()) return;
    playhead_ = seconds;
    steps_on_ = true;
    frames_owed_ = std::max(frames_owed_, base.in_flight);
}

Preset Studio::snapshot() const {
    Preset preset = show.preset;
    preset.description.clear();
    preset.effects = pipeline.settings().effects;
    preset.deformers = pipeline.settings().deformers;
    preset.time = result.time.seconds;
    preset.frame = result.time.index;
    if (!result.size.empty()) preset.size = form_.size;
    return preset;
}

Preset Studio::as_edited() const {
    Preset preset = snapshot();
    preset.effects = show.preset.effects;
    preset.deformers = show.preset.deformers;
    return preset;
}

std::vector<std::string> Studio::names_of(std::string Mode::* part) {
    std::vector<std::string> names;
    for (const ModeInfo& each : pipeline.modes()) {
        const bool belongs = part == &Mode::backend || each.mode.backend == status.mode.backend;
        if (belongs && std::ranges::count(names, each.mode.*part) == 0)
            names.push_back(each.mode.*part);
    }
    return names;
}

Mode Studio::mode_with(std::string Mode::* part, const std::string& value, std::string& obstacle) {
    const Mode& now = status.mode;
    // A new back end may need another route, and a new route another sync, but never the reverse.
    std::vector<ModeInfo> candidates = pipeline.modes(part == &Mode::backend ? "" : base.device);
    std::erase_if(candidates, [&](const ModeInfo& each) {
        const Mode& mode = each.mode;
        return mode.*part != value || (part != &Mode::backend && mode.backend != now.backend) ||
               (part == &Mode::sync && mode.route != now.route);
    });
    std::ranges::stable_sort(candidates, {}, [&](const ModeInfo& each) {
        return (each.mode.route != now.route ? 2 : 0) + (each.mode.sync != now.sync ? 1 : 0);
    });
    obstacle = fmt::format("'{}' means nothing on the {} route", value, now.route);
    for (const ModeInfo& each : candidates) {
        obstacle = each.obstacle;
        if (obstacle.empty()) return each.mode;
    }
    return now;
}

void Studio::cycle(std::string Mode::* part) {
    const std::vector<std::string> names = names_of(part);
    const auto current =
        static_cast<std::size_t>(std::ranges::find(names, status.mode.*part) - names.begin());
    std::string obstacle = fmt::format("the {} back end has one mode", status.mode.backend);
    for (std::size_t step = 1; step < names.size(); ++step) {
        const Mode mode = mode_with(part, names[(current + step) % names.size()], obstacle);
        if (!obstacle.empty()) continue;
        if (part == &Mode::backend) base.device.clear();
        base.mode = mode;
        return;
    }
    tell("there is nothing to switch to: " + obstacle);
}

}  // namespace baton::ui
