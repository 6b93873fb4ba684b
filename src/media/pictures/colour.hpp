// The colour spaces of files, and the way from each to baton's own: linear Rec.709, unbounded.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "baton/image.hpp"

namespace baton::io {

/// The x and y of red, green, blue and white.
using Primaries = std::array<double, 8>;
constexpr Primaries rec709_primaries{0.64, 0.33, 0.3, 0.6, 0.15, 0.06, 0.3127, 0.329};
constexpr Primaries ap0_primaries{0.7347, 0.2653, 0, 1, 0.0001, -0.077, 0.32168, 0.33767};
/// The three channels are X, Y and Z themselves, so their white is not adapted.
constexpr Primaries xyz_primaries{1, 0, 0, 1, 0, 0, 1.0 / 3, 1.0 / 3};

/// Under `pq` and `hlg`, 203 nits are 1, and HLG is shown on a display of 1000 nits.
enum class Curve { linear, srgb, power, rec709, pq, hlg };

struct ColourSpace {
    Primaries primaries = rec709_primaries;
    Curve curve = Curve::linear;
    double power = 1;

    [[nodiscard]] bool is_hdr() const { return curve == Curve::pq || curve == Curve::hlg; }
    /// Within what files round such numbers to.
    bool operator==(const ColourSpace& other) const;
};
constexpr ColourSpace linear_space{};
constexpr ColourSpace srgb_space{.curve = Curve::srgb};

constexpr std::string_view space_names = "srgb linear p3 rec2020 acescg pq hlg";
/// Throws `usage` for another name. In a file of floats, p3 and rec2020 have no curve.
ColourSpace named_space(std::string_view name, bool floats);

/// The numbers of ITU-T H.273 for primaries and transfer, as PNG's cICP and video have them.
using SpaceCodes = std::array<int, 2>;
std::optional<ColourSpace> space_of(SpaceCodes codes);
std::optional<SpaceCodes> codes_of(const ColourSpace& space);
/// The Color Interop Forum's names, such as "lin_ap1_scene". The second is empty if there is none.
std::optional<ColourSpace> space_of(std::string_view interop_id);
std::string interop_id_of(const ColourSpace& space);

/// False if they span no colours, as with the zeros that some programs write.
bool is_usable(const Primaries& primaries);
/// Row after row, to linear Rec.709. The white is adapted by Bradford's method.
using ColourMatrix = std::array<float, 9>;
ColourMatrix matrix_from(const Primaries& primaries);
ColourMatrix matrix_from_xyz_d50();
std::array<float, 3> transformed(const ColourMatrix& matrix, const float* colour);

/// From an image's values as they are stored, to floats.
Image to_working(Image stored, const ColourSpace& space);
/// The other way, into `format`.
Image from_working(Image image, const ColourSpace& space, Format format);

}  // namespace baton::io
