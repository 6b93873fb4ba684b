// A mesh as deformers' kernels read it.
#pragma once

#include "compiler/plan/plan.hpp"

namespace baton::runtime {

/// Throws unless the mesh is within the limits, its attributes have a value for each point, and its
/// indices name points.
void check_mesh(const Mesh& mesh);

/// The bytes of a `Role::rest` resource: an attribute in floats or doubles, or an array attribute
/// as cl/runtime/kernels.cl lays it out.
std::vector<std::byte> rest_attribute(const Mesh& mesh, const plan::Resource& resource);

}  // namespace baton::runtime
