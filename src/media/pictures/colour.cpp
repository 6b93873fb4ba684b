#include "media/pictures/colour.hpp"

#include <algorithm>
#include <cmath>
#include <glm/glm.hpp>

#include "core/error.hpp"
#include "core/format.hpp"
#include "core/text.hpp"

namespace baton::io {
namespace {

constexpr Primaries p3{0.68, 0.32, 0.265, 0.69, 0.15, 0.06, 0.3127, 0.329};
constexpr Primaries rec2020{0.708, 0.292, 0.17, 0.797, 0.131, 0.046, 0.3127, 0.329};
constexpr Primaries ap1{0.713, 0.293, 0.165, 0.83, 0.128, 0.044, 0.32168, 0.33767};

struct GamutRow {
    std::string_view id;
    int code;
    Primaries primaries;
};
constexpr std::array<GamutRow, 14> gamuts{{
    {"rec709", 1, rec709_primaries},
    {"p3d65", 12, p3},
    {"rec2020", 9, rec2020},
    {"ap1", -1, ap1},
    {"ap0", -1, ap0_primaries},
    {"adobergb", -1, {0.64, 0.33, 0.21, 0.71, 0.15, 0.06, 0.3127, 0.329}},
    {"ciexyzd65", 10, xyz_primaries},
    {"", 4, {0.67, 0.33, 0.21, 0.71, 0.14, 0.08, 0.31, 0.316}},
    {"", 5, {0.64, 0.33, 0.29, 0.6, 0.15, 0.06, 0.3127, 0.329}},
    {"", 6, {0.63, 0.34, 0.31, 0.595, 0.155, 0.07, 0.3127, 0.329}},
    {"", 7, {0.63, 0.34, 0.31, 0.595, 0.155, 0.07, 0.3127, 0.329}},
    {"", 8, {0.681, 0.319, 0.243, 0.692, 0.145, 0.049, 0.31, 0.316}},
    {"", 11, {0.68, 0.32, 0.265, 0.69, 0.15, 0.06, 0.314, 0.351}},
    {"", 22, {0.63, 0.34, 0.295, 0.605, 0.155, 0.077, 0.3127, 0.329}},
}};

struct CurveRow {
    std::string_view id;
    int code;
    Curve curve;
    double power = 1;
};
constexpr std::array<CurveRow, 14> curves{{
    {"lin", 8, Curve::linear},
    {"srgb", 13, Curve::srgb},
    {"srgbe", -1, Curve::srgb},
    {"pq", 16, Curve::pq},
    {"hlg", 18, Curve::hlg},
    {"g18", -1, Curve::power, 1.8},
    {"g22", 4, Curve::power, 2.2},
    {"g24", -1, Curve::power, 2.4},
    {"g26", -1, Curve::power, 2.6},
    {"", 5, Curve::power, 2.8},
    {"", 1, Curve::rec709},
    {"", 6, Curve::rec709},
    {"", 14, Curve::rec709},
    {"", 15, Curve::rec709},
}};

/// The first pair of rows that `fits` takes.
template <class Fits>
std::optional<std::pair<GamutRow, CurveRow>> find_rows(const Fits& fits) {
    for (const GamutRow& gamut : gamuts) {
        for (const CurveRow& curve : curves) {
            if (fits(gamut, curve)) return std::pair{gamut, curve};
        }
    }
    return std::nullopt;
}

ColourSpace space_from(const GamutRow& gamut, const CurveRow& curve) {
    return {gamut.primaries, curve.curve, curve.power};
}

glm::dmat3 corners_of(const Primaries& p) {
    return {p[0], p[1], 1 - p[0] - p[1], p[2], p[3], 1 - p[2] - p[3], p[4], p[5], 1 - p[4] - p[5]};
}
glm::dvec3 white_of(const Primaries& p) {
    return glm::dvec3(p[6], p[7], 1 - p[6] - p[7]) / p[7];
}
glm::dmat3 diagonal(glm::dvec3 v) {
    return {v.x, 0, 0, 0, v.y, 0, 0, 0, v.z};
}
glm::dmat3 to_xyz(const Primaries& p) {
    return corners_of(p) * diagonal(glm::inverse(corners_of(p)) * white_of(p));
}

glm::dmat3 from_xyz(glm::dvec3 white) {
    const glm::dmat3 cones(0.8951, -0.7502, 0.0389, 0.2664, 1.7135, -0.0685, -0.1614, 0.0367,
                           1.0296);
    const glm::dvec3 gains = cones * white_of(rec709_primaries) / (cones * white);
    return glm::inverse(to_xyz(rec709_primaries)) * glm::inverse(cones) * diagonal(gains) * cones;
}

glm::dmat3 from_primaries(const Primaries& primaries) {
    const bool is_xyz = ColourSpace{primaries} == ColourSpace{xyz_primaries};
    return from_xyz(white_of(is_xyz ? rec709_primaries : primaries)) * to_xyz(primaries);
}

ColourMatrix rows_of(const glm::dmat3& matrix) {
    ColourMatrix rows{};
    for (int i = 0; i < 9; ++i) rows[i] = static_cast<float>(matrix[i % 3][i / 3]);
    return rows;
}

// SMPTE ST 2084 and ITU-R BT.2100.
constexpr double white_nits = 203;
constexpr double pq_m1 = 2610.0 / 16384;
constexpr double pq_m2 = 2523.0 / 32;
constexpr double pq_c1 = 107.0 / 128;
constexpr double pq_c2 = 2413.0 / 128;
constexpr double pq_c3 = 2392.0 / 128;
constexpr double hlg_a = 0.17883277;
constexpr double hlg_b = 0.28466892;
constexpr double hlg_c = 0.55991073;

double decoded(double v, const ColourSpace& space) {
    switch (space.curve) {
        case Curve::srgb:
            return srgb_decode(v);
        case Curve::power:
            return std::copysign(std::pow(std::abs(v), space.power), v);
        case Curve::rec709:
            return v < 0.08124286 ? v / 4.5 : std::pow((v + 0.09929683) / 1.09929683, 1 / 0.45);
        case Curve::pq: {
            const double root = std::pow(std::clamp(v, 0.0, 1.0), 1 / pq_m2);
            return std::pow(std::max(root - pq_c1, 0.0) / (pq_c2 - pq_c3 * root), 1 / pq_m1) *
                   10000 / white_nits;
        }
        case Curve::hlg:
            return v <= 0.5 ? std::max(v, 0.0) * v / 3
                            : (std::exp((v - hlg_c) / hlg_a) + hlg_b) / 12;
        default:
            return v;
    }
}

double encoded(double v, const ColourSpace& space) {
    switch (space.curve) {
        case Curve::srgb:
            return srgb_encode(v);
        case Curve::power:
            return std::copysign(std::pow(std::abs(v), 1 / space.power), v);
        case Curve::rec709:
            return v < 0.01805397 ? 4.5 * v : 1.09929683 * std::pow(v, 0.45) - 0.09929683;
        case Curve::pq: {
            const double y = std::pow(std::clamp(v * white_nits / 10000, 0.0, 1.0), pq_m1);
            return std::pow((pq_c1 + pq_c2 * y) / (1 + pq_c3 * y), pq_m2);
        }
        case Curve::hlg:
            return v <= 1.0 / 12 ? std::sqrt(3 * std::max(v, 0.0))
                                 : hlg_a * std::log(12 * v - hlg_b) + hlg_c;
        default:
            return v;
    }
}

/// HLG's display raises luminance to the power of 1.2, and keeps the ratios of the channels.
void apply_hlg_display(Pixel& c, bool undo) {
    constexpr double peak = 1000 / white_nits;
    const double luminance = std::max(0.2627 * c[0] + 0.678 * c[1] + 0.0593 * c[2], 1e-12);
    const double gain =
        undo ? std::pow(luminance / peak, -0.2 / 1.2) / peak : peak * std::pow(luminance, 0.2);
    for (int i = 0; i < 3; ++i) c[i] = static_cast<float>(c[i] * gain);
}

bool has_other_primaries(const ColourSpace& space) {
    return ColourSpace{space.primaries} != linear_space;
}

}  // namespace

bool ColourSpace::operator==(const ColourSpace& other) const {
    const auto near = [](double a, double b) { return std::abs(a - b) < 4e-4; };
    return curve == other.curve && near(power, other.power) &&
           std::ranges::equal(primaries, other.primaries, near);
}

ColourSpace named_space(std::string_view name, bool floats) {
    if (name == "srgb") return srgb_space;
    if (name == "linear") return linear_space;
    if (name == "p3") return {p3, floats ? Curve::linear : Curve::srgb};
    if (name == "rec2020") return {rec2020, floats ? Curve::linear : Curve::rec709};
    if (name == "acescg") return {ap1};
    if (name == "pq" || name == "hlg") return {rec2020, name == "pq" ? Curve::pq : Curve::hlg};
    const std::vector<std::string_view> known = words(space_names);
    bad_usage("there is no colour space named '{}'{}", name,
              suggestion(name, {known.begin(), known.end()}));
}

std::optional<ColourSpace> space_of(SpaceCodes codes) {
    const auto rows = find_rows([&](const GamutRow& gamut, const CurveRow& curve) {
        return codes == SpaceCodes{gamut.code, curve.code};
    });
    return rows ? std::optional(space_from(rows->first, rows->second)) : std::nullopt;
}

std::optional<SpaceCodes> codes_of(const ColourSpace& space) {
    const auto rows = find_rows([&](const GamutRow& gamut, const CurveRow& curve) {
        return gamut.code > 0 && curve.code > 0 && space_from(gamut, curve) == space;
    });
    return rows ? std::optional(SpaceCodes{rows->first.code, rows->second.code}) : std::nullopt;
}

std::optional<ColourSpace> space_of(std::string_view interop_id) {
    const std::string id = lower_case(interop_id.substr(interop_id.rfind(':') + 1));
    const std::vector<std::string_view> parts = split(id, '_');
    const auto rows = find_rows([&](const GamutRow& gamut, const CurveRow& curve) {
        return parts.size() >= 2 && !gamut.id.empty() && !curve.id.empty() &&
               parts[0] == curve.id && parts[1] == gamut.id;
    });
    return rows ? std::optional(space_from(rows->first, rows->second)) : std::nullopt;
}

std::string interop_id_of(const ColourSpace& space) {
    const auto rows = find_rows([&](const GamutRow& gamut, const CurveRow& curve) {
        return !gamut.id.empty() && !curve.id.empty() && space_from(gamut, curve) == space;
    });
    return rows ? fmt::format("{}_{}_{}", rows->second.id, rows->first.id,
                              space.is_hdr() ? "display" : "scene")
                : "";
}

bool is_usable(const Primaries& primaries) {
    return primaries[7] > 0.01 && std::abs(glm::determinant(to_xyz(primaries))) > 1e-4 &&
           std::ranges::all_of(matrix_from(primaries),
                               [](float each) { return std::abs(each) < 1e3; });
}

ColourMatrix matrix_from(const Primaries& primaries) {
    return rows_of(from_primaries(primaries));
}

ColourMatrix matrix_from_xyz_d50() {
    return rows_of(from_xyz({0.9642, 1, 0.8249}));
}

std::array<float, 3> transformed(const ColourMatrix& m, const float* c) {
    return {m[0] * c[0] + m[1] * c[1] + m[2] * c[2], m[3] * c[0] + m[4] * c[1] + m[5] * c[2],
            m[6] * c[0] + m[7] * c[1] + m[8] * c[2]};
}

Image to_working(Image stored, const ColourSpace& space) {
    if (stored.format == Format::rgba32f && space == linear_space) return stored;
    const int most = stored.format == Format::rgba8    ? 255
                     : stored.format == Format::rgba16 ? 65535
                                                       : -1;
    std::vector<float> table(most + 1);
    for (int i = 0; i <= most; ++i) table[i] = static_cast<float>(decoded(1.0 * i / most, space));
    const ColourMatrix matrix = matrix_from(space.primaries);
    const bool turns = has_other_primaries(space);
    Image light = Image::zeroed(stored.size, Format::rgba32f);
    for (std::size_t i = 0; i < stored.size.area(); ++i) {
        Pixel pixel = stored_pixel(stored, i);
        for (int c = 0; c < 3; ++c) {
            pixel[c] = most > 0 ? table[std::lrint(pixel[c] * static_cast<float>(most))]
                                : static_cast<float>(decoded(pixel[c], space));
        }
        if (space.curve == Curve::hlg) apply_hlg_display(pixel, false);
        if (turns) std::ranges::copy(transformed(matrix, pixel.data()), pixel.begin());
        store_pixel(light, i, pixel);
    }
    return light;
}

Image from_working(Image image, const ColourSpace& space, Format format) {
    if (space == (is_encoded(format) ? srgb_space : linear_space))
        return convert(std::move(image), format);
    const ColourMatrix matrix = rows_of(glm::inverse(from_primaries(space.primaries)));
    const bool turns = has_other_primaries(space);
    Image stored = Image::zeroed(image.size, format);
    for (std::size_t i = 0; i < image.size.area(); ++i) {
        Pixel pixel = linear_pixel(image, i);
        if (turns) std::ranges::copy(transformed(matrix, pixel.data()), pixel.begin());
        if (space.curve == Curve::hlg) apply_hlg_display(pixel, true);
        for (int c = 0; c < 3; ++c) pixel[c] = static_cast<float>(encoded(pixel[c], space));
        store_pixel(stored, i, pixel);
    }
    return stored;
}

}  // namespace baton::io
