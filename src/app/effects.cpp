// The commands for people who write effects: `effects`, `check`, `plan` and `new`.
#include <nlohmann/json.hpp>

#include "app/commands.hpp"
#include "backends/backends.hpp"
#include "core/error.hpp"
#include "core/format.hpp"
#include "core/text.hpp"
#include "pipeline/recipe.hpp"
#include "plan/dialect.hpp"
#include "scene/show.hpp"

namespace baton::app {
namespace {

using effect::Binding;
using Kind = effect::Library::Kind;

std::string describe(const Binding& binding) {
    if (binding.kind == Binding::Kind::lut)
        return fmt::format("  {}=FILE.cube\n      {}\n", binding.name, binding.tooltip);
    std::string range = binding.kind == Binding::Kind::ramp ? "ramp" : binding.type.spelling();
    if (binding.min && binding.max)
        range += fmt::format(", {:g} to {:g}", *binding.min, *binding.max);
    if (!binding.choices.empty()) range = join(binding.choices, "|");
    return fmt::format("  {}={}  ({})\n{}", binding.name, spell_value(binding, binding.initial),
                       range, binding.tooltip.empty() ? "" : "      " + binding.tooltip + "\n");
}

/// A plan that compiles every block of the effect, with all that it needs taken to be there.
plan::Plan plan_for_check(const pipeline::Steps& steps, int precision) {
    plan::PixelRequest pixels{.steps = steps, .has_depth = true, .keep_unused = true};
    plan::PointRequest points{.steps = steps, .precision = precision, .has_faces = true};
    for (const Binding& binding : steps[0].effect->bindings) {
        if (binding.kind == Binding::Kind::layer && !binding.writable)
            pixels.pictures[binding.source] = {};
        if (binding.kind == Binding::Kind::point && !binding.type.array &&
            !binding.type.is_integer()) {
            points.attributes[binding.source] = binding.type.components;
        }
    }
    return steps[0].effect->is_deformer ? plan_points(points) : plan_pixels(pixels);
}

nlohmann::ordered_json kernels_json(const plan::Plan& plan, Size size) {
    auto kernels = nlohmann::ordered_json::array();
    for (const plan::Kernel& kernel : plan.kernels) {
        kernels.push_back({{"name", kernel.name},
                           {"stages", kernel.stages},
                           {"shared_bytes", kernel.shared_bytes},
                           {"bytes_moved", bytes_moved(plan, kernel, size)},
                           {"block", {kernel.block.width, kernel.block.height}},
                           {"work_items", kernel.items}});
    }
    return kernels;
}

}  // namespace

int list_effects(const Options& options) {
    effect::Library library;
    for (const std::string& name : options.files) {
        const auto effect = library.load(name);
        print(fmt::format("{}: {}\n\n", effect->name, effect->description));
        for (const Binding& binding : effect->bindings)
            print(binding.settable() ? describe(binding) : "");
    }
    if (!options.files.empty()) return 0;
    for (const Kind kind : {Kind::effects, Kind::deformers}) {
        print(kind == Kind::effects ? "Effects, for -e:\n" : "\nDeformers, for --deform:\n");
        for (const std::string& name : effect::Library::names(kind)) {
            try {
                const auto effect = library.load(name);
                std::vector<std::string> parameters;
                for (const Binding& binding : effect->bindings) {
                    if (binding.settable()) parameters.push_back(binding.name);
                }
                print(fmt::format("  {:<21} {}\n", name, effect->description));
                if (!parameters.empty())
                    print(fmt::format("{:<24}({})\n", "", join(parameters, ", ")));
            } catch (const Error& error) {
                say(error.what());
            }
        }
    }
    print(fmt::format("\n'baton effects NAME' describes the parameters. Your own go in {}.\n",
                      effect::Library::user_folder().string()));
    return 0;
}

int check_effects(const Options& options) {
    if (options.files.empty()) bad_usage("check needs an effect's file or name");
    const std::string& wanted = options.settings.mode.backend;
    pipeline::Compiler unused;
    pipeline::Modes(backends::all(), std::nullopt, unused).check(options.settings.mode);
    effect::Library library;
    for (const std::string& file : options.files) {
        const pipeline::Steps steps{effect::instantiate(library.load(file))};
        for (const std::string& warning : steps[0].effect->warnings) say(warning);
        const plan::Plan plan = plan_for_check(steps, 32);
        std::vector<std::string> passed;
        for (const auto& backend : backends::all()) {
            if (wanted != "auto" && wanted != backend->name()) continue;
            try {
                pipeline::compile_with(plan, backend->name(),
                                       [&](const auto& source) { backend->check(source); });
                passed.emplace_back(backend->name());
            } catch (const Error& error) {
                if (error.kind() != Error::Kind::unavailable || wanted != "auto") throw;
                say(fmt::format("not checked under {}: {}", backend->name(), error.what()));
            }
        }
        if (passed.empty()) unavailable("there is no compiler to check {} with", file);
        print(fmt::format("{}: ok under {}\n", file, join(passed, " and ")));
    }
    return 0;
}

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
    settings.out_format = options.out_format.value_or(Format::rgba8);
    settings.layers = scene::load_layers(preset);
    settings.precision = preset.precision;
    settings.has_depth = settings.schedule.bake_radius = true;

