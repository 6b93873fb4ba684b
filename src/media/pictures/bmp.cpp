// BMP. libavcodec decodes runs. It takes few headers and no free masks, so plain rows are read
// here.
#include <algorithm>
#include <bit>

#include "core/error.hpp"
#include "core/format.hpp"
#include "media/pictures/bytes.hpp"
#include "media/pictures/ffmpeg.hpp"

namespace baton::media {
namespace {

enum Compression : std::size_t { none, runs8, runs4, masks, alpha_masks = 6 };

/// What the many generations of its header have in common. A field that one lacks is zero.
struct Header {
    Header(std::string_view bytes, const std::string& name)
        : length(number_at(bytes, 14, 4)), pixels_at(number_at(bytes, 10, 4)) {
        if (length < 12 || pixels_at < 14 + length || pixels_at >= bytes.size()) cut_short(name);
        const std::string_view header = bytes.substr(0, 14 + length);
        const std::size_t side = length == 12 ? 2 : 4;
        const std::int64_t height = static_cast<std::int32_t>(number_at(header, 18 + side, side));
        upward = height > 0;
        bits = number_at(header, 20 + 2 * side, 2);
        compression = number_at(header, 30, 4);
        // Runs hold under 128 pixels a byte. Skips hold any number, which is believed up to a
        // point.
        size =
            checked_size(static_cast<std::int32_t>(number_at(header, 18, side)), std::abs(height),
                         bytes, std::max<std::size_t>(128, (1U << 24U) / bytes.size()), name);
        pitch = (size.width * bits + 31) / 32 * 4;
        if (header.find("DEBM", 70) == 70)
            profile = bytes.substr(std::min(14 + number_at(header, 126, 4), bytes.size()),
                                   number_at(header, 130, 4));
    }

    std::size_t length;
    std::size_t pixels_at;
    Size size;
    bool upward = true;
    std::size_t bits = 0;
    std::size_t compression = none;
    std::size_t pitch = 0;
    std::string profile;
};

/// Of red, green, blue and alpha. They are in the header if it is long enough, and else after it.
std::array<std::size_t, 4> masks_of(std::string_view bytes, const Header& bmp) {
    if (bmp.compression == none && bmp.bits == 16) return {0x7c00, 0x3e0, 0x1f, 0};
    if (bmp.compression == none) return {0xff0000, 0xff00, 0xff, bmp.bits == 32 ? 0xff000000 : 0};
    const bool has_alpha = bmp.length >= 56 || bmp.compression == alpha_masks;
    return {number_at(bytes, 54, 4), number_at(bytes, 58, 4), number_at(bytes, 62, 4),
            has_alpha ? number_at(bytes, 66, 4) : 0};
}

Raster read_rows(std::string_view bytes, const Header& bmp) {
    std::array<std::size_t, 4> mask = masks_of(bytes, bmp);
    const auto value_at = [&](std::size_t i) {
        const std::size_t bit = i % bmp.size.width * bmp.bits;
        const std::size_t packed = number_at(
            bytes, bmp.pixels_at + i / bmp.size.width * bmp.pitch + bit / 8, (bmp.bits + 7) / 8);
        if (bmp.bits > 8) return packed;
        const std::size_t index = packed >> (8 - bmp.bits - bit % 8) & ((1U << bmp.bits) - 1);
        return number_at(bytes.substr(0, bmp.pixels_at),
                         14 + bmp.length + index * (bmp.length == 12 ? 3 : 4), 3);
    };
    // Without masks, a fourth byte that is always 0 is padding.
    bool is_padding = bmp.compression == none && mask[3] != 0;
    for (std::size_t i = 0; is_padding && i < bmp.size.area(); ++i)
        is_padding = (value_at(i) & mask[3]) == 0;
    if (is_padding) mask[3] = 0;
    Raster raster{.image = Image::zeroed(bmp.size, Format::rgba8),
                  .orientation = bmp.upward ? 4 : 1};
    for (std::size_t i = 0; i < bmp.size.area(); ++i) {
        const std::size_t value = value_at(i);
        Pixel pixel{0, 0, 0, 1};
        for (std::size_t c = 0; c < 4; ++c) {
            if (mask[c] != 0)
                pixel[c] = static_cast<float>(value & mask[c]) / static_cast<float>(mask[c]);
        }
        store_pixel(raster.image, i, pixel);
    }
    return raster;
}

/// After a zero comes 0 for a row's end, 1 for the picture's, 2 for a move, or a count of pixels.
bool runs_reach_the_end(std::string_view bytes, const Header& bmp) {
    std::size_t rows = 0;
    for (std::size_t at = bmp.pixels_at; at + 1 < bytes.size(); at += 2) {
        if (bytes[at] != 0) continue;
        const std::size_t code = number_at(bytes, at + 1, 1);
        rows += code == 0 ? 1 : code == 2 ? number_at(bytes, at + 3, 1) : 0;
        if (code == 1 || std::cmp_greater_equal(rows, bmp.size.height)) return true;
        at += code == 2 ? 2 : (code * bmp.bits + 15) / 16 * 2;
    }
    return false;
}

}  // namespace

Raster decode_bmp(std::string& bytes, const std::string& name) {
    const Header bmp(bytes, name);
    // OS/2, whose headers have these lengths, gives the later numbers other meanings.
    const bool masked = (bmp.compression == masks || bmp.compression == alpha_masks) &&
                        bmp.length >= 40 && bmp.length != 64 && (bmp.bits == 16 || bmp.bits == 32);
    if (bmp.compression > runs4 && !masked)
        bad_input("{}: baton cannot read a BMP with compression {}", name, bmp.compression);
    if (!std::has_single_bit(bmp.bits) ? bmp.bits != 24 : bmp.bits > 32)
        bad_input("{}: a BMP cannot have {} bits", name, bmp.bits);
    const bool whole = bmp.compression == none || masked
                           ? bytes.size() - bmp.pixels_at >= bmp.pitch * bmp.size.height
                           : runs_reach_the_end(bytes, bmp);
    if (!whole) cut_short(name);
    Raster raster = masked || bmp.compression == none ? read_rows(bytes, bmp)
                                                      : ffmpeg().decode_picture(bytes, "bmp", name);
    raster.profile = bmp.profile;
    return raster;
}

}  // namespace baton::media
