#include "runtime/exec/fastest.hpp"

#include <algorithm>
#include <deque>

#include "core/error.hpp"
#include "core/format.hpp"
#include "core/text.hpp"
#include "core/timing.hpp"
#include "runtime/hosts/host_frames.hpp"

namespace baton::runtime {
namespace {

/// The least time of a few batches. One that is far behind `to_beat` is not timed again.
double time_of(const std::function<void(int)>& frame, const std::function<void()>& finish,
               int at_once, double to_beat) {
    int number = 0;
    const auto batch = [&](int frames) {
        const Stopwatch watch;
        for (int i = 0; i < frames; ++i) frame(number++);
        finish();
        return watch.elapsed() / frames;
    };
    // The first frame loads the programs and fills the state.
    batch(1);
    double least = batch(1);
    if (least > 100 || least > 4 * at_once * to_beat) return least;
    const int frames = std::clamp(static_cast<int>(10 / least), at_once, 64);
    for (const Stopwatch total; total.elapsed() < 50;) least = std::min(least, batch(frames));
    return least;
}

double time_with_gl(const Recipe& recipe, Job& effects, Size size, double to_beat) {
    Jobs feeds;
    for (const Order& order : recipe.feeds) feeds.push_back(job_for(order, order.size));
    Link link(link_shape(recipe.settings, recipe.selection.choice, effects, feeds, size));
    const LinkShape& shape = link.shape();
    constexpr std::array<float, 4> grey{0.5F, 0.5F, 0.5F, 1};
    const auto fill = [&](int slot, std::size_t share, Size area) {
        glClearTexSubImage(link.object(slot, share).name(), 0, 0, 0, 0, area.width, area.height, 1,
                           GL_RGBA, GL_FLOAT, grey.data());
    };
    for (int slot = 0; slot < shape.slots; ++slot) {
        for (std::size_t share = 0; share < shape.first_feed; ++share)
            fill(slot, share, shape.shares[share].size);
    }
    const auto frame = [&](int number) {
        const int slot = number % shape.slots;
        link.await(slot);
        // GL has a turn in each frame, since changing contexts is most of a hand-over's cost.
        fill(slot, 0, {1, 1});
        link.hand_over(slot, [&](std::span<const compute::Memory> memories) {
            effects.run({.frame = memories[0],
                         .inputs = memories.subspan(shape.first_input),
                         .result = memories[shape.result]},
                        {}, nullptr);
            for (std::size_t i = 0; i < feeds.size(); ++i)
                feeds[i]->run({.result = memories[shape.first_feed + i]}, {}, nullptr);
        });
    };
    const auto finish = [&] {
        for (int slot = 0; slot < shape.slots; ++slot) link.await(slot);
        glFinish();
    };
    return time_of(frame, finish, shape.slots, to_beat);
}

double time_on_host(const Recipe& recipe, Job& effects, Size size, double to_beat) {
    std::deque<Image> images{Image::zeroed(size, recipe.settings.format)};
    std::vector<std::span<const std::byte>> in{images[0].pixels};
    for (const plan::Resource& input : effects.plan().inputs()) {
        const Size own = size_of(effects.plan(), input.extent, effects.moment(size));
        in.emplace_back(images.emplace_back(Image::zeroed(own, input.format)).pixels);
    }
    Image out = Image::zeroed(effects.result_size(size), recipe.settings.out_format);
    HostFrames host;
    const auto frame = [&](int) {
        host.pass(*recipe.selection.choice.device, in, out.pixels,
                  [&](const Ports& ports) { effects.run(ports, {}, nullptr); });
    };
    return time_of(frame, [] {}, 1, to_beat);
}

/// The best mode of each back end that can run the chains, which are then being compiled. A CPU is
/// not timed beside a GPU.
std::vector<Recipe> likely(const Settings& settings, effect::Library& library, Modes& modes,
                           Compiler& compiler, const Needs& needs) {
    std::vector<Recipe> recipes;
    for (const std::string& backend : modes.names(&Mode::backend, settings.mode)) {
        Settings one = settings;
        one.mode.backend = backend;
        try {
            recipes.push_back(make_recipe(one, library, modes, compiler, {needs.native_queue}));
        } catch (const Error&) {
            continue;
        }
    }
    const auto on_cpu = [](const Recipe& each) { return each.selection.choice.device->info().cpu; };
    if (!std::ranges::all_of(recipes, on_cpu)) std::erase_if(recipes, on_cpu);
    return recipes;
}

/// Empty if nothing is to be remembered.
Path memory_for(const Path& folder, const Recipe& recipe, Size size, Modes& modes,
                const Needs& needs) {
    if (folder.empty()) return {};
    std::string key = fmt::format("{} {}x{} {} {}", subject_of(recipe), size.width, size.height,
                                  modes.gl() ? modes.gl()->api : "host", needs.native_queue);
    for (const std::string& backend : modes.names(&Mode::backend)) {
        try {
            for (const compute::DeviceInfo& device : modes.devices(backend))
                key += fmt::format("\n{} {}", device.name, device.driver);
        } catch (const Error&) {
            key += "\nno " + backend;
        }
    }
    return folder / "fastest" / fmt::format("{:016x}.txt", hash_bytes(key));
}

/// A file holds the winner's name on one line, and the times on the next.
std::optional<Verdict> recall(const Path& file, const Settings& settings, Modes& modes) {
    try {
        const std::string text = read_file(file, 4096);
        const std::vector<std::string_view> lines = split(text, '\n');
        for (const Mode& mode : modes.all()) {
            if (lines.size() == 2 && lines[0] == mode.name() &&
                modes.obstacle(mode, settings.device, true).empty())
                return Verdict{mode, fmt::format("fastest, as measured before {}", lines[1])};
        }
    } catch (const Error&) {
        return std::nullopt;
    }
    return std::nullopt;
}

}  // namespace

std::string subject_of(const Recipe& recipe) {
    const Settings& settings = recipe.settings;
    const Schedule& schedule = settings.schedule;
    std::string subject = fmt::format(
        "{} {} {} {} {} {} {} {} {}", settings.mode.name(), settings.device, settings.in_flight,
        name_of(settings.format), name_of(settings.out_format), settings.precision, schedule.fuse,
        schedule.tiles.value_or(true), schedule.bake_radius);
    for (const Packing& packing : {settings.packing, settings.out_packing})
        subject += fmt::format(" {}:{}", packing.channels, packing.planar);
    const auto add = [&](const Order& order) {
        subject += fmt::format("|{}", order.size.area());
        for (const effect::Instance& step : order.steps)
            subject +=
                fmt::format(" {:x} {}", hash_bytes(step.effect->source->text), step.iterations);
    };
    add(recipe.effects);
    std::ranges::for_each(recipe.feeds, add);
    return subject;
}

Verdict find_fastest(const Recipe& recipe, Size size, effect::Library& library, Modes& modes,
                     Compiler& compiler, const Needs& needs) {
    const Settings& settings = recipe.settings;
    const Path file = memory_for(compiler.folder, recipe, size, modes, needs);
    if (std::optional<Verdict> known = recall(file, settings, modes)) return *known;

    const std::vector<Recipe> recipes = likely(settings, library, modes, compiler, needs);
    // A build that is still running would slow the others' frames.
    for (const Recipe& each : recipes) {
        each.effects.compilation.wait();
        for (const Order& feed : each.feeds) feed.compilation.wait();
    }
    std::multimap<double, Mode> times;
    std::vector<std::string> failures;
    for (const Recipe& each : recipes) {
        const Mode mode = each.selection.choice.mode();
        try {
            const std::shared_ptr<Job> effects = job_for(each.effects, size);
            const double to_beat = times.empty() ? INFINITY : times.begin()->first;
            times.emplace((modes.gl() ? time_with_gl : time_on_host)(each, *effects, size, to_beat),
                          mode);
        } catch (const Error& error) {
            failures.push_back(
                fmt::format("{} failed: {}", mode.name(), split(error.what(), '\n')[0]));
        }
    }
    std::vector<std::string> parts;
    parts.reserve(times.size());
    for (const auto& [time, mode] : times)
        parts.push_back(fmt::format("{} {:.3g} ms", mode.name(), time));
    parts.insert(parts.end(), failures.begin(), failures.end());
    const std::string account =
        fmt::format("at {}x{}: {}", size.width, size.height, join(parts, ", "));
    if (times.empty()) return {{}, "fastest: nothing could be timed " + account};
    // On host memory any of a back end's triples stands for it.
    const std::vector<Mode> all = modes.all();
    const Mode best = modes.gl()
                          ? times.begin()->second
                          : *std::ranges::find(all, times.begin()->second.backend, &Mode::backend);
    try {
        if (!file.empty() && failures.empty()) {
            std::filesystem::create_directories(file.parent_path());
            write_file(file, best.name() + "\n" + account);
        }
    } catch (const std::runtime_error&) {
        return {best, "fastest, measured but not stored, " + account};
    }
    return {best, "fastest, as measured " + account};
}

}  // namespace baton::runtime
