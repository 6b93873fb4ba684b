// The rewrite that converts alpha.

#include <algorithm>

#include "compiler/passes/ranges.hpp"
#include "core/format.hpp"
#include "runtime/graph/rewrites.hpp"

namespace baton::runtime {
namespace {

using effect::Binding;
using effect::Effect;
using effect::Instance;

/// The choices of `to` in cl/runtime/alpha.cl.
enum class To { premultiplied, straight_effect, straight_result };

bool reads_others(const Effect& effect, const std::function<bool(const Binding&)>& among) {
    return std::ranges::any_of(*effect.code, [&](const effect::Block& block) {
        return std::ranges::any_of(block.uses, [&](const auto& use) {
            return use.second.reads_others && among(effect.bindings[use.first]);
        });
    });
}

/// True if a pixel of its result may show a far part of the picture.
bool moves_pixels(const Effect& effect) {
    const auto far = [](const Binding& each) { return each.source == "src" && !each.radius; };
    const auto reframes = [](const Binding& result) { return result.size || result.origin; };
    return effect.is_shader || !effect.calls.empty() || reads_others(effect, far) ||
           (effect.result() >= 0 && reframes(effect.bindings[effect.result()]));
}

/// True if it may make an opaque picture transparent, as a keyer does. A filter of premultiplied
/// pixels is trusted not to, unless it reads emptiness beyond the edge.
bool cuts_out(const Effect& effect) {
    // Of native code that writes the result, nothing is known.
    if (std::ranges::any_of(effect.calls, [&](const effect::Block& call) {
            return call.uses.contains(effect.result());
        }))
        return true;
    const auto stays_inside = [](const Binding& each) {
        return each.source == "src" && each.border != effect::Border::constant;
    };
    if (effect.alpha == Alpha::premultiplied && reads_others(effect, stays_inside)) return false;
    const auto opaque = [&](const lang::Node& access) {
        passes::Range range = passes::anything(access.type);
        const int index = access.picks[0];
        if (access.member == "coverage" && effect.bindings[index].source == "src") range = {{0, 0}};
        if (range.size() == 4 && index >= 0 && effect.bindings[index].source == "src" &&
            effect.bindings[index].border != effect::Border::constant)
            range[3] = {1, 1};
        return range;
    };
    return std::ranges::any_of(*effect.code, [&](const effect::Block& block) {
        const passes::Range set =
            passes::find_ranges(block.function, opaque, 1).written[effect.result()];
        return set.size() == 4 && !set[3].within(1, 1);
    });
}

/// Goes through the nodes in order, and follows what the alpha of each image is.
class AlphaConverter {
public:
    AlphaConverter(EffectGraph& graph, Alpha frame, const ColourLayers& layers,
                   effect::Library& library)
        : graph_(graph), layers_(layers), library_(library), states_{{Edge::frame(), {frame}}} {}

    void run(Alpha result) {
        for (; next_ < graph_.nodes.size(); ++next_) {
            // Conversions are inserted before it meanwhile.
            Instance node = graph_.nodes[next_];
            const State state = node.mixes() ? convert_mixer(node) : convert_step(node);
            states_[Edge::from(node.id)] = node.effect->yields_data ? State{} : state;
            for (int index = 0; index < std::ssize(node.effect->bindings); ++index) {
                if (node.effect->bindings[index].type.components == 4)
                    states_[Edge::from(node.id, index)] = {state.alpha};
            }
            graph_.nodes[next_] = std::move(node);
        }
        graph_.output = converted(graph_.output, result, To::straight_result);
    }

private:
    struct State {
        Alpha alpha = Alpha::none;
        /// The premultiplied source of a straight picture, until a step moves its pixels.
        Edge before{};
    };

    [[nodiscard]] State state_of(const Edge& edge) const {
        if (const auto known = states_.find(edge); known != states_.end()) return known->second;
        const auto given = layers_.find(edge.name);
        return {given == layers_.end() || edge.as_data ? Alpha::none : given->second.alpha};
    }

    Edge converted(const Edge& edge, Alpha wanted, To straight = To::straight_effect) {
        const State state = state_of(edge);
        if (!is_coverage(state.alpha) || !is_coverage(wanted) || state.alpha == wanted) return edge;
        const To to = wanted == Alpha::straight ? straight : To::premultiplied;
        Edge& made = conversions_[{edge, to}];
        if (made != Edge{}) return made;
        Instance node = helper_node(library_, "alpha", {{"to", {static_cast<double>(to)}}});
        node.inputs = {{"src", edge}, {"before", state.before}};
        made = graph_.insert(next_++, std::move(node));
        states_[made] = {wanted, wanted == Alpha::straight ? edge : Edge{}};
        return made;
    }

    State convert_step(Instance& step) {
        const Effect& effect = *step.effect;
        for (const Binding& layer : effect.bindings) {
            const Edge source = step.input(layer);
            if (layer.source == "src" || !is_coverage(state_of(source).alpha)) continue;
            step.inputs[layer.source] = converted(source, effect.alpha);
            step.covered.insert(layer.source);
        }
        Edge& input = step.inputs.at("src");
        input = converted(input, effect.alpha);
        State state = state_of(input);
        if (effect.alpha != Alpha::none && state.alpha == Alpha::opaque && cuts_out(effect))
            state.alpha = effect.alpha;
        if (state.before != Edge{} && moves_pixels(effect)) state.before = {};
        if (is_coverage(state.alpha)) step.covered.insert("src");
        return state;
    }

    /// It works with the kind of alpha that its step leaves, so that a mix of 1 changes nothing.
    State convert_mixer(Instance& node) {
        const State state = state_of(node.inputs.at("over"));
        node.inputs["src"] = converted(node.inputs.at("src"), state.alpha);
        node.inputs["mask"] = converted(node.inputs.at("mask"), Alpha::premultiplied);
        node.values[node.effect->find("alpha")] = {state.alpha == Alpha::straight ? 1.0 : 0.0};
        return state;
    }

    EffectGraph& graph_;
    const ColourLayers& layers_;
    effect::Library& library_;
    std::size_t next_ = 0;  ///< The node in hand.
    std::map<Edge, State> states_;
    std::map<std::pair<Edge, To>, Edge> conversions_;
};

}  // namespace

void convert_alpha(EffectGraph& graph, const Settings& settings, const ColourLayers& layers,
                   effect::Library& library) {
    const Alpha wanted = settings.out_format.alpha;
    AlphaConverter(graph, settings.format.alpha, layers, library)
        .run(wanted == Alpha::none ? settings.format.alpha : wanted);
}

}  // namespace baton::runtime
