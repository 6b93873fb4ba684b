// Spells out what a target lacks: vector operations lane by lane, and built-ins by their
// definitions in cl/runtime/.
#pragma once

#include "compiler/lang/tree.hpp"

namespace baton::passes {

/// True if the target can print the node as it is. It must take every operator on scalars of at
/// least 32 bits. It is not asked about a vector made of its scalars, nor about one lane of one.
using Ability = std::function<bool(const lang::Node&)>;

/// Kernels that are lowered together share the functions that this adds.
std::vector<lang::Entry> lower(std::vector<lang::Entry> entries, const Ability& has);

}  // namespace baton::passes
