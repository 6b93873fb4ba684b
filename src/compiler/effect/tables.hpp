// Reads a colour look-up table of any format.
#pragma once

#include <string>
#include <vector>

#include "baton/image.hpp"

namespace baton::effect {

using PictureLoader = Image (*)(const std::string& reference);

/// Gives the floats that `parse_cube` gives. A picture is taken for a HaldCLUT.
std::vector<float> read_table(const std::string& path, PictureLoader load_picture);

}  // namespace baton::effect
