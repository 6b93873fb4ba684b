// The shapes of work-groups, and the layout of their tiles.
#pragma once

#include "compiler/plan/fusion.hpp"

namespace baton::plan {

inline int divide_up(int a, int b) {
    return (a + b - 1) / b;
}

/// True if tiles with these margins fit side by side. `nested` tiles repeat their margin's work, so
/// they pay only around a larger block. `halves` says that all of them could hold halves.
bool fits_in_shared(const std::vector<Size>& margins, bool nested, bool halves,
                    const PixelRequest& request);

/// Sets the group's block and work-items, and the region, pitch and offset of its phases.
void choose_shape(Fusion& fusion, Group& group, const Graph& graph, const PixelRequest& request);

/// The phase's `Runs::weave`, once its outputs have their memory.
int weave_of(const Fusion& fusion, int phase, const std::vector<Resource>& resources,
             const PixelRequest& request);

}  // namespace baton::plan
