// `baton plan`.
#include <algorithm>
#include <nlohmann/json.hpp>

#include "baton/links.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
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

/// An enabled step, and where each of its inputs comes from.
struct Node {
    int number = 0;  ///< Its place in the chain, from 1.
    std::string effect;
    StepLinks links;
    std::string mix;
    /// By key. A step is given by its number, as "2" or "2.glow", and all else by its name.
    std::vector<std::pair<std::string, std::string>> inputs{};
};

std::vector<Node> nodes_of(const Settings& settings) {
    std::vector<Node> nodes;
    std::vector<StepLinks> links;
    std::vector<std::string> results;  // What each step passes on.
    const auto source = [&](const std::string& name) {
        const std::optional<int> step = named_step(links, static_cast<int>(results.size()), name);
        return step ? results[*step] + name.substr(links[*step].as.size()) : name;
    };
    for (const Step& step : settings.effects) {
        const EffectInfo effect = step.enabled ? describe_step(step, settings) : EffectInfo{};
        const StepLinks own = links.emplace_back(links_of(step, effect));
        const std::string input = !own.from.empty() ? source(own.from)
                                  : results.empty() ? std::string(frame_name)
                                                    : results.back();
        const int number = static_cast<int>(links.size());
        if (step.enabled) {
            const std::string key = step_key(step, effect, "mix");
            Node& node = nodes.emplace_back(Node{number, effect.name, own,
                                                 step.keys.contains(key)     ? "keys"
                                                 : step.values.contains(key) ? step.values.at(key)
                                                                             : ""});
            node.inputs.emplace_back("from", input);
            for (const auto& [layer, name] : own.layers)
                node.inputs.emplace_back(layer, source(name));
            if (!own.mask.empty()) node.inputs.emplace_back("mask", source(own.mask));
        }
        results.push_back(step.enabled ? std::to_string(number) : input);
    }
    return nodes;
}

nlohmann::ordered_json steps_json(const std::vector<Node>& nodes) {
    auto steps = nlohmann::ordered_json::array();
    for (const Node& node : nodes) {
        steps.push_back({{"number", node.number},
                         {"effect", node.effect},
                         {"as", node.links.as},
                         {"mix", node.mix}});
        for (const auto& [key, source] : node.inputs) steps.back()["inputs"][key] = source;
    }
    return steps;
}

/// A plain chain needs no such table.
void print_graph(const std::vector<Node>& nodes) {
    if (std::ranges::all_of(nodes, [](const Node& node) {
            return node.links.from.empty() && node.links.layers.empty() && !node.links.mixes;
        }))
        return;
    print(fmt::format("{:>4}  {:<22} {:<12} reads\n", "step", "effect", "as"));
    for (const Node& node : nodes) {
        std::vector<std::string> reads;
        reads.reserve(node.inputs.size() + 1);
        for (const auto& [key, source] : node.inputs)
            reads.push_back(fmt::format("{} {}", key, source));
        if (!node.mix.empty()) reads.push_back("mix " + node.mix);
        print(fmt::format("{:>4}  {:<22} {:<12} {}\n", node.number, node.effect, node.links.as,
                          join(reads, ", ")));
    }
    print("\n");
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

    const std::vector<Node> nodes = points ? std::vector<Node>() : nodes_of(settings);
    if (options.json) {
        nlohmann::ordered_json report{{"size", {size.width, size.height}},
                                      {"steps", steps_json(nodes)},
                                      {"kernels", kernels_json(plan)}};
        if (!options.emit.empty()) report["source"] = plan.source;
        print(report.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n");
    } else if (!options.emit.empty()) {
        print(plan.source);
    } else {
        print_graph(nodes);
        print(fmt::format(
            "{} kernel{} for {}x{} on a {}\n\n{:>3}  {:>16}  {:>13}  {:>19}  stages\n",
            plan.kernels.size(), plan.kernels.size() == 1 ? "" : "s", size.width, size.height,
            plan.lanes > 1 ? fmt::format("CPU with {} lanes", plan.lanes)
            : plan.cpu     ? "CPU"
                           : "GPU",
            "", "read and written", "shared memory", "work-group's pixels"));
        for (const ProgramInfo::Kernel& kernel : plan.kernels) {
            const int launches = kernel.launches;
            print(fmt::format("{:>3}  {:>13.2f} MB  {:>11} B  {:>19}  {}\n",
                              &kernel - plan.kernels.data(),
                              static_cast<double>(kernel.bytes_moved) / 1e6, kernel.shared_bytes,
                              kernel.block.empty()
                                  ? "native"
                                  : fmt::format("{}x{}", kernel.block.width, kernel.block.height),
                              kernel.stages + (launches > 1    ? fmt::format(", {} times", launches)
                                               : launches == 0 ? ", skipped"
                                                               : "")));
            if (!kernel.not_widened.empty())
                print(
                    fmt::format("{:59}one pixel at a time, because {}\n", "", kernel.not_widened));
        }
    }
    return 0;
}

}  // namespace baton::cli
