#include "core/colour.hpp"

#include <algorithm>
#include <cmath>
#include <glm/glm.hpp>

#include "core/error.hpp"
#include "core/text.hpp"

namespace baton {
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
    Transfer transfer;
    double gamma = 1;
};
constexpr std::array<CurveRow, 14> curves{{
    {"lin", 8, Transfer::linear},
    {"srgb", 13, Transfer::srgb},
    {"srgbe", -1, Transfer::srgb},
    {"pq", 16, Transfer::pq},
    {"hlg", 18, Transfer::hlg},
    {"g18", -1, Transfer::gamma, 1.8},
    {"g22", 4, Transfer::gamma, 2.2},
    {"g24", -1, Transfer::gamma, 2.4},
    {"g26", -1, Transfer::gamma, 2.6},
    {"", 5, Transfer::gamma, 2.8},
    {"", 1, Transfer::rec709},
    {"", 6, Transfer::rec709},
    {"", 14, Transfer::rec709},
    {"", 15, Transfer::rec709},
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
    return {gamut.primaries, curve.transfer, curve.gamma};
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

}  // namespace

bool ColourSpace::operator==(const ColourSpace& other) const {
    const auto near = [](double a, double b) { return std::abs(a - b) < 4e-4; };
    return transfer == other.transfer && near(gamma, other.gamma) &&
           std::ranges::equal(primaries, other.primaries, near);
}

ColourSpace named_space(std::string_view name, bool linear) {
    if (name == "srgb") return srgb_space;
    if (name == "linear") return linear_space;
    if (name == "p3") return {p3, linear ? Transfer::linear : Transfer::srgb};
    if (name == "rec2020") return {rec2020, linear ? Transfer::linear : Transfer::rec709};
    if (name == "acescg") return {ap1};
    if (name == "pq" || name == "hlg")
        return {rec2020, name == "pq" ? Transfer::pq : Transfer::hlg};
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

ColourSpace shown_space_of(SpaceCodes codes) {
    const auto [primaries, transfer] = codes;
    const int curve = transfer == 8 || transfer == 16 || transfer == 18 ? transfer : 13;
    return space_of(SpaceCodes{primaries, curve}).value_or(*space_of(SpaceCodes{1, curve}));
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

bool is_wide(const Primaries& primaries) {
    return std::ranges::min(matrix_from(primaries)) < -0.1F;
}

Primaries primaries_with(const std::array<std::array<float, 3>, 3>& red_green_blue) {
    Primaries found = rec709_primaries;
    for (std::size_t i = 0; i < 3; ++i) {
        const auto [r, g, b] = red_green_blue[i];
        const glm::dvec3 xyz = to_xyz(rec709_primaries) * glm::dvec3(r, g, b);
        found[2 * i] = xyz.x / (xyz.x + xyz.y + xyz.z);
        found[2 * i + 1] = xyz.y / (xyz.x + xyz.y + xyz.z);
    }
    const auto near = [](double a, double b) { return std::abs(a - b) < 2e-3; };
    for (const GamutRow& gamut : gamuts) {
        if (std::ranges::equal(gamut.primaries, found, near)) return gamut.primaries;
    }
    return found;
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

ColourMatrix matrix_to(const Primaries& primaries) {
    return rows_of(glm::inverse(from_primaries(primaries)));
}

}  // namespace baton
