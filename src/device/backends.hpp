// The one list of back ends.
#pragma once

#include "device/interop/backend.hpp"

namespace baton::backends {

/// `Modes::all` keeps this order among routes of one kind. Starts no driver.
interop::Backends all();

std::shared_ptr<interop::Backend> make_opencl();
std::shared_ptr<interop::Backend> make_cuda();
std::shared_ptr<interop::Backend> make_gl();

}  // namespace baton::backends
