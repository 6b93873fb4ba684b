// Decides which buffer or texture holds each value that passes between kernels.
#pragma once

#include "compiler/plan/fusion.hpp"

namespace baton::plan {

/// Fills in the resources. A temporary is reused once its last reader has run.
void assign_memory(Fusion& fusion, const Graph& graph, const PixelRequest& request,
                   std::vector<Resource>& resources);

}  // namespace baton::plan
