#include <cstring>

#include "media/pictures/bytes.hpp"
#include "media/pictures/raster.hpp"

namespace baton::media {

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

}  // namespace baton::media
