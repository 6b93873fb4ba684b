// `baton plan`.
#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "demo/scene/loaded_preset.hpp"
#include "tools/cli/flags.hpp"

namespace baton::cli {
namespace {

nlohmann::ordered_json kernels_json(const PlanInfo& plan) {
    auto kernels = nlohmann::ordered_json::array();
    for (const ProgramInfo::Kernel& kernel : plan.kernels) {
        kernels.push_back({{"name", kernel.name},
                           {"stages", kernel.stage_names},
                           {"shared_bytes", kernel.shared_bytes},
                           {"bytes_moved", kernel.bytes_moved},
                           {"block", {kernel.block.width, kernel.block.height}},
                           {"work_items", kernel.work_items},
                           {"lanes", kernel.lanes},
                           {"not_widened", kernel.not_widened},
                           {"launches", kernel.launches}});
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
    Settings settings = scene::load_layers(preset).settings(options.settings, preset);
    settings.format = {
        preset.format.value_or(Format::rgba16f), {}, preset.alpha.value_or(Alpha::none)};
    settings.out_format = options.picture.format.value_or(Format::rgba8);
    settings.has_depth = settings.has_camera = settings.schedule.bake_radius = true;
    settings.inputs.insert({{"normal", {}}, {"motion", {}}});
    if (!points) settings.deformers.clear();
    if (points)
        settings.mesh = std::make_shared<const Mesh>(
            scene::make_grid(preset.grid.value_or(scene::default_grid)));
    const PlanInfo plan =
        plain_toolchain().plan(settings, preset.size.value_or(Size{1920, 1080}), options.emit);
    const Size size = plan.size;
    std::ranges::for_each(plan.warnings, say);
    warn_unused(options, "--scene --env --in-space --time --sync --context --in-flight",
                "on a plan");
    if (!points) warn_unused(options, "--deform --grid --precision", "on the plan of effects");

    if (options.json) {
        nlohmann::ordered_json report{{"size", {size.width, size.height}},
                                      {"kernels", kernels_json(plan)}};
        if (!options.emit.empty()) report["source"] = plan.source;
        print(report.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n");
    } else if (!options.emit.empty()) {
        print(plan.source);
    } else {
        print(fmt::format("{} kernel{} for {}x{} on a {}\n\n{:>3}  {:>9}  {:>8}  {:>7}  stages\n",
                          plan.kernels.size(), plan.kernels.size() == 1 ? "" : "s", size.width,
                          size.height,
                          plan.lanes > 1 ? fmt::format("CPU with {} lanes", plan.lanes)
                          : plan.cpu     ? "CPU"
                                         : "GPU",
                          "", "moves", "shared", "block"));
        for (const ProgramInfo::Kernel& kernel : plan.kernels) {
            const int launches = kernel.launches;
            print(fmt::format(
                "{:>3}  {:>6.2f} MB  {:>6} B  {:>7}  {}\n", &kernel - plan.kernels.data(),
                static_cast<double>(kernel.bytes_moved) / 1e6, kernel.shared_bytes,
                fmt::format("{}x{}", kernel.block.width, kernel.block.height),
                kernel.stages + (launches > 1 ? fmt::format(", {} times", launches) : "")));
            if (!kernel.not_widened.empty())
                print(
                    fmt::format("{:35}one pixel at a time, because {}\n", "", kernel.not_widened));
        }
    }
    return 0;
}

}  // namespace baton::cli
