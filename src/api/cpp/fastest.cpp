#include "api/cpp/fastest.hpp"

#include <algorithm>

#include "baton/measure.hpp"
#include "core/error.hpp"
#include "core/text.hpp"

namespace baton::api {
namespace {

using runtime::Build;
using runtime::Modes;
using Verdict = Configurator::Verdict;

/// The best mode of each back end that can run the chains, which are then being compiled. A CPU is
/// not timed beside a GPU.
std::vector<Build> candidates(const Settings& settings, runtime::Tools& tools) {
    std::vector<Build> builds;
    for (const std::string& backend : tools.modes.names(&Mode::backend, settings.mode)) {
        Settings one = settings;
        one.mode.backend = backend;
        one.time_kernels = false;
        try {
            builds.push_back(make_build(one, tools));
        } catch (const Error&) {
            continue;
        }
    }
    const auto on_cpu = [](const Build& each) { return each.selection.choice.device->info().cpu; };
    if (!std::ranges::all_of(builds, on_cpu)) std::erase_if(builds, on_cpu);
    return builds;
}

/// Empty if nothing is to be kept on disk.
Path verdict_file(const Pipeline& pipeline, Size size, runtime::Tools& tools) {
    const Settings& settings = pipeline.settings();
    const Path folder = runtime::cache_folder_of(settings);
    if (folder.empty()) return {};
    std::string key =
        fmt::format("{} {} {} {}x{} {}", settings.mode.name(), settings.device, settings.in_flight,
                    size.width, size.height, tools.modes.gl() ? tools.modes.gl()->api : "host");
    const std::vector<ProgramInfo> programs = pipeline.programs();
    for (std::size_t i = 0; i < programs.size(); ++i) {
        key += pipeline.source(i);
        for (const ProgramInfo::Kernel& kernel : programs[i].kernels)
            key += fmt::format(" {} {}", kernel.launches, i == 0 ? 0 : kernel.bytes_moved);
    }
    for (const std::string& backend : tools.modes.names(&Mode::backend)) {
        try {
            for (const compute::DeviceInfo& device : tools.modes.devices(backend))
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
                modes.why_unavailable(mode, settings.device, true).empty())
                return Verdict{mode, fmt::format("fastest, as measured before {}", lines[1])};
        }
    } catch (const Error&) {
        return std::nullopt;
    }
    return std::nullopt;
}

}  // namespace

bool FastestMode::is_outdated(const Build& build, Size size) const {
    const auto is_same = [](const runtime::ChainBuild& chain, const auto& known) {
        return chain.compilation.get() == known.lock();
    };
    return size.area() >= 2 * size_.area() || size_.area() >= 2 * size.area() ||
           in_flight_ != build.settings.in_flight ||
           !std::ranges::equal(build.chains, kernels_, is_same);
}

void FastestMode::remember(const Build& build, Size size) {
    kernels_.clear();
    for (const runtime::ChainBuild& chain : build.chains)
        kernels_.emplace_back(chain.compilation.get());
    in_flight_ = build.settings.in_flight;
    size_ = size;
}

Verdict find_fastest(const Pipeline& pipeline, Size size, runtime::Tools& tools) {
    constexpr double budget = 50;
    const instrument::Unrecorded unrecorded;
    const Path file = verdict_file(pipeline, size, tools);
    if (std::optional<Verdict> known = recall(file, pipeline.settings(), tools.modes))
        return *known;
    const std::vector<Build> builds = candidates(pipeline.settings(), tools);
    // A build that is still running would slow the others' frames.
    tools.compiler.wait();

    std::multimap<double, std::pair<Mode, std::string>> times;
    std::vector<std::string> parts;
    for (const Build& build : builds) {
        const Mode mode = build.selection.choice.mode();
        try {
            Pipeline trial(build.settings, pipeline.toolchain());
            const Timing time = time_mode(trial, {size}, budget);
            times.emplace(
                time.median,
                std::pair(mode, fmt::format("{} {:.3g} ms ({:.3g} to {:.3g})", mode.name(),
                                            time.median, time.low, time.high)));
        } catch (const Error& error) {
            parts.push_back(
                fmt::format("{} failed: {}", mode.name(), split(error.cause(), '\n')[0]));
        }
    }
    const bool all_ran = parts.empty();
    for (auto each = times.rbegin(); each != times.rend(); ++each)
        parts.insert(parts.begin(), each->second.second);
    const std::string account =
        fmt::format("at {}x{}: {}", size.width, size.height, join(parts, ", "));
    if (times.empty()) return {{}, "fastest: nothing could be timed " + account};

    Mode best = times.begin()->second.first;
    // On host memory any of a back end's modes stands for it.
    const std::vector<Mode> all = tools.modes.all();
    if (!tools.modes.gl()) best = *std::ranges::find(all, best.backend, &Mode::backend);
    try {
        if (!file.empty() && all_ran) {
            std::filesystem::create_directories(file.parent_path());
            write_file(file, best.name() + "\n" + account);
        }
    } catch (const std::runtime_error&) {
        return {best, "fastest, measured but not stored, " + account};
    }
    return {best, "fastest, as measured " + account};
}

}  // namespace baton::api
