#include "runtime/graph/rewrites.hpp"

#include <algorithm>

#include "compiler/plan/plan.hpp"
#include "core/error.hpp"
#include "runtime/graph/step_address.hpp"

namespace baton::runtime {
namespace {

/// The layers that are not given, but can be derived. Normals need only depth. Motion needs a
/// camera that is really there.
std::vector<std::string> derivable_layers(const Settings& settings) {
    const std::map<std::string, InputLayer> inputs = inputs_of(settings);
    const auto is_given = [&](const std::string& layer) {
        return inputs.contains(layer) || settings.layers.contains(layer);
    };
    std::vector<std::string> layers;
    if (is_given("depth") && !is_given("normal")) layers.emplace_back("normal");
    if (settings.has_camera && !is_given("motion")) layers.emplace_back("motion");
    return layers;
}

void derive_layers(EffectGraph& graph, const Settings& settings, effect::Library& library) {
    for (const std::string& layer : derivable_layers(settings)) {
        if (graph.reads(Edge::supplied(layer)))
            graph.redirect(Edge::supplied(layer),
                           graph.insert(0, helper_node(library, "derived_" + layer)), 1);
    }
}

void show_layer(EffectGraph& graph, const Settings& settings, effect::Library& library) {
    const ShownLayer& shown = settings.shown;
    const StepPlace place = find_step(settings, shown.step);
    const auto step = std::ranges::find(graph.nodes, place.position, &effect::Instance::position);
    if (place.chain != StepPlace::effects || step == graph.nodes.end())
        bad_usage("'{}' is no effect that is enabled, so it has no layer to show", shown.step);
    const int index = step->effect->find(shown.layer);
    if (index < 0 || step->effect->bindings[index].kind != effect::Binding::Kind::layer)
        bad_usage("'{}' has no layer '{}'", shown.step, shown.layer);

    effect::Instance viewer = helper_node(library, "shown_layer", {{"gain", {shown.gain}}});
    viewer.inputs["shown"] = Edge::from(step->id, index);
    const int style = viewer.effect->find("style");
    const std::string& source = step->effect->bindings[index].source;
    viewer.values[style] =
        parse_value(viewer.effect->bindings[style], is_surface_layer(source) ? source : "plain");
    graph.append(std::move(viewer));
}

}  // namespace

effect::Instance helper_node(effect::Library& library, const std::string& name,
                             const std::map<std::string, effect::Numbers>& values) {
    effect::Instance node = effect::instantiate(library.helper(name));
    for (const auto& [key, numbers] : values) node.values.at(node.effect->find(key)) = numbers;
    return node;
}

std::map<std::string, InputLayer> inputs_of(const Settings& settings) {
    std::map<std::string, InputLayer> inputs = settings.inputs;
    if ((settings.has_depth && settings.use_gl) || settings.has_camera) {
        ImageDescription depth = Format::r32f;
        depth.top_row_first = settings.format.top_row_first;
        inputs.try_emplace("depth", InputLayer{depth});
    }
    for (auto& [name, input] : inputs) {
        if (!input.format.space || is_surface_layer(name)) input.format.space = data_space;
    }
    return inputs;
}

EffectGraph graph_of(const Settings& settings, effect::Library& library) {
    ColourLayers layers;
    for (const auto& [name, input] : inputs_of(settings)) layers[name] = input.format;
    for (const auto& [name, image] : settings.layers) layers[name] = image->format;
    std::set<std::string> outside{std::string(plan::blue_noise_name)};
    for (const auto& layer : layers) outside.insert(layer.first);
    for (const std::string& name : derivable_layers(settings)) outside.insert(name);
    EffectGraph graph = link_steps(settings.effects, settings.iterations, outside, library);
    for (const effect::Instance& node : graph.nodes)
        for (const auto& [name, image] : node.pictures) layers[name] = image->format;
    std::erase_if(layers, [](const auto& layer) { return is_surface_layer(layer.first); });

    convert_alpha(graph, settings, layers, library);
    derive_layers(graph, settings, library);
    if (!settings.shown.step.empty()) show_layer(graph, settings, library);
    convert_colour(graph, settings, layers, library);
    return graph;
}

}  // namespace baton::runtime
