// ICC profiles, through LittleCMS. Colours come out as XYZ in floats, so none is clipped.
#include <lcms2.h>

#include <algorithm>
#include <cmath>

#include "core/format.hpp"
#include "media/pictures/raster.hpp"

namespace baton::media {
namespace {

using Profile = std::unique_ptr<void, decltype(&cmsCloseProfile)>;
using Light = std::array<float, 3>;

class Transform {
public:
    Transform(const std::string& bytes, Raster::Model model)
        : profile_(cmsOpenProfileFromMem(bytes.data(), bytes.size()), cmsCloseProfile) {
        if (!profile_) return;
        const cmsColorSpaceSignature space = cmsGetColorSpace(profile_.get());
        const cmsUInt32Number pixel = model == Raster::Model::cmyk ? TYPE_CMYK_FLT
                                      : model == Raster::Model::grey && space == cmsSigGrayData
                                          ? TYPE_GRAY_FLT | EXTRA_SH(3)
                                          : TYPE_RGBA_FLT;
        inks_ = model == Raster::Model::cmyk;
        const Profile xyz(cmsCreateXYZProfile(), cmsCloseProfile);
        transform_.reset(cmsCreateTransform(profile_.get(), pixel, xyz.get(), TYPE_XYZ_FLT,
                                            INTENT_RELATIVE_COLORIMETRIC,
                                            inks_ ? cmsFLAGS_BLACKPOINTCOMPENSATION : 0));
    }

    explicit operator bool() const { return transform_ != nullptr; }

    /// True if a colour is the sum of what each of its channels gives alone.
    [[nodiscard]] bool is_additive() const {
        return cmsIsMatrixShaper(profile_.get()) != 0 &&
               cmsIsCLUT(profile_.get(), INTENT_RELATIVE_COLORIMETRIC, LCMS_USED_AS_INPUT) == 0 &&
               cmsIsCLUT(profile_.get(), INTENT_PERCEPTUAL, LCMS_USED_AS_INPUT) == 0;
    }

