// Builds one pixel kernel.
#pragma once

#include "compiler/plan/fusion.hpp"

namespace baton::plan {

struct KernelContext {
    const PixelRequest& request;
    const Graph& graph;
    const Fusion& fusion;
    const Group& group;
    Assembly& assembly;
};

void add_pixel_kernel(const KernelContext& context);
/// For a group that is one pass of a fragment shader.
void add_drawing(const KernelContext& context);
/// For a group that is one `#launch` or `#call`.
void add_native_kernel(const KernelContext& context);

}  // namespace baton::plan
