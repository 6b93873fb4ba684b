// `baton plan`.
#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "demo/scene/show.hpp"
#include "device/backends.hpp"
#include "runtime/exec/build.hpp"
#include "tools/cli/flags.hpp"

namespace baton::cli {
namespace {

using Kind = effect::Library::Kind;

/// A back end with one route takes that one.
bool takes_images(const Mode& mode) {
    return std::ranges::any_of(backends::all(), [&](const auto& backend) {
        const bool only = backend->routes().size() == 1 && backend->name() == mode.backend;
        return std::ranges::any_of(backend->routes(), [&](const interop::RouteSpec& spec) {
            return spec.images && (only || spec.name == mode.route);
        });
    });
}

std::ptrdiff_t launches_of(const plan::Plan& plan, const plan::Kernel& kernel) {
    return std::ranges::count(plan.launches, &kernel - plan.kernels.data(), &plan::Launch::kernel);
}

nlohmann::ordered_json kernels_json(const plan::Plan& plan, const plan::Moment& moment) {
    auto kernels = nlohmann::ordered_json::array();
    for (const plan::Kernel& kernel : plan.kernels) {
        kernels.push_back({{"name", kernel.name},
                           {"stages", kernel.stages},
                           {"shared_bytes", kernel.shared_bytes},
                           {"bytes_moved", bytes_moved(plan, kernel, moment)},
                           {"block", {kernel.block.width, kernel.block.height}},
                           {"work_items", kernel.items},
                           {"lanes", kernel.lanes},
                           {"not_widened", kernel.not_widened},
                           {"launches", launches_of(plan, kernel)}});
    }
    return kernels;
}

}  // namespace

int show_plan(const Options& options) {
    Inputs inputs = sort_inputs(options);
    if (!inputs.scenes.empty()) bad_usage("plan takes no picture; give its --size and --format");
    Preset& preset = inputs.preset;
    const bool points = !options.look.effects && options.look.deformers;
    if (!preset.effects)
        preset.effects = inputs.additions.empty() ? load_preset("dusk").effects : Chain{};
    for (const Path& file : inputs.additions) scene::add_file(preset, file);
    Settings settings = options.settings;
    settings.format = preset.format.value_or(Format::rgba16f);
    settings.out_format = options.wishes.format.value_or(Format::rgba8);
    scene::load_layers(preset).give_to(settings);
    settings.alpha = preset.alpha.value_or(Alpha::none);
    settings.precision = preset.precision;
    settings.has_depth = settings.has_camera = settings.schedule.bake_radius = true;
    settings.inputs = {{"normal", {}}, {"motion", {}}};

    runtime::Compiler unused;
    runtime::Modes modes(backends::all(), std::nullopt, unused);
    modes.check(settings.mode);
    // Shaders are planned within what every OpenGL driver has, unless a device is named.
    effect::Library library;
    library.use(settings);
    settings.effects = preset.effects.value_or(Chain{});
    settings.iterations = preset.iterations;
    const runtime::Steps steps = points ? library.resolve(preset.deformers.value_or(Chain{}),
                                                          Kind::deformers, preset.iterations)
                                        : runtime::effect_steps(settings, library);
    if (runtime::first_shader(steps) != nullptr && runtime::is_open_choice(settings.mode.backend))
        settings.mode = {options.emit.empty() ? "gl" : options.emit};
    if (modes.is_in_gl(options.emit)) settings.mode = {options.emit};
    plan::Target target;
    if (!settings.device.empty()) {
        target = runtime::target_of(
            modes.select({settings.mode.backend}, settings.device).choice.device->info());
    } else if (modes.is_in_gl(settings.mode.backend)) {
        target = runtime::target_of({.shared_bytes = std::size_t{32} << 10U, .gl = GlLimits{}});
    }
    std::ranges::for_each(runtime::unbound_layers(settings, steps), say);
    warn_unused(options, "--scene --env --in-space --time --sync --context --in-flight",
                "on a plan");
    if (!points) warn_unused(options, "--deform --grid --precision", "on the plan of effects");
    const Mesh grid =
        scene::make_grid(points ? preset.grid.value_or(scene::default_grid) : Size{2, 2});
    const int cloud = points && steps.size() == 1 ? steps[0].effect->points_on_gpu : 0;
    const plan::Plan plan =
        cloud > 0 ? runtime::plan_for(runtime::point_request(settings, steps, target, nullptr))
        : points  ? runtime::plan_for(runtime::point_request(
                       settings, runtime::mesh_steps(steps, grid, library), target, &grid))
                  : runtime::plan_for(runtime::pixel_request(settings, steps, target,
                                                             takes_images(settings.mode)));
    const Size size = points ? Size{cloud > 0 ? cloud : static_cast<int>(grid.point_count()), 1}
                             : preset.size.value_or(Size{1920, 1080});
    std::map<std::string, Size> pictures;
    for (const auto& [name, image] : settings.layers) pictures[name] = image->size;
    for (const effect::Instance& step : steps)
        for (const auto& [name, image] : step.pictures) pictures[name] = image->size;
    const plan::Moment moment{steps, size, &pictures};

    if (options.json) {
        nlohmann::ordered_json report{{"size", {size.width, size.height}},
                                      {"kernels", kernels_json(plan, moment)}};
        if (!options.emit.empty()) report["source"] = runtime::spell(plan, options.emit).text;
        print(report.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n");
    } else if (!options.emit.empty()) {
        print(runtime::spell(plan, options.emit).text);
    } else {
        print(fmt::format("{} kernel{} for {}x{} on a {}\n\n{:>3}  {:>9}  {:>8}  {:>7}  stages\n",
                          plan.kernels.size(), plan.kernels.size() == 1 ? "" : "s", size.width,
                          size.height,
                          target.lanes > 1 ? fmt::format("CPU with {} lanes", target.lanes)
                          : target.cpu     ? "CPU"
                                           : "GPU",
                          "", "moves", "shared", "block"));
        for (const plan::Kernel& kernel : plan.kernels) {
            const std::ptrdiff_t launches = launches_of(plan, kernel);
            print(fmt::format(
                "{:>3}  {:>6.2f} MB  {:>6} B  {:>7}  {}\n", &kernel - plan.kernels.data(),
                static_cast<double>(bytes_moved(plan, kernel, moment)) / 1e6, kernel.shared_bytes,
                fmt::format("{}x{}", kernel.block.width, kernel.block.height),
                kernel.label() + (launches > 1 ? fmt::format(", {} times", launches) : "")));
            if (!kernel.not_widened.empty())
                print(
                    fmt::format("{:35}one pixel at a time, because {}\n", "", kernel.not_widened));
        }
    }
    return 0;
}

}  // namespace baton::cli
