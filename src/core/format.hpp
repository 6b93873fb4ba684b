// Pixel formats, and conversions between them on the host.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "baton/image.hpp"

namespace baton {

using Pixel = std::array<float, 4>;
constexpr float half_max = 65504.0F;

std::string_view name_of(Format format);
std::string_view name_of(Alpha alpha);
/// Among the three that a user can name.
std::optional<Alpha> alpha_named(std::string_view name);
/// True if the alpha says how much of a pixel is covered, and may be below 1.
inline bool is_coverage(Alpha alpha) {
    return alpha == Alpha::straight || alpha == Alpha::premultiplied;
}
/// How one channel is stored. The first two stand for 0 to 1, and `whole` is a signed int.
enum class Channel { unorm8, unorm16, half, single, whole };
Channel channel_of(Format format);
/// The channels that the format has without a `Packing`.
int channel_count(Format format);
/// True if the format holds integers that stand for 0 to 1.
inline bool is_normalised(Format format) {
    return channel_of(format) <= Channel::unorm16;
}
/// The description's own space, or else its format's.
ColourSpace space_of(const ImageDescription& description);
/// True if the values are sRGB-encoded.
inline bool is_encoded(const ImageDescription& description) {
    return description.space ? description.space->transfer == Transfer::srgb
                             : is_normalised(description) && description != Format::r8;
}
/// True if OpenGL has a texture with this layout.
bool fits_texture(const ImageDescription& description);
/// The size of one of a YCbCr image's planes, which are counted from 0.
inline Size plane_size(const YCbCr& ycbcr, Size size, int plane) {
    const auto [across, down] = plane == 1 || plane == 2 ? ycbcr.subsampling : Size{1, 1};
    return {(size.width + across - 1) / across, (size.height + down - 1) / down};
}

/// Where memory has each channel of an image's pixels.
struct PixelLayout {
    /// Throws `usage` if the description is impossible.
    explicit PixelLayout(const ImageDescription& description);

    int channels;
    std::size_t channel_bytes;
    bool planar;
    bool paired;  ///< Kernels move its two channels in one piece.

    [[nodiscard]] std::size_t bytes() const { return channels * channel_bytes; }
    /// Kernels move the pixel in one piece.
    [[nodiscard]] bool whole() const { return channels == 4 && !planar; }
    [[nodiscard]] std::size_t alignment() const {
        return whole() || paired ? bytes() : channel_bytes;
    }
};

/// Throws unless both sides are within 1 and the picture limit. `what` names the picture.
void check_size(std::int64_t width, std::int64_t height, std::string_view what);

float from_half(std::uint16_t bits);
/// Rounds to nearest even. Finite values saturate at 65504.
std::uint16_t to_half(float value);
double srgb_encode(double linear);
double srgb_decode(double encoded);

/// The values as stored, with normalised integers scaled to 0..1. One channel is read as grey. The
/// format must be one of a texture, or rgba16.
Pixel stored_pixel(const Image& image, std::size_t index);
void store_pixel(Image& image, std::size_t index, const Pixel& value);
/// The linear colour, of an image that `converts_on_host`.
Pixel linear_pixel(const Image& image, std::size_t index);
/// True for plain RGBA pixels in sRGB, linear Rec.709 or data. Only kernels convert the rest.
bool converts_on_host(const ImageDescription& description);
/// The picture with the storage, space and row order of `to`. Unless the two have one space, both
/// must be `converts_on_host`. Alpha stays as it is.
Image convert(Image image, const ImageDescription& to);
/// Undoes a multiplication by alpha that was done on the stored integers, not on light.
void divide_by_alpha(Image& image);
/// Reverses the rows, and leaves the description alone.
void flip_rows(Image& image);
/// Turns an image whose top row is first, as an EXIF orientation from 1 to 8 says.
Image oriented(Image image, int orientation);

}  // namespace baton
