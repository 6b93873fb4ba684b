// Removes pointers, so that every target can run them and none can leave its object.
//
// A variable whose address is taken gets a number, and moves out of its function; nothing recurses,
// so one copy for each work-item is enough. A load or a store becomes a call that picks the object
// by its number and the part by its offset. Drivers fold that away wherever they can see both.
#pragma once

#include "compiler/lang/tree.hpp"

namespace baton::passes {

/// `puns` says that a pointer may have another type than what it points to.
lang::FunctionPtr lower_pointers(const lang::FunctionPtr& function, bool puns);

}  // namespace baton::passes
