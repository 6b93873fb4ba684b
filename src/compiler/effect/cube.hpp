// Colour look-up tables in the .cube formats of Adobe (Iridas) and DaVinci Resolve.
#pragma once

#include <string_view>
#include <vector>

#include "core/file_modules.hpp"

namespace baton::effect {

/// Parses normalised `text` into the floats that `lut` in cl/runtime/kernels.cl reads: for the 1D
/// table and then the 3D one, a size (0 if absent), the domain's minimum and its maximum, and a
/// spare; then the 1D entries and the 3D entries as RGB triples, red changing fastest. Errors name
/// `path` and the line.
std::vector<float> parse_cube(std::string_view text, std::string_view path);

/// The same floats for a table that was read elsewhere.
std::vector<float> pack_table(const LookUpTable& table);

/// The table that changes nothing.
std::vector<float> identity_cube();

}  // namespace baton::effect
