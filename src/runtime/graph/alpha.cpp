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
    return effect.shader || reads_others(effect, far) ||
           (effect.result() >= 0 && reframes(effect.bindings[effect.result()]));
}

/// True if it may make an opaque picture transparent, as a keyer does. A filter of premultiplied
/// pixels is trusted not to, unless it reads emptiness beyond the edge.
bool cuts_out(const Effect& effect) {
    const auto stays_inside = [](const Binding& each) {
        return each.source == "src" && each.border != effect::Border::constant;
    };
    if (effect.alpha == Alpha::premultiplied && reads_others(effect, stays_inside)) return false;
    const auto opaque = [&](const lang::Node& access) {
        passes::Range range = passes::anything(access.type);
        const int index = access.picks[0];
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

/// Builds the chain again, step by step, and follows what its alpha is.
class AlphaConverter {
public:
    AlphaConverter(Alpha frame, const ColourLayers& layers, effect::Library& library)
        : layers_(layers), library_(library), now_(frame) {}

    void add(Instance step) {
        const Effect& effect = *step.effect;
        if (effect.alpha != Alpha::none) {
            convert_layers(step);
            convert_chain(effect.alpha, To::straight_effect);
            if (now_ == Alpha::opaque && cuts_out(effect)) now_ = effect.alpha;
        }
        if (before_ != Edge{} && moves_pixels(effect)) before_ = {};
        step.coverage = is_coverage(now_);
        step.inputs.erase("src");
        graph_.append(std::move(step));
    }

    EffectGraph finish(Alpha wanted) {
        if (is_coverage(wanted)) convert_chain(wanted, To::straight_result);
        return std::move(graph_);
    }

private:
    Instance conversion(Alpha wanted, To straight, const Edge& source, const Edge& before) {
        Instance node = helper_node(
            library_, "alpha",
            {{"to",
              {static_cast<double>(wanted == Alpha::straight ? straight : To::premultiplied)}}});
        node.inputs = {{"src", source}, {"before", before}};
        return node;
    }

    void convert_chain(Alpha wanted, To straight) {
        if (!is_coverage(now_) || now_ == wanted) return;
        const Edge source = graph_.output;
        graph_.append(conversion(wanted, straight, source, before_));
        before_ = wanted == Alpha::straight ? source : Edge{};
        now_ = wanted;
    }

    void convert_layers(Instance& step) {
        const Alpha wanted = step.effect->alpha;
        for (const Binding& binding : step.effect->bindings) {
            const Edge source = step.input(binding);
            const auto given = layers_.find(source.name);
            if (given == layers_.end() || !is_coverage(given->second.alpha) ||
                given->second.alpha == wanted)
                continue;
            Edge& converted = converted_[source.name];
            if (converted == Edge{})
                converted = graph_.insert(graph_.nodes.size(),
                                          conversion(wanted, To::straight_effect, source, {}));
            step.inputs[binding.source] = converted;
        }
    }

    const ColourLayers& layers_;
    effect::Library& library_;
    EffectGraph graph_;
    Alpha now_;
    Edge before_;  ///< The premultiplied source of the straight picture, until a step resizes it.
    std::map<std::string, Edge> converted_;  ///< Each layer with the other kind of alpha.
};

}  // namespace

EffectGraph convert_alpha(const EffectGraph& graph, const Settings& settings,
                          const ColourLayers& layers, effect::Library& library) {
    AlphaConverter converter(settings.format.alpha, layers, library);
    for (const Instance& step : graph.nodes) converter.add(step);
    const Alpha wanted = settings.out_format.alpha;
    return converter.finish(wanted == Alpha::none ? settings.format.alpha : wanted);
}

}  // namespace baton::runtime
