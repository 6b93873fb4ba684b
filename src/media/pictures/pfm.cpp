// Portable float maps: a text header, then rows from the bottom.
#include <algorithm>
#include <bit>
#include <cstring>

#include "core/error.hpp"
#include "core/format.hpp"
#include "core/memory.hpp"
#include "core/text.hpp"
#include "media/pictures/raster.hpp"

namespace baton::media {

Raster decode_pfm(std::string& file, const std::string& name) {
    const std::string_view bytes = file;
    const std::vector<std::string_view> header = words(bytes.substr(0, 128));
    const auto field = [&](std::size_t i) { return i < header.size() ? header[i] : ""; };
    const std::optional<std::int64_t> width = to_integer(field(1));
    const std::optional<std::int64_t> height = to_integer(field(2));
    const double scale = to_number(field(3)).value_or(0);
    if (!is_one_of(field(0), "PF Pf") || !width || !height || scale == 0) {
        bad_input("{}: not a PFM: expected PF or Pf, the width, the height and a scale", name);
    }
    check_size(*width, *height, name);
    const Size size{static_cast<int>(*width), static_cast<int>(*height)};
    const std::size_t channels = header[0] == "PF" ? 3 : 1;
    const std::size_t needed = size.area() * channels * sizeof(float);
    std::size_t start = header[3].data() + header[3].size() + 1 - bytes.data();
    if (bytes.substr(start - 1).starts_with("\r\n") && bytes.substr(2).starts_with("\r\n")) ++start;
    if (bytes.size() < start + needed) bad_input("{}: the file is cut short", name);

    // The scale's sign gives the byte order. Its size is a unit, which other readers ignore too.
    const bool swapped = (scale < 0) != (std::endian::native == std::endian::little);
    require_picture_memory(size, Format::rgba32f, name);
    Image image = Image::zeroed(size, Format::rgba32f);
    for (std::size_t i = 0; i < size.area(); ++i) {
        Pixel pixel{0, 0, 0, 1};
        for (std::size_t c = 0; c < 3; ++c) {
            std::uint32_t bits = 0;
            std::memcpy(&bits, bytes.data() + start + (i * channels + c % channels) * sizeof bits,
                        sizeof bits);
            pixel[c] = std::bit_cast<float>(swapped ? __builtin_bswap32(bits) : bits);
        }
        store_pixel(image, i, pixel);
    }
    flip_rows(image);
    return {std::move(image)};
}

std::string encode_pfm(const Image& image, const Target&) {
    std::string bytes = fmt::format("PF\n{} {}\n{}\n", image.size.width, image.size.height,
                                    std::endian::native == std::endian::little ? "-1.0" : "1.0");
    bytes.reserve(bytes.size() + image.size.area() * 3 * sizeof(float));
    for (std::size_t y = image.size.height; y-- > 0;) {
        for (std::size_t i = y * image.size.width; i < (y + 1) * image.size.width; ++i)
            bytes.append(reinterpret_cast<const char*>(stored_pixel(image, i).data()),
                         3 * sizeof(float));
    }
    return bytes;
}

}  // namespace baton::media
