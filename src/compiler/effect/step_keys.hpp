// The keys that belong to a step itself, whatever parameters its effect has.
#pragma once

#include "baton/links.hpp"
#include "compiler/effect/graph.hpp"

namespace baton::effect {

/// The key without a leading "step.", which reaches the step's own key, such as `iterations`, even
/// if the effect binds that name.
std::string_view without_step_prefix(std::string_view key);

struct StepKey {
    std::string_view name;
    bool (*suits)(const Effect& effect);
    /// Throws if the text is no value for this key. Links are only checked here, since they take
    /// effect in runtime/graph/links.cpp.
    void (*set)(Instance& step, const std::string& text);
};

/// The key may have the prefix. Null if a step with this effect has no such key.
const StepKey* find_step_key(std::string_view key, const Effect& effect);
std::vector<std::string> step_keys_for(const Effect& effect);

/// True if a key of that name can bind the layer to a named result.
bool takes_link(const Binding& binding);
/// True if the text, given to an optional layer, names an image and is no constant for it.
bool is_image_name(std::string_view text);
/// Throws unless it is from 0 to 1.
double checked_mix(double mix);

}  // namespace baton::effect
