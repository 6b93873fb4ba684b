#include "runtime/graph/rewrites.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "runtime/graph/step_address.hpp"

namespace baton::runtime {
namespace {

/// Normals need only depth. Motion needs a camera that is really there.
void derive_layers(EffectGraph& graph, const Settings& settings, effect::Library& library) {
    const std::map<std::string, InputLayer> inputs = inputs_of(settings);
    const auto is_given = [&](const std::string& layer) {
        return inputs.contains(layer) || settings.layers.contains(layer);
    };
    for (const auto& [layer, possible] : {std::pair<std::string, bool>{"normal", is_given("depth")},
                                          {"motion", settings.has_camera}}) {
        if (!possible || is_given(layer) || !graph.reads(Edge::supplied(layer))) continue;
        effect::Instance node = helper_node(library, "derived_" + layer);
        node.yields_data = true;
        graph.redirect(Edge::supplied(layer), graph.insert(0, std::move(node)), 1);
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
    EffectGraph graph(
        library.resolve(settings.effects, effect::Library::Kind::effects, settings.iterations));
    ColourLayers layers;
    for (const auto& [name, input] : inputs_of(settings)) layers[name] = input.format;
    for (const auto& [name, image] : settings.layers) layers[name] = image->format;
    for (const effect::Instance& node : graph.nodes)
        for (const auto& [name, image] : node.pictures) layers[name] = image->format;
    std::erase_if(layers, [](const auto& layer) { return is_surface_layer(layer.first); });

    graph = convert_alpha(graph, settings, layers, library);
    derive_layers(graph, settings, library);
    if (!settings.shown.step.empty()) show_layer(graph, settings, library);
    convert_colour(graph, settings, layers, library);
    return graph;
}

}  // namespace baton::runtime
