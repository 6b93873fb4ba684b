#include "runtime/exec/build.hpp"

#include <algorithm>
#include <bit>

#include "compiler/effect/resolve.hpp"
#include "core/error.hpp"
#include "core/format.hpp"
#include "core/text.hpp"
#include "runtime/exec/camera.hpp"

namespace baton::runtime {
namespace {

using Kind = effect::Library::Kind;

bool reads_camera(const Steps& steps) {
    return std::ranges::any_of(steps, [](const effect::Instance& step) {
        return std::ranges::any_of(step.effect->bindings, &effect::Binding::camera);
    });
}

bool writes(const Steps& steps, std::string_view attribute) {
    return std::ranges::any_of(steps, [&](const effect::Instance& step) {
        return std::ranges::any_of(step.effect->bindings, [&](const effect::Binding& binding) {
            return binding.writable && binding.source == attribute;
        });
    });
}

void add_geometry(Build& build, Tools& tools) {
    const Settings& settings = build.settings;
    const DevicePtr& device = build.selection.choice.device;
    const Steps deformers =
        effect::resolve(tools.library, settings.deformers, Kind::deformers, settings.iterations);
    if (!deformers.empty() && settings.precision == 64 && !device->info().doubles) {
        throw Unsupported(Error::Kind::unavailable, device->info().name + " has no doubles",
                          {Hint::Kind::use_floats});
    }
    const auto add = [&](const Steps& steps, std::shared_ptr<const Mesh> mesh, std::size_t points) {
        build.chains.push_back(
            {.chain = StepPlace::deformers,
             .compilation = tools.compiler.compile(
                 device, point_request(settings, steps, target_of(device->info()), mesh.get())),
             .steps = steps,
             .mesh = std::move(mesh),
             .size = {static_cast<int>(points), 1}});
    };
    for (const effect::Instance& step : deformers) {
        if (step.effect->points_on_gpu > 0) continue;
        if (!settings.mesh) bad_usage("{} deforms a mesh, and there is none", step.effect->name);
        add(mesh_steps(deformers, *settings.mesh, tools.library), settings.mesh,
            settings.mesh->point_count());
        break;
    }
    for (const effect::Instance& step : deformers) {
        const int usual =
            device->info().cpu ? step.effect->points_on_cpu : step.effect->points_on_gpu;
        if (usual > 0) add({step}, nullptr, step.points > 0 ? step.points : usual);
    }
}

/// Plans for the build's mode, and starts the builds.
void start_builds(Build& build, Tools& tools) {
    const Settings& settings = build.settings;
    build.chains.resize(1);
    const Choice& choice = build.selection.choice;
    const bool images = choice.route != nullptr && choice.route->images;
    const plan::Target target = target_of(choice.device->info());
    build.request =
        pixel_request(settings, build.request.graph, target, images, choice.mode().backend);
    build.request.schedule.in_place &= !build.request.from_memory && !build.request.to_memory &&
                                       (!images || choice.device->info().read_write_images);
    build.chains[0].compilation = tools.compiler.compile(choice.device, build.request);

    if (const Generator& generator = settings.generator; !generator.chain.empty()) {
        check_size(generator.size.width, generator.size.height, "the generator");
        const plan::PixelRequest request{
            .graph =
                link_steps(generator.chain, 1, {std::string(plan::blue_noise_name)}, tools.library),
            .target = target,
            .format = std::nullopt,
            .out_format = Format::rgba16f,
            .images = images,
            .backend = build.request.backend};
        build.chains.push_back({.chain = StepPlace::generator,
                                .compilation = tools.compiler.compile(choice.device, request),
                                .steps = request.graph.nodes,
                                .size = generator.size});
    }
    add_geometry(build, tools);
}

/// Where the back end is left open, one that cannot run the chain is passed over.
void choose_mode(Build& build, Tools& tools, const std::optional<Mode>& favourite) {
    Modes& modes = tools.modes;
    const Settings& settings = build.settings;
    modes.check(settings.mode);
    std::set<std::string> unfit;
    std::vector<std::string> reasons;
    for (const std::string& backend : modes.names(&Mode::backend, settings.mode)) {
        const std::string reason = reason_against(build.chains[0].steps, backend);
        if (!reason.empty()) unfit.insert(backend);
        if (!reason.empty() && std::ranges::count(reasons, reason) == 0) reasons.push_back(reason);
    }
    const auto any_left = [&] {
        return std::ranges::any_of(modes.names(&Mode::backend, settings.mode),
                                   [&](const std::string& name) { return !unfit.contains(name); });
    };
    if (!any_left()) unavailable("{}", join(reasons, "; "));
    std::vector<Error> refusals;
    for (;;) {
        const bool favoured =
            favourite && matches(settings.mode, *favourite) && !unfit.contains(favourite->backend);
        try {
            build.selection =
                modes.select(favoured ? *favourite : settings.mode, settings.device, unfit);
        } catch (const Error& error) {
            if (refusals.empty() && !reasons.empty())
                unavailable("{}; {}", join(reasons, "; "), error.message(settings.hint_wording));
            if (refusals.empty()) throw;
            throw Error(refusals[0]);
        }
        const std::string backend = build.selection.choice.mode().backend;
        for (const Error& refusal : refusals)
            build.selection.passed_over.push_back(fmt::format(
                "using {}, because of this: {}", backend, refusal.message(settings.hint_wording)));
        try {
            return start_builds(build, tools);
        } catch (const Unsupported& refusal) {
            refusals.push_back(refusal);
            unfit.insert(backend);
            if (!any_left()) throw;
        }
    }
}

}  // namespace

double Build::progress() const {
    return static_cast<double>(std::ranges::count_if(chains, is_ready, &ChainBuild::compilation)) /
           static_cast<double>(chains.size());
}

plan::PixelRequest pixel_request(const Settings& settings, EffectGraph graph,
                                 const plan::Target& target, bool images, std::string backend) {
    plan::PixelRequest request{.graph = std::move(graph),
                               .target = target,
                               .schedule = settings.schedule,
                               .format = settings.format,
                               .out_format = settings.out_format,
                               .images = images,
                               .from_memory = takes_memory(settings),
                               .to_memory = !settings.use_gl || !fits_texture(settings.out_format),
                               .padded = settings.use_gl && !settings.max_size.empty(),
                               .inputs = inputs_of(settings),
                               .overscan = settings.overscan,
                               .backend = std::move(backend)};
    for (const auto& [name, image] : settings.layers) request.pictures[name] = {image->format};
    for (const effect::Instance& step : request.graph.nodes)
        for (const auto& [name, image] : step.pictures) request.pictures[name] = {image->format};
    return request;
}

plan::PointRequest point_request(const Settings& settings, const Steps& steps,
                                 const plan::Target& target, const Mesh* mesh) {
    plan::PointRequest request{.steps = steps,
                               .target = target,
                               .fuse = settings.schedule.fuse,
                               .precision = settings.precision};
    if (mesh == nullptr) return request;
    for (const auto& [name, attribute] : mesh->attributes)
        request.attributes[name] = attribute.components;
    request.has_faces = !mesh->indices.empty();
    // In steps of two, so that similar meshes share their kernels.
    request.most_entries =
        std::max(request.most_entries, static_cast<int>(std::bit_ceil(2 * mesh->indices.size())));
    return request;
}

std::vector<std::string> loose_ends(const Settings& settings, const EffectGraph& graph) {
    const Steps& steps = graph.nodes;
    std::set<std::string> bound;
    std::set<effect::NodeId> read;
    for (const Edge& edge : graph.edges()) {
        if (edge.kind == Edge::Kind::supplied) bound.insert(edge.name);
        if (edge.kind == Edge::Kind::node) read.insert(edge.node);
    }
    std::vector<std::string> warnings;
    for (const effect::Instance& step : steps) {
        if (step.position >= 0 && !read.contains(step.id) && settings.shown.step.empty())
            warnings.push_back(
                fmt::format("warning: nothing reads the result of step {}, {}; name it with as=, "
                            "and use that name in a later step",
                            step.position + 1, settings.effects[step.position].effect));
    }
    for (const effect::Instance& step : steps) {
        for (std::size_t i = 0; step.effect->is_shader && i < step.values.size(); ++i) {
            const effect::Binding& image = step.effect->bindings[i];
            const bool is_given =
                step.inputs.contains(image.source) || settings.layers.contains(image.source) ||
                settings.inputs.contains(image.source) || step.values[i] != image.initial;
            if (image.optional && !is_given && image.ui != "hidden")
                warnings.push_back(fmt::format(
                    "warning: {} gets an empty picture as '{}'{}; {}", step.effect->name,
                    image.name, image.tooltip.empty() ? "" : ", in place of " + image.tooltip,
                    settings.hint_wording({Hint::Kind::give_layer, image.name})));
        }
    }
    for (const auto& [name, image] : settings.layers) {
        if (bound.contains(name)) continue;
        warnings.push_back(fmt::format("warning: no effect binds a picture named '{}'{}", name,
                                       suggestion(name, {bound.begin(), bound.end()})));
    }
    return warnings;
}

std::string reason_against(const Steps& steps, const std::string& backend) {
    for (const effect::Instance& step : steps) {
        if (std::string reason = step.effect->reason_against(backend); !reason.empty())
            return reason;
    }
    return {};
}

Steps mesh_steps(const Steps& deformers, const Mesh& mesh, effect::Library& library) {
    Steps steps = deformers;
    std::erase_if(steps,
                  [](const effect::Instance& step) { return step.effect->points_on_gpu > 0; });
    if (writes(steps, "P") && !writes(steps, "N") && !mesh.indices.empty()) {
        steps.push_back(effect::instantiate(library.load("@normals")));
    }
    return steps;
}

Build make_build(const Settings& settings, Tools& tools, const std::optional<Mode>& favourite) {
    check_settings(settings);
    tools.compiler.folder = cache_folder_of(settings);
    tools.library.use(settings);
    tools.compiler.forget_unless(
        [&](const effect::Effect& effect) { return tools.library.holds(effect); });
    // A mistake in a chain is reported before any driver is started.
    Build build{.settings = settings, .request = {.graph = graph_of(settings, tools.library)}};
    ChainBuild& effects = build.chains.emplace_back(
        ChainBuild{.steps = build.request.graph.nodes, .layers = settings.layers});
    for (const effect::Instance& step : effects.steps)
        effects.layers.insert(step.pictures.begin(), step.pictures.end());
    choose_mode(build, tools, favourite);

    std::set<std::string> warnings;
    std::ranges::copy(loose_ends(settings, build.request.graph),
                      std::inserter(warnings, warnings.end()));
    for (const std::string& reason : build.selection.passed_over)
        warnings.insert("warning: " + reason);
    if (!settings.has_camera && reads_camera(build.chains[0].steps))
        warnings.insert(fmt::format("there is no camera, so a still one of {} degrees is assumed",
                                    assumed_degrees));
    for (const ChainBuild& chain : build.chains) {
        for (const effect::Instance& step : chain.steps)
            warnings.insert(step.effect->warnings.begin(), step.effect->warnings.end());
    }
    build.warnings.assign(warnings.begin(), warnings.end());
    return build;
}

}  // namespace baton::runtime
