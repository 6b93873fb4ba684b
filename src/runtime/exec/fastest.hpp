// The back end "fastest": times a recipe's own chains in the likely modes.
#pragma once

#include "runtime/exec/build.hpp"

namespace baton::runtime {

struct Verdict {
    Mode mode;
    std::string account;  ///< What was measured, for people.
};

/// Equal for two recipes if they differ only in values and in the mode that was chosen.
std::string subject_of(const Recipe& recipe);

/// It touches no job's state, and blocks. With `Settings::cache_on_disk`, it remembers the verdict
/// for these devices, drivers, chains and size.
Verdict find_fastest(const Recipe& recipe, Size size, effect::Library& library, Modes& modes,
                     Compiler& compiler, const Needs& needs);

}  // namespace baton::runtime
