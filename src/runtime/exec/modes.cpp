#include "runtime/exec/modes.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/format.hpp"
#include "core/text.hpp"
#include "device/compute/instrument.hpp"
#include "runtime/exec/job.hpp"

namespace baton::runtime {
namespace {

/// Sends two different frames round, so that a route which returns stale pixels fails too.
void probe_mode(const Choice& choice, Compiler& compiler) {
    // The timeline's timers belong to the device that runs the frames, which may be another.
    const instrument::Unrecorded unrecorded;
    constexpr Size size{37, 5};
    interop::SlotRing ring({.choice = choice,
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
        gl::write_texture(ring.object(0, 0).name(), {Format::rgba8, size}, pattern.pixels.data());
        ring.hand_over(0, [&](auto memories) {
            job.run({.frame = memories[0], .result = memories[1]}, {}, nullptr);
        });
        ring.await(0);
        if (gl::read_image(ring.object(0, 1).name(), Format::rgba8, size).pixels !=
            pattern.pixels) {
            driver_failure(
                "the driver accepted every call, but a test pattern came back wrong; use another "
                "route");
        }
    }
}

/// Throws unless the device can build a kernel and copy pixels with it.
void probe_device(const DevicePtr& device, Compiler& compiler) {
    const instrument::Unrecorded unrecorded;
    const plan::PixelRequest copy{.target = target_of(device->info()), .format = Format::rgba8};
    Job job(compiler.compile(device, copy).get(), {}, {}, nullptr);
    job.resize({2, 1});
    const std::array<std::uint32_t, 2> sent{0x01234567, 0x89abcdef};
    std::array<std::uint32_t, 2> got{};
    const std::array buffers{device->allocate(sizeof sent), device->allocate(sizeof sent)};
    device->upload(buffers[0]->memory(), sent.data(), sizeof sent);
    device->finish();
    job.run({.frame = buffers[0]->memory(), .result = buffers[1]->memory()}, {}, nullptr);
    device->download(got.data(), buffers[1]->memory(), sizeof got);
    device->finish();
    if (got != sent) driver_failure("a test kernel gave a wrong result");
}

}  // namespace

bool is_open_choice(std::string_view backend) {
    return backend == "auto" || backend == "fastest";
}

Modes::Modes(interop::Backends backends, std::optional<gl::ContextInfo> gl, Compiler& compiler,
             HintWording wording)
    : gl_(std::move(gl)), compiler_(compiler), wording_(wording) {
    for (auto& backend : backends) apis_.push_back({std::move(backend)});
}

std::vector<Mode> Modes::all() const {
    // A zero-copy route on any back end beats a copying one on the preferred back end. The gl back
    // end ranks between the two, unless it runs on the CPU. It also beats a zero-copy route with
    // the sync `finish`, since waiting for both APIs in each frame costs more than its slower
    // shaders do.
    const auto rank = [&](const interop::RouteSpec& route, interop::Sync sync) {
        if (route.in_gl) return gl_ && gl_->software ? 4 : 1;
        return !route.zero_copy ? 3 : sync == interop::Sync::finish ? 2 : 0;
    };
    std::vector<Mode> modes;
    for (int wanted = 0; wanted <= 4; ++wanted) {
        for (const Api& each : apis_) {
            for (const interop::RouteSpec& route : each.backend->routes()) {
                for (const interop::Sync sync : route.syncs) {
                    if (rank(route, sync) == wanted)
                        modes.push_back(Choice{each.backend, nullptr, &route, sync}.mode());
                }
            }
        }
    }
    return modes;
}

std::vector<std::string> Modes::names(std::string Mode::* part, const Mode& filter) const {
    std::vector<std::string> found;
    for (const Mode& mode : all()) {
        if (matches(filter, mode) && std::ranges::count(found, mode.*part) == 0)
            found.push_back(mode.*part);
    }
    return found;
}

const interop::RouteSpec& Modes::route_of(const Mode& mode) const {
    const auto named = [&](const Api& each) { return each.backend->name() == mode.backend; };
    const std::span routes = std::ranges::find_if(apis_, named)->backend->routes();
    return *std::ranges::find(routes, mode.route, &interop::RouteSpec::name);
}

bool Modes::is_in_gl(const std::string& backend) const {
    return std::ranges::any_of(apis_, [&](const Api& each) {
        return each.backend->name() == backend && each.backend->routes()[0].in_gl;
    });
}

void Modes::check(const Mode& request) const {
    for (const auto& [part, noun] :
         {std::pair{&Mode::backend, "back end"}, {&Mode::route, "route"}, {&Mode::sync, "sync"}}) {
        std::vector<std::string> known = names(part);
        if (part == &Mode::backend) known.emplace_back("fastest");
        if (request.*part != "auto" && std::ranges::count(known, request.*part) == 0) {
            bad_usage("there is no {} named '{}'{}", noun, request.*part,
                      suggestion(request.*part, known));
        }
    }
    const std::vector<std::string> syncs = names(&Mode::sync, {request.backend, request.route});
    if (syncs.empty()) {
        bad_usage("the route '{}' means nothing on the {} back end, which takes: {}", request.route,
                  request.backend, join(names(&Mode::route, {request.backend}), ", "));
    }
    if (names(&Mode::sync, request).empty()) {
        bad_usage(
            "the sync '{}' means nothing on the {}, which takes: {}", request.sync,
            request.route == "auto" ? request.backend + " back end" : request.route + " route",
            join(syncs, ", "));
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
            own.failure = error.message(wording_);
        }
    }
    if (!own.infos) unavailable("{}", own.failure);
    return *own.infos;
}

std::vector<int> Modes::candidates(const std::string& backend, const std::string& wanted) {
    const std::vector<compute::DeviceInfo>& infos = devices(backend);
    const std::optional<std::int64_t> index = to_integer(wanted);
    std::vector<int> found = interop::by_preference(infos);
    std::erase_if(found, [&](int i) {
        // No machine has a hundred devices, but many a GPU has such a number in its name.
        if (index && *index < 100) return *index != i;
        return wanted != "auto" &&
               lower_case(infos[i].name).find(lower_case(wanted)) == std::string::npos;
    });
    if (!found.empty()) return found;
    std::vector<std::string> names;
    names.reserve(infos.size());
    for (const compute::DeviceInfo& info : infos)
        names.push_back(fmt::format("{}: {}", names.size(), info.name));
    unavailable("{} has no device '{}'; it has {}", backend, wanted, join(names, ", "));
}

const compute::DeviceInfo& Modes::device_named(const std::string& backend,
                                               const std::string& wanted) {
    const int best = candidates(backend, wanted)[0];
    return devices(backend)[best];
}

DevicePtr Modes::open_device(const std::string& backend, const std::string& wanted) {
    Api& own = api(backend);
    const std::vector<int> order = candidates(backend, wanted);
    std::vector<std::string> failures;
    for (const int index : order) {
        if (!own.open.contains(index) && !own.broken.contains(index)) {
            const compute::DeviceInfo& info = devices(backend)[index];
            try {
                DevicePtr opened = own.backend->open(index, gl_ ? &*gl_ : nullptr);
                // With no other to go on to, the mode's own probe says enough.
                if (index != order.back()) probe_device(opened, compiler_);
                own.open[index] = std::move(opened);
            } catch (const Error& error) {
                own.broken[index] =
                    fmt::format("{} cannot be used: {}", info.name, error.message(wording_));
            }
        }
        if (own.open.contains(index)) return own.open[index];
        failures.push_back(own.broken[index]);
    }
    unavailable("{}", join(failures, "; "));
}

Modes::Selection Modes::selection_of(const Mode& mode, const std::string& device) {
    Selection selection{open(mode, device), "", {}};
    const std::map<int, std::string>& broken = api(mode.backend).broken;
    for (const int index : candidates(mode.backend, device)) {
        if (!broken.contains(index)) break;
        selection.passed_over.push_back(broken.at(index));
    }
    return selection;
}

Choice Modes::open(const Mode& mode, const std::string& device) {
    Api& own = api(mode.backend);
    Choice choice{own.backend, open_device(mode.backend, device)};
    if (!gl_) return choice;
    choice.route =
        &*std::ranges::find(own.backend->routes(), mode.route, &interop::RouteSpec::name);
    choice.sync = *std::ranges::find(choice.route->syncs, mode.sync, interop::name_of);
    return choice;
}

std::string Modes::why_unavailable(const Mode& mode, const std::string& device, bool probe) {
    try {
        // To open a context on a laptop's second GPU keeps that awake, so it waits until it is
        // needed.
        if (const compute::DeviceInfo& info = device_named(mode.backend, device);
            gl_ && info.apart_from_gl && !info.cpu) {
            if (route_of(mode).needs_gls_gpu) throw interop::other_gpu_error(info);
            if (!probe && api(mode.backend).open.empty()) return info.unusable;
        }
        const Choice choice = open(mode, device);
        if (choice.route == nullptr) return "";
        const std::pair key{choice.device.get(), mode.name()};
        if (const auto known = probed_.find(key); known != probed_.end()) return known->second;
        std::string reason;
        try {
            if (choice.route->require != nullptr)
                choice.route->require(*choice.device, choice.sync);
            if (!probe) return "";
            probe_mode(choice, compiler_);
        } catch (const Error& error) {
            reason = error.message(wording_);
        }
        return probed_[key] = reason;
    } catch (const Error& error) {
        return error.message(wording_);
    }
}

/// True if the mode is tried only after the others. A device that the caller names is looked for
/// under OpenCL and CUDA before gl. On host memory, where no route sets the order, any GPU comes
/// before a CPU.
bool Modes::is_last_resort(const Mode& mode, const std::string& device) {
    if (!device.empty() && device != "auto") return is_in_gl(mode.backend);
    try {
        return !gl_ && device_named(mode.backend, device).cpu;
    } catch (const Error&) {
        return false;
    }
}

Modes::Selection Modes::select(const Mode& request, const std::string& device,
                               const std::set<std::string>& but) {
    check(request);
    std::vector<std::string> reasons;
    std::string fallback;
    std::vector<Mode> queue = all();
    const std::size_t count = queue.size();
    for (std::size_t next = 0; next < queue.size(); ++next) {
        const Mode mode = queue[next];
        if (!matches(request, mode) || but.contains(mode.backend)) continue;
        if (next < count && is_last_resort(mode, device)) {
            queue.push_back(mode);
            continue;
        }
        const std::string reason = why_unavailable(mode, device, true);
        if (reason.empty()) {
            Selection selection = selection_of(mode, device);
            const interop::RouteSpec* route = selection.choice.route;
            if (route != nullptr && !route->zero_copy && request.route == "auto")
                selection.fallback = fallback;
            return selection;
        }
        if (std::ranges::count(reasons, reason) == 0) reasons.push_back(reason);
        if (mode.route == "texture") fallback = reason;
    }
    if (reasons.size() == 1) unavailable("{} is unavailable: {}", request.name(), reasons[0]);
    unavailable("{} is unavailable:\n  {}", request == Mode{} ? "every mode" : request.name(),
                join(reasons, "\n  "));
}

}  // namespace baton::runtime

bool baton::matches(const Mode& request, const Mode& mode) {
    const auto fits = [](const std::string& wanted, const std::string& name) {
        return wanted == "auto" || wanted == name;
    };
    return (runtime::is_open_choice(request.backend) || request.backend == mode.backend) &&
           fits(request.route, mode.route) && fits(request.sync, mode.sync);
}
