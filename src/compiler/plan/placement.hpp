// How memory holds a resource's pixels, and whether native code can take them as they are.
#pragma once

#include "compiler/plan/graph.hpp"

namespace baton::plan {

struct Placement {
    bool is_image = false;
    bool flipped = false;  ///< The top row comes first.
    bool padded = false;   ///< See `Pitches`.

    bool operator==(const Placement&) const = default;
};
Placement placement_of(const Resource& resource, const PixelRequest& request);

/// How state, or an intermediate that a loop samples, is kept if only generated kernels use it.
Texture usual_texture(Format format, const Extent& extent, const PixelRequest& request);

/// Memory that only this value has, in the layer's form. `id` makes its name unique.
Resource own_memory(ValueId id, const Value& value, const effect::Binding& layer);

/// True if the unit's native code can be given that memory as the layer.
bool serves_as(const Resource& memory, const effect::Binding& layer, const Unit& unit,
               const PixelRequest& request);

/// True if a call in that round may write over the value: the step itself has just stored it, and
/// no kernel that might be launched later reads it.
bool can_overwrite(const Graph& graph, ValueId id, int step, Round round);

/// Takes from the stage's outputs each layer that it sets to the same pixel as a layer of state, so
/// that the pixel is stored once. Gives the state's value for each such binding.
std::map<int, ValueId> merge_into_state(const Graph& graph, Stage& stage);

/// Lets native code that makes the chain's result write it to the caller's memory, if it can.
void store_result_directly(Graph& graph, const PixelRequest& request);

/// Call it once the last step's stages are all there. If one of its cached layers depends on
/// something that comes with each frame, or is written more than once in a frame, none is cached.
void settle_caching(Graph& graph, StageId first);

}  // namespace baton::plan
