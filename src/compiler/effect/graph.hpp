// A chain as a graph: each node is one use of an effect, and each edge is an image.
#pragma once

#include <map>
#include <set>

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

    static Edge frame() { return {Kind::frame}; }
    static Edge supplied(std::string name) {
        return {.kind = Kind::supplied, .name = std::move(name)};
    }
    static Edge from(NodeId node, int layer = -1) { return {Kind::node, node, layer}; }
    bool operator==(const Edge&) const = default;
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
    int position = -1;  ///< The step's place in the user's chain; -1 for a node that baton adds.
    bool yields_data = false;  ///< The result is no colour, and is never converted.
    bool coverage = false;  ///< `@Coverage`: the alpha that it gets is straight or premultiplied.

    [[nodiscard]] bool works_on_display_values() const;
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
    [[nodiscard]] bool reads(const Edge& edge) const;
    /// The output, and the nodes from `first` on, read `to` wherever they read `from`.
    void redirect(const Edge& from, const Edge& to, std::size_t first);
    bool operator==(const EffectGraph&) const = default;

    std::vector<Instance> nodes;
    Edge output = Edge::frame();
};

/// Throws if the value is too large for a binding that is a radius.
void check_radius(const Effect& effect, const Binding& binding, double value);

/// An instance of `effect` with every value at its default.
Instance instantiate(std::shared_ptr<const Effect> effect);

/// The keys of a ramp, as kernels read them.
Table ramp_table(const Binding& binding, const Numbers& keys);

}  // namespace baton::effect