    pipeline::Compiler unused;
    pipeline::Modes modes(backends::all(), std::nullopt, unused);
    modes.check(settings.mode);
    const plan::Target target =
        settings.device.empty()
            ? plan::Target{}
            : pipeline::target_of(
                  modes.select(settings.mode, settings.device).choice.device->info());
    effect::Library library;
    const pipeline::Steps steps =
        library.resolve((points ? preset.deformers : preset.effects).value_or(Chain{}),
                        points ? Kind::deformers : Kind::effects, preset.iterations);
    const Mesh grid = scene::make_grid(points ? preset.grid.value_or(Size{200, 200}) : Size{2, 2});
    const int cloud = points && steps.size() == 1 ? steps[0].effect->points_on_gpu : 0;
    const plan::Plan plan =
        cloud > 0 ? plan_points(pipeline::point_request(settings, steps, target, nullptr))
        : points
            ? plan_points(pipeline::point_request(
                  settings, pipeline::mesh_steps(steps, grid, library), target, &grid))
            : plan_pixels(pipeline::pixel_request(
                  settings, steps, target, is_one_of(settings.mode.route, "texture external")));
    const Size size = points ? Size{cloud > 0 ? cloud : static_cast<int>(grid.point_count()), 1}
                             : preset.size.value_or(Size{1920, 1080});

    if (options.json) {
        nlohmann::ordered_json report{{"size", {size.width, size.height}},
                                      {"kernels", kernels_json(plan, size)}};
        if (!options.emit.empty()) report["source"] = spell(plan, options.emit).text;
        print(report.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n");
    } else if (!options.emit.empty()) {
        print(spell(plan, options.emit).text);
    } else {
        print(fmt::format("{} kernel{} for {}x{} on a {}\n\n{:>3}  {:>9}  {:>8}  {:>7}  stages\n",
                          plan.kernels.size(), plan.kernels.size() == 1 ? "" : "s", size.width,
                          size.height, target.cpu ? "CPU" : "GPU", "", "moves", "shared", "block"));
        for (const plan::Kernel& kernel : plan.kernels) {
            print(fmt::format(
                "{:>3}  {:>6.2f} MB  {:>6} B  {:>7}  {}\n", &kernel - plan.kernels.data(),
                static_cast<double>(bytes_moved(plan, kernel, size)) / 1e6, kernel.shared_bytes,
                fmt::format("{}x{}", kernel.block.width, kernel.block.height), kernel.label()));
        }
    }
    return 0;
}

int new_effect(const Options& options) {
    if (options.files.size() != 1 || Path(options.files[0]).filename().empty())
        bad_usage("new takes one name, as in: baton new glow");
    const std::string path = options.files[0] + (options.files[0].ends_with(".cl") ? "" : ".cl");
    if (!write_file(path, embedded("cl/starter.cl"), Existing::keep))
        bad_input("{}: it exists already, and is left as it is", path);
    print(path + "\n");
    say(fmt::format(
        "see it with 'baton {}'; the window reloads it when you save. In {} it works by name.",
        path, effect::Library::user_folder().string()));
    return 0;
}

}  // namespace baton::app
