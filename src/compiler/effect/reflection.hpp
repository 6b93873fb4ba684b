// An effect as the public interface shows it.
#pragma once

#include "baton/reflection.hpp"
#include "compiler/effect/effect.hpp"

namespace baton::effect {

EffectInfo info_of(const Effect& effect);

}  // namespace baton::effect
