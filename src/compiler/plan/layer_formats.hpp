// How the layers that effects write are stored, and what their pixels are in a kernel.
#pragma once

#include "compiler/plan/colour.hpp"
#include "compiler/plan/plan.hpp"

namespace baton::plan {

/// Of images between stages: halves, unless the frame is more precise than they are.
Format intermediate_format(const PixelRequest& request);
Format format_of(const effect::Binding& layer, const Extent& extent, const PixelRequest& request);
/// True if not even a tile in shared memory may round the layer to halves.
bool is_exact(const effect::Binding& layer);
/// The space in which a step reads and writes the layer, if it has its colours in `colours`.
inline Space space_for(const effect::Binding& layer, Space colours) {
    return layer.type.is_integer() ? Space::whole : layer.encoded ? Space::display : colours;
}
/// A layer's one to four components as a float4, or as an int4 if they are ints.
lang::Expr as_pixel(const lang::Expr& value);

}  // namespace baton::plan
