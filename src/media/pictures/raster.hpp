// The readers and writers of each format, under baton/pictures.hpp.
#pragma once

#include "baton/pictures.hpp"
#include "core/colour.hpp"
#include "core/files.hpp"
#include "core/format.hpp"

namespace baton::media {

/// A file's pixels as it stores them, and what it says of them.
struct Raster {
    enum class Model { rgb, grey, cmyk };

    Image image;  ///< rgba8, rgba16 or rgba32f, top row first. Under `cmyk`, 1 is full ink.
    Model model = Model::rgb;
    Alpha alpha = Alpha::straight;
    std::optional<ColourSpace> space{};  ///< Default: sRGB for integers, and linear for floats.
    std::string profile{};               ///< ICC. It wins over `space`.
    int orientation = 1;                 ///< As in EXIF.
    bool halves = false;                 ///< The floats are stored in 16 bits.
    std::vector<std::string> warnings{};
};

[[noreturn]] void cut_short(const std::string& name);
/// Also throws if a file of this length cannot hold the picture, at `most` pixels for each byte.
Size checked_size(std::int64_t width, std::int64_t height, std::string_view bytes, std::size_t most,
                  const std::string& name);

using Decoder = Raster (*)(std::string& bytes, const std::string& name);
/// By the first bytes; null for an EXR, which is more than a raster, and for what is no picture.
Decoder decoder_for(std::string_view head);
inline bool is_exr(std::string_view head) {
    return head.starts_with("v/1\x01");
}

Raster decode_png(std::string& bytes, const std::string& name);
Raster decode_jpeg(std::string& bytes, const std::string& name);
Raster decode_radiance(std::string& bytes, const std::string& name);
Raster decode_pfm(std::string& bytes, const std::string& name);
Raster decode_tiff(std::string& bytes, const std::string& name);
Raster decode_bmp(std::string& bytes, const std::string& name);
Raster decode_tga(std::string& bytes, const std::string& name);
Raster decode_webp(std::string& bytes, const std::string& name);
Raster decode_dpx(std::string& bytes, const std::string& name);
/// `most` is as in `checked_size`.
Raster decode_with_stb(std::string_view bytes, std::size_t most, const std::string& name);
/// Fills the picture's origin, overscan, passes and notes too.
Raster decode_exr(std::string bytes, const std::string& name, const Reading& reading,
                  Picture& picture);

/// The encoders take the values to store, top row first.
std::string encode_png(const Image& image, const Target& target);
std::string encode_jpeg(const Image& image, const Target& target);
std::string encode_radiance(const Image& image, const Target& target);
std::string encode_pfm(const Image& image, const Target& target);
std::string encode_tiff(const Image& image, const Target& target);
std::string encode_exr(const Image& image, const Target& target);
std::vector<std::string> exr_losses(const Target& target, Size size);

/// The raster in linear Rec.709. Nothing if its profile is sRGB, or is of no use, which is added to
/// its warnings.
std::optional<Image> through_profile(Raster& raster);
/// Empty for PQ and HLG.
std::string profile_of(const ColourSpace& space);

/// 1 to 8, from EXIF's own TIFF. It is 1 if there is none or it cannot be read.
int exif_orientation(std::string_view tiff);

}  // namespace baton::media
