// A chain as a graph: each node is one use of an effect, and each edge is an image.
#pragma once

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "compiler/effect/effect.hpp"

namespace baton::effect {

using Table = std::shared_ptr<const std::vector<float>>;

enum class NodeId : int {};

/// Where one of a node's layers comes from.
struct Edge {
    enum class Kind {
        none,      ///< Nowhere, which only an optional layer allows.
        frame,     ///< The frame as it came in.
        supplied,  ///< The picture or input called `name`.
        node,      ///< What `node` leaves in its binding `layer`, or its result if that is -1.
    };
    Kind kind = Kind::none;
    NodeId node{};
    int layer = -1;
    std::string name{};
    bool as_data =
        false;  ///< A supplied layer's stored numbers are read, whatever its colour space.

    static Edge frame() { return {Kind::frame}; }
    static Edge supplied(std::string name, bool as_data = false) {
        as_data &= !is_surface_layer(name);
        return {.kind = Kind::supplied, .name = std::move(name), .as_data = as_data};
    }
    static Edge from(NodeId node, int layer = -1) { return {Kind::node, node, layer}; }
    auto operator<=>(const Edge&) const = default;
};

/// A step, with its effect found and its values read. It is a node of an `EffectGraph`.
struct Instance {
    std::shared_ptr<const Effect> effect{};
    std::vector<Numbers> values{};  ///< By the binding's index.
    std::map<int, Table> tables{};  ///< Ramps and LUTs, as kernels read them.
    std::set<int> absent_luts{};
    std::set<int> given_attributes{};  ///< Attributes that take `values` if the mesh lacks them.
    /// Pictures that the effect's file imports, by the names of their edges.
    std::map<std::string, std::shared_ptr<const Image>> pictures{};
    int iterations = 1;
    int points = 0;          ///< Overrides the effect's `#points`.
    std::string identity{};  ///< Unique in its chain; names the state that it keeps.
    NodeId id{};
    /// By `Binding::source`. A layer that is not here is the supplied one of that name.
    std::map<std::string, Edge> inputs{};
    /// The place in the user's chain of the step that it is, or that it mixes; -1 for another node
    /// that baton adds.
    int position = -1;
    /// Set for a node of cl/runtime/mix.cl: the key that holds the strength in its step's values.
    std::string mix_key{};
    /// The sources of the layers whose alpha is straight or premultiplied.
    std::set<std::string> covered{};

    [[nodiscard]] bool mixes() const { return !mix_key.empty(); }
    [[nodiscard]] bool meets(const Condition& condition) const {
        return condition.parameter < 0 ||
               std::ranges::count(condition.choices, values[condition.parameter][0]) > 0;
    }
    [[nodiscard]] bool works_on_display_values() const {
        return effect->display && meets(*effect->display);
    }
    /// The edge that a layer reads. A layer that the effect writes has none, unless it is `src`.
    [[nodiscard]] Edge input(const Binding& layer) const;
    bool operator==(const Instance&) const = default;
};

/// What a chain computes: nodes, each of which reads only those before it, and one output.
struct EffectGraph {
    /// Each step of the chain reads the one before.
    EffectGraph(std::vector<Instance> chain = {}) {
        for (Instance& step : chain) append(std::move(step));
    }

    /// Adds a node at the end, and makes it the output. Its `src` defaults to the old output.
    Edge append(Instance node);
    /// Adds a node before the one at `position`. Its `src` defaults to the frame.
    Edge insert(std::size_t position, Instance node);
    /// All that the nodes read, and the output.
    [[nodiscard]] std::set<Edge> edges() const;
    [[nodiscard]] bool reads(const Edge& edge) const { return edges().contains(edge); }
    /// The output, and the nodes from `first` on, read `to` wherever they read `from`.
    void redirect(const Edge& from, const Edge& to, std::size_t first);
    bool operator==(const EffectGraph&) const = default;

    std::vector<Instance> nodes;
    Edge output = Edge::frame();
};

/// Throws if the value is too large for a binding that is a radius.
void check_radius(const Effect& effect, const Binding& binding, std::span<const double> value);

/// An instance of `effect` with every value at its default.
Instance instantiate(std::shared_ptr<const Effect> effect);

/// The keys of a ramp, as kernels read them.
Table ramp_table(const Binding& binding, const Numbers& keys);

}  // namespace baton::effect
