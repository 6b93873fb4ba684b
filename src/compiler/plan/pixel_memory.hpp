// Loads and stores pixels in each format, in buffers and images.
#pragma once

#include "compiler/plan/pixel_kernel.hpp"

namespace baton::plan {

/// A float4, or an int4 if the format holds whole numbers, from a position that is inside. Floats
/// keep any NaN; halves are made finite, unless they are `trusted` to be.
Expr load_pixel(const KernelContext& context, int resource, const Expr& at, bool trusted);
/// Integers and halves are limited here. For floats the colour must be finite already.
void store_pixel(const KernelContext& context, Builder& out, int resource, const Expr& at,
                 const Expr& colour);

/// `at` moved inside `size`, by the phase's border on each axis.
Expr bordered(const Phase& phase, const Expr& at, const Expr& size);

/// The first pixel under a position, or the one over it, that many levels finer.
Expr at_level(const Expr& at, int level);

/// The pixels of the resource that each pixel of a shrinking kernel reads, if that is known.
std::optional<int> taps_in(const KernelContext& context, int resource);

}  // namespace baton::plan
