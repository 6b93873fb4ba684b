// The keys that belong to a step itself, whatever parameters its effect has.
#pragma once

#include "compiler/effect/graph.hpp"

namespace baton::effect {

/// The key without a leading "step.", which reaches the step's own key, such as `iterations`, even
/// if the effect binds that name.
std::string_view without_step_prefix(std::string_view key);

struct StepKey {
    std::string_view name;
    bool (*suits)(const Effect& effect);
    /// Throws if the text is no value for this key.
    void (*set)(Instance& step, const std::string& text);
};

/// The key may have the prefix. Null if a step with this effect has no such key.
const StepKey* find_step_key(std::string_view key, const Effect& effect);

}  // namespace baton::effect
