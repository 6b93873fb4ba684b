// The values that a graph does not compute: the frame, the caller's layers, and last frame's state.
#pragma once

#include "compiler/plan/graph.hpp"

namespace baton::plan {

class GivenValues {
public:
    GivenValues(const PixelRequest& request, Assembly& assembly, Graph& graph)
        : request_(request), assembly_(assembly), graph_(graph) {}

    /// It is added to the graph only once. `trusted` says that baton itself wrote its pixels.
    ValueId of(Resource resource, bool trusted = false, bool as_data = false);
    /// The request's picture or input that the edge names, or the blue noise, if there is one.
    std::optional<ValueId> supplied(const effect::Edge& edge);

private:
    ValueId blue_noise();

    const PixelRequest& request_;
    Assembly& assembly_;
    Graph& graph_;
    /// One resource can be two values: a colour, and data.
    std::map<std::tuple<Resource::Role, std::string, Space>, ValueId> given_;
};

}  // namespace baton::plan
