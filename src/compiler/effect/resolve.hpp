// From a chain's steps, whose values are text, to instances of parsed effects.
#pragma once

#include "compiler/effect/library.hpp"

namespace baton::effect {

/// The enabled steps. `iterations` goes to those that iterate; in a chain of deformers where none
/// does, it goes to all.
std::vector<Instance> resolve(Library& library, const Chain& chain, Library::Kind kind,
                              int iterations = 1);

/// Reads the pictures that the effect's file names, unless the settings have layers for them.
void import_pictures(Library& library, Instance& instance);

}  // namespace baton::effect
