// The rows of the OpenCL back end's table. Each comes from the file of its name.
#pragma once

#include "device/interop/route.hpp"

namespace baton::backends::opencl {

interop::RouteSpec texture_route();
interop::RouteSpec pbo_route();
interop::RouteSpec map_route();
interop::RouteSpec svm_route();
interop::RouteSpec external_route();

}  // namespace baton::backends::opencl
