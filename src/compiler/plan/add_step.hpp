// Adds one step of a chain to the graph: a stage for each pass, and a value for each layer that it
// writes.
#pragma once

#include <functional>

#include "compiler/plan/given_values.hpp"
#include "compiler/plan/graph.hpp"

namespace baton::plan {

/// What the chain so far has at the ends of the edges that a step may name.
struct Edges {
    std::function<std::optional<ValueId>(const effect::Edge&)> value_of;
    std::function<Framing(const effect::Edge&)> framing_of;
};

/// The graph that is being built, with what its steps share.
struct GraphInProgress {
    const PixelRequest& request;
    Assembly& assembly;
    Graph& graph;
    GivenValues& given;
    Edges edges;
};

struct AddedStep {
    std::map<int, ValueId> layers;  ///< The last value of each binding.
    Extent input;                   ///< The size of the picture that it was given.
    Expr origin;                    ///< Of its result within that picture, if it crops.
};

/// The step takes `graph.result`, which has that framing, and leaves its own result there.
AddedStep add_step(const GraphInProgress& progress, const effect::Instance& instance,
                   Framing& framing);

}  // namespace baton::plan
