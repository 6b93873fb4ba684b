// The options that refer to other bindings: a layer's `radius=`, `size=`, `levels=` and `when=`;
// and a block's `repeat`.
#pragma once

#include "compiler/effect/effect.hpp"

namespace baton::effect {

/// Adds a binding for each level of each pyramid but its finest.
void add_levels(Effect& effect);
/// `constants` must know the effect's bindings.
void apply_extent(Effect& effect, Binding& layer, const lang::Word& option, Constants& constants);
/// The tokens with an '@' before each name of a binding, which needs none in an option.
lang::Tokens with_references(const Effect& effect, const lang::Tokens& value);
/// True if the access is to a size, a length or a parameter that a user sets.
bool is_known_to_host(const Effect& effect, const lang::Node& access);
/// A scalar as an int. A real is rounded to the nearest whole number.
lang::Expr rounded(const lang::Expr& value);
/// Of a parameter's name and its choices, as in "a|b", with `separator` between the two.
std::optional<Condition> condition_of(const Effect& effect, std::string_view text, char separator);
/// A block's count as an int. Throws if the host cannot work it out, or if the block cannot repeat.
lang::Expr checked_repeats(const Effect& effect, const Block& block, const lang::Expr& count);

}  // namespace baton::effect
