// The values that a graph does not compute: the frame, the caller's layers, and last frame's state.
#pragma once

#include "compiler/plan/graph.hpp"

namespace baton::plan {

class GivenValues {
public:
    GivenValues(const PixelRequest& request, Assembly& assembly, Graph& graph)
        : request_(request), assembly_(assembly), graph_(graph) {}

    /// It is added to the graph only once. `trusted` says that baton itself wrote its pixels.
    ValueId of(Resource resource, bool trusted = false);
    /// The request's picture or input of that name, or the blue noise, if there is one.
    std::optional<ValueId> supplied(const std::string& name);

private:
    ValueId blue_noise();

    const PixelRequest& request_;
    Assembly& assembly_;
    Graph& graph_;
    std::map<std::pair<Resource::Role, std::string>, ValueId> given_;
};

}  // namespace baton::plan
