// The one list of back ends.
#pragma once

#include "interop/backend.hpp"

namespace baton::backends {

/// In the order that `auto` prefers them. Starts no driver.
interop::Backends all();

std::shared_ptr<interop::Backend> make_opencl();
std::shared_ptr<interop::Backend> make_cuda();

}  // namespace baton::backends
