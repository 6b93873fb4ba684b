#include "baton/toolchain.hpp"

#include <algorithm>

#include "api/cpp/parts.hpp"
#include "compiler/effect/resolve.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "device/backends.hpp"

namespace baton {
namespace {

DeviceDescription description_of(const compute::DeviceInfo& info) {
    return {info.name,          info.driver,   info.uuid, info.cpu, info.runs_gl,
            info.apart_from_gl, info.unusable, info.svm,  info.usm};
}

/// A plan that compiles every block of the effect, with all that it needs taken to be there.
plan::Plan plan_for_check(const runtime::Steps& steps, const plan::Target& target,
                          const std::string& backend) {
    plan::PixelRequest pixels{
        .graph = steps, .target = target, .keep_unused = true, .backend = backend};
    plan::PointRequest points{.steps = steps, .target = target, .has_faces = true};
    for (const effect::Binding& binding : steps[0].effect->bindings) {
        if (binding.kind == effect::Binding::Kind::layer && !binding.writable)
            pixels.pictures[binding.source] = {};
        if (binding.kind == effect::Binding::Kind::point && !binding.type.array &&
            !binding.type.is_integer()) {
            points.attributes[binding.source] = binding.type.components;
        }
    }
    return steps[0].effect->is_deformer ? runtime::plan_for(points) : runtime::plan_for(pixels);
}

/// True if kernels see textures as images in that mode. A back end with one route takes that one.
bool takes_images(const runtime::Modes& modes, const Mode& request) {
    return std::ranges::any_of(modes.all(), [&](const Mode& mode) {
        const bool is_only = mode.backend == request.backend &&
                             modes.names(&Mode::route, {mode.backend}).size() == 1;
        return modes.route_of(mode).images && (is_only || mode.route == request.route);
    });
}

}  // namespace

Toolchain::Toolchain(const Settings& settings)
    : state_(std::make_shared<State>(settings, backends::all())) {
    state_->library.use(settings);
}

std::vector<ModeInfo> Toolchain::modes() const {
    std::vector<ModeInfo> infos;
    for (const Mode& mode : state_->modes.all()) {
        const interop::RouteSpec& route = state_->modes.route_of(mode);
        infos.push_back({mode, "", route.zero_copy, !route.in_gl});
    }
    return infos;
}

void Toolchain::check_mode(const Mode& request) const {
    state_->modes.check(request);
}

ModeInfo Toolchain::try_mode(const Mode& mode, const std::string& device, bool probe) {
    const std::vector<ModeInfo> all = modes();
    const auto found = std::ranges::find(all, mode, &ModeInfo::mode);
    if (found == all.end()) bad_usage("{} is not one of the modes", mode.name());
    ModeInfo info = *found;
    info.obstacle = state_->modes.why_unavailable(mode, device, probe);
    if (!probe || !info.obstacle.empty() || !state_->modes.gl()) return info;
    const interop::Choice choice = state_->modes.open(mode, device);
    info.detail = choice.route->create({*choice.device, choice.sync, {}, 0})->detail();
    return info;
}

std::vector<DeviceDescription> Toolchain::devices(const std::string& backend) {
    std::vector<DeviceDescription> all;
    std::ranges::transform(state_->modes.devices(backend), std::back_inserter(all), description_of);
    return all;
}

DeviceDescription Toolchain::device(const std::string& backend, const std::string& wanted) {
    return description_of(state_->modes.device_named(backend, wanted));
}

bool Toolchain::can_share(const std::string& backend, const std::string& device, unsigned target,
                          unsigned name) {
    const Mode copying{backend, "copy", "finish"};
    check_mode(copying);
    const interop::Choice choice = state_->modes.open(copying, device);
    try {
        choice.backend->try_sharing(*choice.device, {target, name});
    } catch (const Error& error) {
        if (error.kind() == Error::Kind::unavailable) throw;
        return false;
    }
    return true;
}

void Toolchain::precompile(const Settings& settings) {
    make_build(settings, *state_);
}

void Toolchain::wait() const {
    state_->compiler.wait();
}

PlanInfo Toolchain::plan(const Settings& settings, Size size, const std::string& language) {
    runtime::Modes& modes = state_->modes;
    effect::Library& library = state_->library;
    modes.check(settings.mode);
    library.use(settings);
    const bool points = !settings.deformers.empty();
    const effect::EffectGraph graph =
        points ? effect::EffectGraph() : runtime::graph_of(settings, library);
    runtime::Steps steps =
        points ? effect::resolve(library, settings.deformers, effect::Library::Kind::deformers,
                                 settings.iterations)
               : graph.nodes;

    Mode mode = settings.mode;
    const auto is_able = [&](const std::string& name) {
        return runtime::reason_against(steps, name).empty();
    };
    const std::vector<std::string> all = modes.names(&Mode::backend);
    if (runtime::is_open_choice(mode.backend) && !std::ranges::all_of(all, is_able)) {
        const auto able = std::ranges::find_if(all, is_able);
        mode = {!language.empty() ? language : able == all.end() ? all[0] : *able};
    }
    if (modes.is_in_gl(language)) mode = {language};
    plan::Target target;
    if (!settings.device.empty()) {
        target =
            runtime::target_of(modes.select({mode.backend}, settings.device).choice.device->info());
    } else if (modes.is_in_gl(mode.backend)) {
        // Within what every OpenGL driver has.
        target = runtime::target_of({.shared_bytes = std::size_t{32} << 10U, .gl = GlLimits{}});
    }

    const int cloud = points && steps.size() == 1 ? steps[0].effect->points_on_gpu : 0;
    const Mesh* mesh = points && cloud == 0 ? settings.mesh.get() : nullptr;
    if (points && cloud == 0 && mesh == nullptr) bad_usage("deformers need a mesh");
    if (mesh != nullptr) steps = runtime::mesh_steps(steps, *mesh, library);
    if (points) size = {mesh != nullptr ? static_cast<int>(mesh->point_count()) : cloud, 1};
    const plan::Plan plan =
        points ? runtime::plan_for(runtime::point_request(settings, steps, target, mesh))
               : runtime::plan_for(runtime::pixel_request(
                     settings, graph, target, takes_images(modes, mode),
                     runtime::is_open_choice(mode.backend) ? language : mode.backend));
    std::map<std::string, Size> pictures;
    for (const auto& [name, image] : settings.layers) pictures[name] = image->size;
    for (const effect::Instance& step : steps)
        for (const auto& [name, image] : step.pictures) pictures[name] = image->size;
    check_mixed_sizes(plan, {steps, size, &pictures});
    return {size,
            target.cpu,
            target.lanes,
            kernels_of(plan, {steps, size, &pictures}),
            language.empty() ? "" : runtime::print_kernels(plan, language).text,
            runtime::loose_ends(settings, graph)};
}

std::vector<std::string> Toolchain::check(const Step& step, const std::string& backend,
                                          const std::function<void(const std::string&)>& note) {
    runtime::Modes& modes = state_->modes;
    modes.check({backend});
    runtime::Steps steps{effect::instantiate(state_->library.load_step(step))};
    const effect::Effect& effect = *steps[0].effect;
    // Only to see that they can be read.
    effect::Instance with_pictures = steps[0];
    if (!effect.is_shader) effect::import_pictures(state_->library, with_pictures);
    for (int index = 0; index < std::ssize(steps[0].values); ++index)
        steps[0].given_attributes.insert(index);
    if (!effect.mistakes.empty()) bad_input("{}", join(effect.mistakes, "\n"));
    std::ranges::for_each(effect.warnings, note);

    const bool named = !runtime::is_open_choice(backend);
    std::vector<std::string> passed;
    for (const auto& api : backends::all()) {
        const std::string name(api->name());
        const bool in_gl = modes.is_in_gl(name);
        if (named ? backend != name : !effect.reason_against(name).empty()) continue;
        try {
            // What a shader can bind depends on the driver.
            const plan::Plan plan = plan_for_check(
                steps,
                in_gl ? runtime::target_of(modes.open({name, "none", "barrier"}, "").device->info())
                      : plan::Target{},
                name);
            for (const plan::Drawing& drawing : plan.shaders)
                api->check(runtime::source_of(drawing));
            if (effect.kernel_text) api->check(runtime::source_of(plan.natives.at(0).effect));
            if (!plan.entries.empty()) api->check(runtime::source_of(plan, name));
            passed.push_back(name);
        } catch (const Error& error) {
            const bool absent = error.kind() == Error::Kind::unavailable;
            if (named || effect.is_shader || (!absent && (!in_gl || effect.kernel_text))) throw;
            note(fmt::format("{} under {}: {}", absent ? "not checked" : "note: it cannot run",
                             name, error.what()));
        }
    }
    if (passed.empty()) unavailable("there is no compiler to check {} with", step.effect);
    return passed;
}

}  // namespace baton