    [[nodiscard]] std::vector<Light> operator()(std::vector<Pixel> pixels) const {
        // LittleCMS counts ink in per cent.
        for (std::size_t i = 0; inks_ && i < 4 * pixels.size(); ++i) pixels[i / 4][i % 4] *= 100;
        std::vector<Light> lights(pixels.size());
        cmsDoTransform(transform_.get(), pixels.data(), lights.data(), pixels.size());
        const ColourMatrix matrix = matrix_from_xyz_d50();
        for (Light& light : lights) light = transformed(matrix, light.data());
        return lights;
    }

private:
    Profile profile_;
    std::unique_ptr<void, decltype(&cmsDeleteTransform)> transform_{nullptr, cmsDeleteTransform};
    bool inks_ = false;
};

std::string make_profile(const ColourSpace& space) {
    if (space.is_hdr()) return "";
    // ICC's parametric curve: (a x + b)^g from d upwards, and c x below. In the order g, a, b, c,
    // d.
    const std::array<double, 5> shape =
        space.transfer == Transfer::srgb
            ? std::array{2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045}
        : space.transfer == Transfer::rec709
            ? std::array{1 / 0.45, 1 / 1.0993, 0.0993 / 1.0993, 1 / 4.5, 0.08124}
            : std::array<double, 5>{space.gamma};
    const std::unique_ptr<cmsToneCurve, decltype(&cmsFreeToneCurve)> curve(
        cmsBuildParametricToneCurve(nullptr, shape[1] > 0 ? 4 : 1, shape.data()), cmsFreeToneCurve);
    const std::array curves{curve.get(), curve.get(), curve.get()};
    const Primaries& p = space.primaries;
    const cmsCIExyY white{p[6], p[7], 1};
    const cmsCIExyYTRIPLE corners{{p[0], p[1], 1}, {p[2], p[3], 1}, {p[4], p[5], 1}};
    const Profile profile(space == srgb_space
                              ? cmsCreate_sRGBProfile()
                              : cmsCreateRGBProfile(&white, &corners, curves.data()),
                          cmsCloseProfile);
    cmsUInt32Number length = 0;
    cmsSaveProfileToMem(profile.get(), nullptr, &length);
    std::string bytes(length, '\0');
    cmsSaveProfileToMem(profile.get(), bytes.data(), &length);
    // With a fixed date, the same picture gives the same file.
    return bytes.replace(24, 12, std::string("\x07\xd0\0\1\0\1\0\0\0\0\0\0", 12));
}

/// Profiles of one space differ in their rounding, and the smallest ones by nearly a step of a
/// byte.
bool describes(const Transform& transform, const ColourSpace& space, bool grey) {
    std::vector<Pixel> tried;
    for (int step = 0; step <= 32; ++step) {
        const float v = static_cast<float>(step) / 32;
        tried.push_back({v, v, v, 1});
        if (!grey)
            tried.insert(tried.end(), {{v, 0.4F, 0.4F, 1}, {0.4F, v, 0.4F, 1}, {0.4F, 0.4F, v, 1}});
    }
    const std::vector<Light> lights = transform(tried);
    const std::vector<Light> wanted = Transform(make_profile(space), Raster::Model::rgb)(tried);
    const ColourMatrix to_own = matrix_to(space.primaries);
    for (std::size_t i = 0; i < 3 * tried.size(); ++i) {
        const double light = transformed(to_own, lights[i / 3].data())[i % 3];
        const double other = transformed(to_own, wanted[i / 3].data())[i % 3];
        if (!(std::abs(srgb_encode(light) - srgb_encode(other)) < 1.0 / 255 ||
              std::abs(light - other) < 5e-4))
            return false;
    }
    return true;
}

/// The spaces that an RGB profile may describe, with its primaries and each usual curve.
std::vector<ColourSpace> likely_spaces(const Transform& transform) {
    const std::vector<Light> lights =
        transform({{1, 0, 0, 1}, {0, 1, 0, 1}, {0, 0, 1, 1}, {0.5, 0.5, 0.5, 1}});
    const Primaries primaries = primaries_with({lights[0], lights[1], lights[2]});
    if (!is_usable(primaries)) return {};
    std::vector<ColourSpace> spaces{
        {primaries, Transfer::srgb}, {primaries}, {primaries, Transfer::rec709}};
    // A profile has its exponent in 256ths.
    const double gamma = std::round(-256 * std::log2(lights[3][1])) / 256;
    if (gamma > 0.2 && gamma < 5) spaces.push_back({primaries, Transfer::gamma, gamma});
    return spaces;
}

/// Ten times as quick as a transform of every pixel.
void through_tables(const Transform& transform, const Image& stored, Image& light) {
    const int most = stored.format == Format::rgba8 ? 255 : 65535;
    std::vector<Pixel> alone(std::size_t{3} * (most + 1));
    for (std::size_t i = 0; i < alone.size(); ++i) {
        const std::size_t step = i / 3;
        alone[i][i % 3] = static_cast<float>(step) / static_cast<float>(most);
    }
    const std::vector<Light> table = transform(alone);
    for (std::size_t i = 0; i < stored.size.area(); ++i) {
        const Pixel pixel = stored_pixel(stored, i);
        Pixel sum{-2 * table[0][0], -2 * table[0][1], -2 * table[0][2], pixel[3]};
        for (int c = 0; c < 3; ++c) {
            const Light& part = table[3 * std::lrint(pixel[c] * static_cast<float>(most)) + c];
            for (int k = 0; k < 3; ++k) sum[k] += part[k];
        }
        store_pixel(light, i, sum);
    }
}

}  // namespace

std::optional<Image> apply_profile(Raster& raster) {
    std::string profile = std::exchange(raster.profile, {});
    const Transform transform(profile, raster.model);
    if (!transform) {
        raster.warnings.emplace_back(
            "its ICC profile is damaged or for other channels, and is ignored");
        return std::nullopt;
    }
    const Image& stored = raster.image;
    const bool inks = raster.model == Raster::Model::cmyk;
    raster.space = srgb_space;
    if (!inks && describes(transform, srgb_space, raster.model == Raster::Model::grey))
        return std::nullopt;
    if (raster.model == Raster::Model::rgb) {
        for (const ColourSpace& space : likely_spaces(transform)) {
            raster.space = {space.primaries, Transfer::srgb};
            if (!describes(transform, space, false)) continue;
            raster.space = space;
            // Others, such as those of cameras, may not be allowed in an output.
            if (transform.is_additive()) raster.profile = std::move(profile);
            return std::nullopt;
        }
    }
    Image light = Image::zeroed(stored.size, Format::rgba32f);
    if (!inks && is_normalised(stored.format) && transform.is_additive()) {
        through_tables(transform, stored, light);
        return light;
    }
    std::vector<Pixel> row(stored.size.width);
    for (std::size_t first = 0; first < stored.size.area(); first += row.size()) {
        for (std::size_t x = 0; x < row.size(); ++x) row[x] = stored_pixel(stored, first + x);
        const std::vector<Light> lights = transform(row);
        for (std::size_t x = 0; x < row.size(); ++x)
            store_pixel(light, first + x,
                        {lights[x][0], lights[x][1], lights[x][2], inks ? 1 : row[x][3]});
    }
    return light;
}

std::string profile_of(const Target& target) {
    const bool stays = target.space == target.origin.space && !target.origin.profile.empty();
    return stays ? target.origin.profile : make_profile(target.space);
}

}  // namespace baton::media
