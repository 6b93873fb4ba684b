// Writes out the short loops whose iterations are known.
#pragma once

#include "compiler/lang/tree.hpp"

namespace baton::passes {

/// Left alone, drivers keep a loop over nine taps, and then cannot fold its offsets and weights or
/// share a row's clamp and address. GLSL has no way to ask them. A loop stays if a pixel's values
/// can break or continue it.
lang::FunctionPtr unroll(const lang::FunctionPtr& function);

/// True if the function, or one that it calls, has a loop.
bool has_loop(const lang::FunctionPtr& function);

}  // namespace baton::passes
