// Writes the text of one pixel kernel.
#pragma once

#include "plan/fusion.hpp"

namespace baton::plan {

struct KernelContext {
    const PixelRequest& request;
    const Graph& graph;
    const Fusion& fusion;
    const Group& group;
};

/// Appends the kernel's functions and entry point to `out`, and its tables to the plan's resources.
Kernel write_pixel_kernel(const KernelContext& context, Plan& plan, Writer& out);

}  // namespace baton::plan
