#include "compiler/plan/graph.hpp"

#include <algorithm>

#include "compiler/passes/unroll.hpp"
#include "compiler/plan/add_step.hpp"
#include "compiler/plan/gates.hpp"
#include "compiler/plan/placement.hpp"
#include "core/error.hpp"
#include "core/limits.hpp"

namespace baton::plan {
namespace {

using effect::Binding;
using effect::Edge;
using effect::error_at;
using passes::Range;
using Role = Resource::Role;

class GraphBuilder {
public:
    GraphBuilder(const PixelRequest& request, Assembly& assembly)
        : request_(request), assembly_(assembly) {}

    Graph run() {
        frame_ =
            request_.format
                ? given_.of({.role = Role::frame, .name = "frame", .format = *request_.format})
                : graph_.add(
                      {.kind = Value::Kind::constant, .label = "black", .range = Range(4, {0, 1})});
        const GraphInProgress progress{request_,
                                       assembly_,
                                       graph_,
                                       given_,
                                       {std::bind_front(&GraphBuilder::value_of, this),
                                        std::bind_front(&GraphBuilder::framing_of, this)}};
        for (const effect::Instance& node : request_.graph.nodes) {
            const ValueId before = start_from(node.inputs.at("src"));
            const AddedStep step = add_step(progress, node, framing_);
            Value& made = graph_.values[graph_.result];
            if (graph_.result != before) {
                if (node.effect->yields_data && made.space != Space::whole)
                    made.space = Space::data;
                reframe(graph_.units.back(), step.origin);
            }
            if (node.mixes()) note_mixed_sizes(node, step.input);
            finished_[node.id] = {graph_.result, step.layers, framing_, node.effect->name};
        }
        start_from(request_.graph.output);
        // The last stage is limited by the result's format, not by that of an intermediate.
        Value& result = graph_.values[graph_.result];
        if (result.kind == Value::Kind::computed && !result.resource &&
            result.space != Space::whole &&
            !graph_.units[result.step].binding(result.binding).format)
            result.format =
                request_.out_format == Format::rgba16f ? Format::rgba16f : Format::rgba32f;
        store_result_directly(graph_, request_);
        assembly_.plan.region = framing_.region();
        mark(graph_.result);
        for (int v = 0; request_.keep_unused && v < graph_.values.size(); ++v) mark(ValueId{v});
        add_gates(graph_, assembly_);
        return std::move(graph_);
    }

private:
    std::optional<ValueId> value_of(const Edge& edge) {
        if (edge.kind == Edge::Kind::none) return std::nullopt;
        if (edge.kind == Edge::Kind::frame) return frame_;
        if (edge.kind == Edge::Kind::supplied) return given_.supplied(edge);
        const Finished& node = finished_.at(edge.node);
        return edge.layer < 0 ? node.result : node.layers.at(edge.layer);
    }

    Framing framing_of(const Edge& edge) {
        if (edge.kind == Edge::Kind::node) return finished_.at(edge.node).framing;
        if (edge.kind == Edge::Kind::frame) return {};
        return Framing(graph_.values[value_of(edge).value()].extent);
    }

    /// Makes the edge's image the picture so far, with the framing that it has.
    ValueId start_from(const Edge& edge) {
        framing_ = framing_of(edge);
        return graph_.result = value_of(edge).value();
    }

    void note_mixed_sizes(const effect::Instance& node, const Extent& input) {
        const Finished& step = finished_.at(node.inputs.at("over").node);
        const Extent& result = graph_.values[step.result].extent;
        if (result != input) assembly_.plan.mixed_sizes.push_back({step.effect, input, result});
    }

    /// Follows what the step has done to the picture's edges and size.
    void reframe(const Unit& unit, const Expr& origin) {
        const Extent& extent = graph_.values[graph_.result].extent;
        const Binding& result = unit.binding(unit.effect().result());
        if (!result.origin) return framing_.resize(extent);
        if (unit.instance->iterations > 1)
            error_at(result.at, "an effect with an origin cannot have iterations");
        framing_.crop(assembly_, origin, extent);
    }

    void mark(ValueId id) {
        Value& value = graph_.values[id];
        if (std::exchange(value.live, true)) return;
        if (graph_.follows.contains(id)) mark(graph_.follows[id]);
        if (value.kind != Value::Kind::computed ||
            std::exchange(graph_.stages[value.stage].live, true))
            return;
        const Stage& stage = graph_.stages[value.stage];
        for (const Input& input : stage.inputs) mark(input.value);
        // Native code cannot be told to leave a layer out.
        if (graph_.block_of(stage).call)
            std::ranges::for_each(stage.outputs, [&](ValueId each) { mark(each); });
    }

    const PixelRequest& request_;
    Assembly& assembly_;
    Graph graph_;
    GivenValues given_{request_, assembly_, graph_};
    ValueId frame_{};
    /// What a node has left for later ones to read.
    struct Finished {
        ValueId result;
        std::map<int, ValueId> layers;
        Framing framing;
        std::string effect;
    };
    std::map<effect::NodeId, Finished> finished_;
    Framing framing_;
};

}  // namespace

const Input* Stage::input(int binding) const {
    const auto found = std::ranges::find(inputs, binding, &Input::binding);
    return found == inputs.end() ? nullptr : &*found;
}

ValueId Graph::add(Value value) {
    if (std::cmp_greater(values.size(), limits::chain_stages))
        bad_input("the chain has more than {} stages", limits::chain_stages);
    return values.add(std::move(value));
}

void Graph::relocate(ValueId id, const Resource& resource) {
    for (;;) {
        Value& value = values[id];
        value.resource = resource;
        const Stage& stage = stages[value.stage];
        const Input* overwritten = block_of(stage).call ? stage.input(value.binding) : nullptr;
        if (overwritten == nullptr) return;
        id = overwritten->value;
    }
}

bool Graph::has_loop(const Stage& stage) const {
    return passes::has_loop(block_of(stage).function);
}

Graph build_graph(const PixelRequest& request, Assembly& assembly) {
    return GraphBuilder(request, assembly).run();
}

}  // namespace baton::plan
