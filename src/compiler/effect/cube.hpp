// Colour look-up tables in the .cube formats of Adobe (Iridas) and DaVinci Resolve.
#pragma once

#include <string_view>
#include <vector>

namespace baton::effect {

/// Parses normalised `text` into the floats that `lut` in cl/runtime/kernels.cl reads: for the 1D
/// table and then the 3D one, a size (0 if absent), the domain's minimum and its maximum, and a
/// spare; then the 1D entries and the 3D entries as RGB triples, red changing fastest. Errors name
/// `path` and the line.
std::vector<float> parse_cube(std::string_view text, std::string_view path);

/// The table that changes nothing.
std::vector<float> identity_cube();

}  // namespace baton::effect
