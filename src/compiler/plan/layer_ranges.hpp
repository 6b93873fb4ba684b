// What a layer can hold, and what a stage can read of it. Guards are left out where these allow.
#pragma once

#include "compiler/plan/graph.hpp"

namespace baton::plan {

/// The range of pixels in memory. `trusted` ones are known to be finite.
passes::Range stored_range(Format format, bool trusted);
/// The range of what `as_pixel` gives.
passes::Range pixel_range(passes::Range range);
/// The range of a layer that no block has written yet.
passes::Range constant_range(const effect::Binding& binding);
/// The range of an `@` access in a stage whose inputs are known.
passes::Range range_of(const Graph& graph, Assembly& assembly, const Stage& stage,
                       const lang::Node& access);

}  // namespace baton::plan
