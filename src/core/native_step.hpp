// A step that C code gives, through the C interface or as a plug-in.
#pragma once

#include "baton/baton.h"
#include "baton/native.hpp"

namespace baton {

/// Copies the step's texts. Throws `usage` if it lacks a part that it needs.
std::shared_ptr<const NativeStep> native_step_of(const baton_step& step);

/// True if the two are one step. Those from C are if all their members are equal, so that settings
/// which are given again do not set the step up again.
bool is_same_step(const NativeStep& one, const NativeStep& other);

}  // namespace baton
