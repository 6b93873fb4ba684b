#include <cstring>

#include "media/pictures/bytes.hpp"
#include "media/pictures/raster.hpp"

namespace baton::io {

int exif_orientation(std::string_view tiff) {
    const bool big = tiff.starts_with("MM");
    const std::size_t directory = number_at(tiff, 4, 4, big);
    for (std::size_t i = 0; i < number_at(tiff, directory, 2, big); ++i) {
        const std::size_t entry = directory + 2 + 12 * i;
        if (number_at(tiff, entry, 2, big) != 0x0112) continue;
        const std::size_t value =
            number_at(tiff, entry + 8, number_at(tiff, entry + 2, 2, big) == 4 ? 4 : 2, big);
        return value >= 1 && value <= 8 ? static_cast<int>(value) : 1;
    }
    return 1;
}

Image oriented(Image image, int orientation) {
    if (orientation == 1) return image;
    const bool transposed = orientation > 4;
    const bool mirror_x = orientation % 4 == 2 || orientation % 4 == 3;
    const bool mirror_y = orientation % 4 == 3 || orientation % 4 == 0;
    const Size size = transposed ? Size{image.size.height, image.size.width} : image.size;
    Image turned = Image::zeroed(size, image.format);
    const std::size_t bytes = bytes_per_pixel(image.format);
    std::byte* to = turned.pixels.data();
    for (int y = 0; y < size.height; ++y) {
        for (int x = 0; x < size.width; ++x, to += bytes) {
            const std::size_t u = mirror_x ? size.width - 1 - x : x;
            const std::size_t v = mirror_y ? size.height - 1 - y : y;
            std::memcpy(
                to, &image.pixels[(transposed ? u * size.height + v : v * size.width + u) * bytes],
                bytes);
        }
    }
    return turned;
}

}  // namespace baton::io
