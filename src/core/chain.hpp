// Questions about a chain that need none of its effects' files.
#pragma once

#include <algorithm>

#include "baton/settings.hpp"

namespace baton {

/// True if any step has keyframes, even a step that is disabled.
inline bool has_keys(const Chain& chain) {
    return std::ranges::any_of(chain, [](const Step& step) { return !step.keys.empty(); });
}

}  // namespace baton
