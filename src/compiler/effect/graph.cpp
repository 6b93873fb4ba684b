#include "compiler/effect/graph.hpp"

#include <algorithm>
#include <cmath>

#include "compiler/effect/cube.hpp"
#include "core/error.hpp"
#include "core/limits.hpp"

namespace baton::effect {

Table ramp_table(const Binding& binding, const Numbers& keys) {
    const std::size_t stride = binding.type.components + 1;
    const std::size_t count = keys.size() / stride;
    // Always the full size, so that adding a key allocates nothing on the device.
    std::vector<float> table(1 + 5 * limits::ramp_keys);
    table[0] = static_cast<float>(count);
    for (std::size_t i = 0; i < keys.size(); ++i) {
        table[1 + i / stride * 5 + i % stride] = static_cast<float>(keys[i]);
    }
    return std::make_shared<const std::vector<float>>(std::move(table));
}

void check_radius(const Effect& effect, const Binding& binding, std::span<const double> value) {
    if (!binding.is_radius || std::abs(value[0]) <= binding.max) return;
    bad_input("{}: {} is a radius, which cannot be above its maximum of {}", effect.name,
              binding.name, binding.max.value_or(0));
}

Instance instantiate(std::shared_ptr<const Effect> effect) {
    Instance instance{.effect = std::move(effect)};
    for (const Binding& binding : instance.effect->bindings) {
        const int index = static_cast<int>(instance.values.size());
        instance.values.push_back(binding.initial);
        if (binding.kind == Binding::Kind::ramp) {
            instance.tables[index] = ramp_table(binding, binding.initial);
        } else if (binding.kind == Binding::Kind::lut) {
            instance.tables[index] = std::make_shared<const std::vector<float>>(identity_cube());
            instance.absent_luts.insert(index);
        }
    }
    return instance;
}

Edge Instance::input(const Binding& layer) const {
    if (layer.kind != Binding::Kind::layer || (layer.writable && layer.source != "src")) return {};
    if (!meets(layer.when)) return {};
    const auto found = inputs.find(layer.source);
    const Edge edge = found != inputs.end() ? found->second : Edge::supplied(layer.source);
    const bool wants_numbers = layer.type.is_integer() && layer.source != "src";
    return wants_numbers && edge.kind == Edge::Kind::supplied ? Edge::supplied(edge.name, true)
                                                              : edge;
}

Edge EffectGraph::append(Instance node) {
    node.inputs.try_emplace("src", output);
    return output = insert(nodes.size(), std::move(node));
}

Edge EffectGraph::insert(std::size_t position, Instance node) {
    node.id = static_cast<NodeId>(nodes.size());
    node.inputs.try_emplace("src", Edge::frame());
    return Edge::from(nodes.insert(nodes.begin() + position, std::move(node))->id);
}

std::set<Edge> EffectGraph::edges() const {
    std::set<Edge> all{output};
    for (const Instance& node : nodes) {
        all.insert(node.inputs.at("src"));
        for (const Binding& layer : node.effect->bindings) all.insert(node.input(layer));
    }
    return all;
}

void EffectGraph::redirect(const Edge& from, const Edge& to, std::size_t first) {
    for (Instance& node : std::span(nodes).subspan(first)) {
        if (node.inputs.at("src") == from) node.inputs["src"] = to;
        for (const Binding& layer : node.effect->bindings) {
            if (node.input(layer) == from) node.inputs[layer.source] = to;
        }
    }
    if (output == from) output = to;
}

}  // namespace baton::effect
