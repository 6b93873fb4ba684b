// Joins the steps of a chain into a graph, as their keys `as`, `from`, `mask` and `mix` say.
#include <algorithm>

#include "compiler/effect/reflection.hpp"
#include "compiler/effect/resolve.hpp"
#include "compiler/effect/step_keys.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "runtime/graph/rewrites.hpp"

namespace baton::runtime {
namespace {

using effect::Binding;
using effect::Instance;

class Linker {
public:
    Linker(const Chain& chain, const std::set<std::string>& outside, effect::Library& library)
        : chain_(chain), outside_(outside), library_(library) {
        for (const Step& step : chain) {
            StepLinks& links = links_.emplace_back(library.links_of(step));
            const auto twin = named_step(links_, static_cast<int>(links_.size()) - 1, links.as);
            if (twin)
                bad_input("{} and {} both name their result '{}'", chain[*twin].effect, step.effect,
                          links.as);
        }
    }

    EffectGraph run(std::vector<Instance> enabled) {
        auto next = enabled.begin();
        for (const Step& step : chain_) {
            const std::string& from = links_[results_.size()].from;
            if (step.enabled) {
                add(std::move(*next++));
            } else {
                // It passes its input on, as it would at a mix of 0.
                if (const std::optional<Edge> input = find(from); input && *input != Edge{})
                    graph_.output = *input;
                results_.push_back({graph_.output});
            }
        }
        return std::move(graph_);
    }

private:
    struct Result {
        Edge picture;
        std::optional<std::size_t> node{};  ///< The step's own, unless it is disabled.
    };

    [[nodiscard]] int position() const { return static_cast<int>(results_.size()); }

    /// The edge is empty for a layer of a disabled step.
    [[nodiscard]] std::optional<Edge> find(const std::string& name) const {
        if (name == frame_name) return Edge::frame();
        if (const std::optional<int> step = named_step(links_, position(), name)) {
            const Result& result = results_[*step];
            if (name == links_[*step].as) return result.picture;
            if (!result.node) return Edge{};
            const Instance& node = graph_.nodes[*result.node];
            const int layer = node.effect->find(name.substr(name.find('.') + 1));
            if (layer >= 0 && is_named(node.effect->bindings[layer]))
                return Edge::from(node.id, layer);
        }
        return outside_.contains(name) ? std::optional(Edge::supplied(name)) : std::nullopt;
    }

    static bool is_named(const Binding& layer) {
        return layer.kind == Binding::Kind::layer && layer.writable && !layer.scattered;
    }

    [[noreturn]] void refuse(const std::string& key, const std::string& name) const {
        const std::string where = fmt::format("{}: {}={}", chain_[position()].effect, key, name);
        std::vector<std::string> known;
        if (const std::optional<int> step = named_step(links_, position(), name)) {
            for (const Binding& layer :
                 graph_.nodes[results_[*step].node.value()].effect->bindings) {
                if (is_named(layer) && layer.finest < 0)
                    known.push_back(links_[*step].as + "." + layer.name);
            }
            bad_input("{}: {} writes no such layer{}", where, chain_[*step].effect,
                      suggestion(name, known));
        }
        if (const std::optional<int> step =
                named_step(links_, static_cast<int>(links_.size()), name)) {
            bad_input("{}: '{}' is the result of {}; a step can read only the steps before it",
                      where, links_[*step].as,
                      *step == position()
                          ? "this step itself"
                          : fmt::format("step {}, {}", *step + 1, chain_[*step].effect));
        }
        known.emplace_back(frame_name);
        for (int step = 0; step < position(); ++step) {
            if (!links_[step].as.empty()) known.push_back(links_[step].as);
        }
        known.insert(known.end(), outside_.begin(), outside_.end());
        const std::string near = nearest(name, known);
        const std::string text = where + ": no result or layer has that name";
        if (!near.empty()) bad_input("{}; did you mean '{}'?", text, near);
        throw Error(
            Error::Kind::input, text,
            {is_surface_layer(name) ? Hint::Kind::give_camera_or_layer : Hint::Kind::give_layer,
             is_path(name) ? "NAME" : name});
    }

    [[nodiscard]] Edge edge_for(const std::string& key, const std::string& name,
                                bool is_optional) const {
        const std::optional<Edge> edge = find(name);
        if (!edge) refuse(key, name);
        if (*edge == Edge{} && !is_optional)
            bad_input("{}: {}={}: the step that writes it is disabled", chain_[position()].effect,
                      key, name);
        return *edge;
    }

    void add(Instance step) {
        const StepLinks& links = links_[position()];
        const effect::Effect& effect = *step.effect;
        step.inputs["src"] =
            links.from.empty() ? graph_.output : edge_for("from", links.from, false);
        for (const auto& [key, name] : links.layers) {
            const Binding& layer = effect.bindings[effect.find(key)];
            step.inputs[layer.source] =
                edge_for(key, name, layer.optional && layer.source != "src");
        }
        const Edge input = step.inputs.at("src");
        const std::size_t node = graph_.nodes.size();
        graph_.append(std::move(step));
        if (links.mixes) graph_.append(mixer(effect, input));
        results_.push_back({graph_.output, node});
    }

    Instance mixer(const effect::Effect& effect, const Edge& input) {
        const Step& step = chain_[position()];
        const std::string key = step_key(step, effect::info_of(effect), "mix");
        Instance node = helper_node(library_, "mix");
        if (step.values.contains(key))
            node.values[node.effect->find("mix")] = parse_value(Binding{}, step.values.at(key));
        node.position = position();
        node.mix_key = key;
        node.inputs = {{"src", input}, {"over", graph_.output}, {"mask", mask()}};
        return node;
    }

    /// A mask whose step is disabled masks nothing.
    [[nodiscard]] Edge mask() const {
        const std::string& name = links_[position()].mask;
        const std::optional<int> maker = named_step(links_, position(), name);
        if (name.empty() || (maker && !chain_[*maker].enabled)) return {};
        const Edge edge = edge_for("mask", name, true);
        return edge.kind == Edge::Kind::supplied ? Edge::supplied(edge.name, true) : edge;
    }

    const Chain& chain_;
    const std::set<std::string>& outside_;
    effect::Library& library_;
    std::vector<StepLinks> links_;
    std::vector<Result> results_;  ///< Of the steps so far.
    EffectGraph graph_;
};

}  // namespace

EffectGraph link_steps(const Chain& chain, int iterations, const std::set<std::string>& outside,
                       effect::Library& library) {
    std::vector<Instance> enabled =
        effect::resolve(library, chain, effect::Library::Kind::effects, iterations);
    return Linker(chain, outside, library).run(std::move(enabled));
}

}  // namespace baton::runtime
