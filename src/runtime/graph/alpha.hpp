// Converts alpha in a chain, only where neighbours want it differently.
#pragma once

#include "runtime/exec/job.hpp"

namespace baton::runtime {

/// The steps, with those of cl/runtime/alpha.cl between them. They fuse like any other.
Steps with_alpha_conversions(Steps steps, const Settings& settings, effect::Library& library);

}  // namespace baton::runtime
