// What a Pipeline hides, for the tests that must look at its plans and its device.
#pragma once

#include "api/cpp/parts.hpp"

namespace baton::test {

runtime::Tools& tools_of(const Pipeline& pipeline);
runtime::Executor& executor_of(const Pipeline& pipeline);
Toolchain toolchain_with(const Settings& settings, interop::Backends backends);

}  // namespace baton::test
