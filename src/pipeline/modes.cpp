#include "pipeline/modes.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/format.hpp"
#include "core/text.hpp"
#include "pipeline/job.hpp"

namespace baton::pipeline {
namespace {

/// Sends two different frames round, so that a route which returns stale pixels fails too.
void probe_mode(const Choice& choice, Compiler& compiler) {
    constexpr Size size{37, 5};
    Link link({.choice = choice,
               .shares = {{.to_device = true, .format = Format::rgba8, .size = size},
                          {.to_gl = true, .format = Format::rgba8, .size = size}},
               .result = 1});
    const plan::PixelRequest copy{.target = target_of(choice.device->info()),
                                  .format = Format::rgba8,
                                  .images = choice.route->images};
    Job job(compiler.compile(choice.device, copy).get(), {}, {}, nullptr);
    job.resize(size);
    Image pattern = Image::zeroed(size, Format::rgba8);
    for (const std::size_t frame : {1, 2}) {
        for (std::size_t i = 0; i < pattern.pixels.size(); ++i) {
            pattern.pixels[i] = static_cast<std::byte>(i * 7 + i / 256 + frame * 101);
        }
        gl::write_texture(link.object(0, 0).name(), {Format::rgba8, size}, pattern.pixels.data());
        link.hand_over(0, [&](auto memories) {
            job.run({.frame = memories[0], .result = memories[1]}, {}, nullptr);
        });
        link.await(0);
        if (gl::read_image(link.object(0, 1).name(), Format::rgba8, size).pixels !=
            pattern.pixels) {
            driver_failure(
                "the driver accepted every call, but a test pattern came back wrong; use another "
                "route");
        }
    }
}

}  // namespace

bool matches(const Mode& request, const Mode& mode) {
    const auto fits = [](const std::string& wanted, const std::string& name) {
        return wanted == "auto" || wanted == name;
    };
    return fits(request.backend, mode.backend) && fits(request.route, mode.route) &&
           fits(request.sync, mode.sync);
}

Modes::Modes(interop::Backends backends, std::optional<gl::ContextInfo> gl, Compiler& compiler)
    : gl_(std::move(gl)), compiler_(compiler) {
    for (auto& backend : backends) apis_.push_back({std::move(backend)});
}

std::vector<Mode> Modes::all() const {
    std::vector<Mode> modes;
    // A zero-copy route on any back end beats a copying one on the preferred back end.
    for (const bool zero_copy : {true, false}) {
        for (const Api& each : apis_) {
            for (const interop::RouteSpec& route : each.backend->routes()) {
                if (route.zero_copy != zero_copy) continue;
                for (const interop::Sync sync : route.syncs)
                    modes.push_back(Choice{each.backend, nullptr, &route, sync}.mode());
            }
        }
    }
    return modes;
}

void Modes::check(const Mode& request) const {
    const std::vector<Mode> modes = all();
    const auto names = [&](std::string Mode::*part, const Mode& filter) {
        std::vector<std::string> found;
        for (const Mode& mode : modes) {
            if (matches(filter, mode) && std::ranges::count(found, mode.*part) == 0)
                found.push_back(mode.*part);
        }
        return found;
    };
    for (const auto& [part, noun] :
         {std::pair{&Mode::backend, "back end"}, {&Mode::route, "route"}, {&Mode::sync, "sync"}}) {
        const std::vector<std::string> known = names(part, {});
        if (request.*part != "auto" && std::ranges::count(known, request.*part) == 0) {
            bad_usage("there is no {} named '{}'{}", noun, request.*part,
                      suggestion(request.*part, known));
        }
    }
    if (names(&Mode::sync, request).empty()) {
        bad_usage("the sync '{}' means nothing on the {} route, which takes: {}", request.sync,
                  request.route, join(names(&Mode::sync, {request.backend, request.route}), ", "));
    }
}

Modes::Api& Modes::api(const std::string& name) {
    const auto found =
        std::ranges::find_if(apis_, [&](const Api& each) { return each.backend->name() == name; });
    if (found == apis_.end()) bad_usage("there is no back end named '{}'", name);
    return *found;
}

const std::vector<compute::DeviceInfo>& Modes::devices(const std::string& backend) {
    Api& own = api(backend);
    if (!own.infos && own.failure.empty()) {
        try {
            own.infos = own.backend->devices(gl_ ? &*gl_ : nullptr);
        } catch (const Error& error) {
            own.failure = error.what();
        }
    }
    if (!own.infos) unavailable("{}", own.failure);
    return *own.infos;
}

int Modes::device_index(const std::string& backend, const std::string& wanted) {
    const std::vector<compute::DeviceInfo>& infos = devices(backend);
    std::vector<std::string> names;
    int best = -1;
    const auto rank = [&](int i) { return (infos[i].cpu ? 0 : 2) + (infos[i].runs_gl ? 1 : 0); };
    for (int i = 0; i < std::ssize(infos); ++i) {
        names.push_back(fmt::format("{}: {}", i, infos[i].name));
        const std::optional<std::int64_t> index = to_integer(wanted);
        // No machine has a hundred devices, but many a GPU has such a number in its name.
        const bool fits =
            index && *index < 100
                ? *index == i
                : wanted == "auto" ||
                      lower_case(infos[i].name).find(lower_case(wanted)) != std::string::npos;
        if (fits && (best < 0 || rank(i) > rank(best))) best = i;
    }
    if (best < 0)
        unavailable("{} has no device '{}'; it has {}", backend, wanted, join(names, ", "));
    return best;
}

Choice Modes::open(const Mode& mode, const std::string& device) {
    Api& own = api(mode.backend);
    const int index = device_index(mode.backend, device);
    if (!own.open.contains(index)) {
        DevicePtr opened = own.backend->open(index, gl_ ? &*gl_ : nullptr);
        own.open[index] = std::move(opened);
    }
    Choice choice{own.backend, own.open[index]};
    if (!gl_) return choice;
    choice.route =
        &*std::ranges::find(own.backend->routes(), mode.route, &interop::RouteSpec::name);
    choice.sync = *std::ranges::find(choice.route->syncs, mode.sync, interop::name_of);
    return choice;
}

std::string Modes::obstacle(const Mode& mode, const std::string& device, bool probe) {
    try {
        const Choice choice = open(mode, device);
        if (choice.route == nullptr) return "";
        const std::pair key{choice.device.get(), mode.name()};
        if (const auto known = probed_.find(key); known != probed_.end()) return known->second;
        std::string reason = choice.route->obstacle != nullptr
                                 ? choice.route->obstacle(*choice.device, choice.sync)
                                 : "";
        if (reason.empty() && !probe) return "";
        try {
            if (reason.empty()) probe_mode(choice, compiler_);
        } catch (const Error& error) {
            reason = error.what();
        }
        return probed_[key] = reason;
    } catch (const Error& error) {
        return error.what();
    }
}

Modes::Selection Modes::select(const Mode& request, const std::string& device) {
    check(request);
    std::vector<std::string> reasons;
    std::string fallback;
    for (const Mode& mode : all()) {
        if (!matches(request, mode)) continue;
        const std::string reason = obstacle(mode, device, true);
        if (reason.empty()) {
            Choice choice = open(mode, device);
            const bool fell_back =
                choice.route != nullptr && !choice.route->zero_copy && request.route == "auto";
            return {std::move(choice), fell_back ? fallback : ""};
        }
        if (std::ranges::count(reasons, reason) == 0) reasons.push_back(reason);
        if (mode.route == "texture") fallback = reason;
    }
    if (reasons.size() == 1) unavailable("{} is unavailable: {}", request.name(), reasons[0]);
    unavailable("{} is unavailable:\n  {}", request == Mode{} ? "every mode" : request.name(),
                join(reasons, "\n  "));
}

}  // namespace baton::pipeline
