#include "core/fields.hpp"

#include <cstring>

#include "core/format.hpp"

namespace baton {
namespace {

/// Calls `visit` with the offset and the length of each of the field's rows, and the offsets of the
/// rows before and after it. At an edge, those two are the same row.
template <class Visit>
void each_row(const Image& image, Field field, const Visit& visit) {
    const PixelLayout layout(image.format);
    std::size_t start = 0;
    for (int plane = 0; plane < (layout.planar ? layout.channels : 1); ++plane) {
        const auto [width, height] =
            image.format.ycbcr ? plane_size(*image.format.ycbcr, image.size, plane) : image.size;
        const std::size_t length = width * (layout.planar ? layout.channel_bytes : layout.bytes());
        const auto offset = [&, last = height - 1](int row) {
            return start + length * (image.format.top_row_first ? row : last - row);
        };
        for (int row = field == Field::top ? 0 : 1; row < height && height > 1; row += 2)
            visit(offset(row), length, offset(row > 0 ? row - 1 : 1),
                  offset(row + 1 < height ? row + 1 : row - 1));
        start += length * height;
    }
}

template <class Sample>
void replace_rows(Image& image, Field field) {
    each_row(image, field,
             [&](std::size_t row, std::size_t length, std::size_t before, std::size_t after) {
                 const auto samples = [&](std::size_t at) {
                     return reinterpret_cast<Sample*>(&image.pixels[at]);
                 };
                 Sample* mean = samples(row);
                 const Sample* one = samples(before);
                 const Sample* other = samples(after);
                 for (std::size_t i = 0; i < length / sizeof(Sample); ++i)
                     mean[i] = static_cast<Sample>((one[i] + other[i] + 1) / 2);
             });
}

}  // namespace

Image picture_of_field(Image frame, Field field) {
    const Field other = field == Field::top ? Field::bottom : Field::top;
    (frame.format == Format::rgba16 ? replace_rows<std::uint16_t>
                                    : replace_rows<std::uint8_t>)(frame, other);
    return frame;
}

void copy_field(const Image& from, Field field, Image& frame) {
    each_row(from, field, [&](std::size_t row, std::size_t length, std::size_t, std::size_t) {
        std::memcpy(&frame.pixels[row], &from.pixels[row], length);
    });
}

}  // namespace baton
