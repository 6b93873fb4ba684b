// Ultra HDR: a JPEG file whose second picture says how much brighter each pixel is in HDR.
#include <algorithm>
#include <cmath>

#include "media/pictures/modules.hpp"

namespace baton::media {
namespace {

using namespace std::string_view_literals;

/// The map is usually smaller than the picture. `x` and `y` are fractions of its size.
Pixel interpolated(const Image& map, double x, double y) {
    const auto around = [](double fraction, int side) {
        const double at = std::clamp(fraction * side - 0.5, 0.0, side - 1.0);
        const auto low = static_cast<std::size_t>(at);
        return std::tuple(low, std::min<std::size_t>(low + 1, side - 1),
                          static_cast<float>(at - std::floor(at)));
    };
    const auto [left, right, across] = around(x, map.size.width);
    const auto [top, bottom, down] = around(y, map.size.height);
    const auto between = [](Pixel from, const Pixel& to, float weight) {
        for (std::size_t c = 0; c < 3; ++c) from[c] += weight * (to[c] - from[c]);
        return from;
    };
    const std::size_t width = map.size.width;
    return between(between(stored_pixel(map, top * width + left),
                           stored_pixel(map, top * width + right), across),
                   between(stored_pixel(map, bottom * width + left),
                           stored_pixel(map, bottom * width + right), across),
                   down);
}

}  // namespace

void apply_gain_map(std::string_view jpeg, Raster& raster, const std::string& name) {
    const std::size_t property = jpeg.rfind("hdrgm:GainMapMax");
    const std::size_t start = property == jpeg.npos ? 0 : jpeg.rfind("\xff\xd8\xff"sv, property);
    const ColourSpace space = raster.space.value_or(srgb_space);
    if (start == 0 || start == jpeg.npos || space.transfer != Transfer::srgb) return;
    std::string bytes(jpeg.substr(start));
    Raster map = decode_jpeg(bytes, name);
    module_table<MetadataModule>().read(bytes, map.metadata);
    const auto numbers = [&](const std::string& key, double usual) {
        std::vector<double> found =
            module_table<MetadataModule>().numbers_in_xmp(map.metadata.xmp, "hdrgm:" + key);
        found.resize(3, found.empty() ? usual : found[0]);
        return found;
    };
    const std::vector<double> least = numbers("GainMapMin", 0);
    const std::vector<double> most = numbers("GainMapMax", NAN);
    const std::vector<double> gamma = numbers("Gamma", 1);
    const std::vector<double> sdr_offset = numbers("OffsetSDR", 1.0 / 64);
    const std::vector<double> hdr_offset = numbers("OffsetHDR", 1.0 / 64);
    for (std::size_t c = 0; c < 3; ++c) {
        if (!std::isfinite(least[c] + most[c] + sdr_offset[c] + hdr_offset[c]) || !(gamma[c] > 0))
            return;
    }

    const Image gains = oriented(std::move(map.image), raster.orientation);
    const Size size = raster.image.size;
    Image light = Image::zeroed(size, Format::rgba32f);
    std::size_t at = 0;
    for (int y = 0; y < size.height; ++y) {
        for (int x = 0; x < size.width; ++x, ++at) {
            const Pixel gain = interpolated(gains, (x + 0.5) / size.width, (y + 0.5) / size.height);
            Pixel pixel = linear_pixel(raster.image, at);
            for (std::size_t c = 0; c < 3; ++c) {
                const double stops = std::lerp(least[c], most[c], std::pow(gain[c], 1 / gamma[c]));
                pixel[c] = static_cast<float>((pixel[c] + sdr_offset[c]) * std::exp2(stops) -
                                              hdr_offset[c]);
            }
            store_pixel(light, at, pixel);
        }
    }
    raster.image = std::move(light);
    raster.space = {space.primaries};
    raster.has_unused_gain_map = false;
}

}  // namespace baton::media
