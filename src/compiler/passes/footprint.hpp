// Finds where a block reads a layer, and what it writes to one.
#pragma once

#include <optional>
#include <set>

#include "baton/image.hpp"
#include "compiler/lang/tree.hpp"

namespace baton::passes {

/// The reach beyond the four pixels under the block's own, if every read of the binding is at
/// `2 * @ixy` plus a small constant.
std::optional<Size> reach_when_halving(const lang::FunctionPtr& block, int binding);
/// The reach beyond the one pixel over it, if every read is near `@ixy >> 1`.
std::optional<Size> reach_when_doubling(const lang::FunctionPtr& block, int binding);

/// How many pixels of the binding the block reads at most, if it has only short loops.
std::optional<int> pixels_read(const lang::FunctionPtr& block, int binding);

struct FixedRead {
    Size offset;  ///< From the block's own pixel. Either part can be negative.
    lang::Location at;
};

/// The reads of the binding that are at `@ixy` plus a constant, short loops included.
std::vector<FixedRead> fixed_reads(const lang::FunctionPtr& block, int binding);

/// Turns each read of the bindings that is at `@ixy` plus a constant into an access "tap", whose
/// operand is that constant. Unroll the block first. Also gives the number of different taps.
std::pair<lang::FunctionPtr, std::size_t> mark_taps(const lang::FunctionPtr& block,
                                                    const std::set<int>& bindings);

/// True if the block cannot return early, and its last statements set both layers to one variable.
bool ends_by_setting_alike(const lang::Function& block, int binding, int other);

}  // namespace baton::passes
