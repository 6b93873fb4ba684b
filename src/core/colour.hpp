// Colour spaces by the names and numbers that files give them, and the matrices between primaries.
// Transfer functions are applied by kernels; see cl/runtime/colour_space.cl.
#pragma once

#include "baton/image.hpp"

namespace baton {

constexpr Primaries ap0_primaries{0.7347, 0.2653, 0, 1, 0.0001, -0.077, 0.32168, 0.33767};
/// The three channels are X, Y and Z themselves, so their white is not adapted.
constexpr Primaries xyz_primaries{1, 0, 0, 1, 0, 0, 1.0 / 3, 1.0 / 3};

/// The numbers of ITU-T H.273 for primaries and transfer, as PNG's cICP and video have them.
using SpaceCodes = std::array<int, 2>;
std::optional<ColourSpace> space_of(SpaceCodes codes);
std::optional<SpaceCodes> codes_of(const ColourSpace& space);
/// The same for what a player shows: it takes the curves of SDR video for sRGB's, and unknown
/// primaries for Rec.709's.
ColourSpace shown_space_of(SpaceCodes codes);
/// The Color Interop Forum's names, such as "lin_ap1_scene". The second is empty if there is none.
std::optional<ColourSpace> space_of(std::string_view interop_id);
std::string interop_id_of(const ColourSpace& space);

/// False if they span no colours, as with the zeros that some programs write.
bool is_usable(const Primaries& primaries);
/// True if they reach well beyond Rec.709's, as those of P3 do and those of PAL and NTSC do not.
bool is_wide(const Primaries& primaries);
/// The primaries that have these colours in linear Rec.709, with its white. Those of a standard are
/// given as the standard has them.
Primaries primaries_with(const std::array<std::array<float, 3>, 3>& red_green_blue);
/// Row after row, to linear Rec.709. The white is adapted by Bradford's method.
using ColourMatrix = std::array<float, 9>;
ColourMatrix matrix_from(const Primaries& primaries);
ColourMatrix matrix_from_xyz_d50();
/// The inverse of `matrix_from`.
ColourMatrix matrix_to(const Primaries& primaries);
std::array<float, 3> transformed(const ColourMatrix& matrix, const float* colour);

}  // namespace baton
