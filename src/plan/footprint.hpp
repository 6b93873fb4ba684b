// Finds how far a block reads into a layer of twice its size, as one that builds a pyramid does.
#pragma once

#include <optional>

#include "baton/image.hpp"
#include "lang/tree.hpp"

namespace baton::plan {

/// The reach beyond the four pixels under the block's own, if every read of the binding is at
/// `2 * @ixy` plus a small constant.
std::optional<Size> reach_when_halving(const lang::FunctionPtr& block, int binding);

}  // namespace baton::plan
