// The readers and writers of each format, under baton/pictures.hpp.
#pragma once

#include "baton/pictures.hpp"
#include "core/colour.hpp"
#include "core/error.hpp"
#include "core/files.hpp"
#include "core/format.hpp"
#include "media/pictures/bytes.hpp"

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
    int bits = 0;                        ///< As the file has them, if the format does not say.
    double peak = 1000;                  ///< As in `Origin`.
    bool has_unused_gain_map = false;
    Metadata metadata{};
    bool has_more_metadata = false;  ///< The file has some that only Exiv2 finds.
    std::vector<std::string> warnings{};
};

[[noreturn]] inline void cut_short(const std::string& name) {
    bad_input("{}: the file is cut short or damaged", name);
}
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
/// A JPEG with no profile and no metadata, of an rgba8 image. `quality` is up to 100.
std::string bare_jpeg(const Image& image, int quality);
std::string encode_radiance(const Image& image, const Target& target);
std::string encode_pfm(const Image& image, const Target& target);
std::string encode_tiff(const Image& image, const Target& target);
std::string encode_exr(const Image& image, const Target& target);
std::vector<std::string> exr_losses(const Target& target, Size size);

/// Reads the raster's ICC profile into its `space`. If no `ColourSpace` says what the profile does,
/// it gives the raster in linear Rec.709, and `space` is one that holds its colours. The profile
/// stays only if `space` says the same.
std::optional<Image> apply_profile(Raster& raster);
/// The origin's own if the space stays, and empty for PQ and HLG.
std::string profile_of(const Target& target);

/// 1 to 8, from EXIF's own TIFF. It is 1 if there is none or it cannot be read.
int exif_orientation(std::string_view tiff);
/// The TIFF in an EXIF box of HEIF or JPEG XL, which starts with the number of bytes to skip.
inline std::string exif_in_box(std::string_view box) {
    return std::string(box.substr(std::min(4 + number_at(box, 0, 4, true), box.size())));
}
/// Completes the raster's metadata from the whole file. Damage becomes a warning.
void read_metadata(std::string_view file, Raster& raster);
/// The target's metadata, made true of the image that is about to be written.
Metadata metadata_for(const Image& image, const Target& target);
/// A JPEG or TIFF file with the EXIF, XMP and IPTC added.
std::string with_metadata(std::string file, const Metadata& metadata);

/// Makes the raster HDR, in linear floats, if the JPEG file has a gain map as Ultra HDR defines it.
void apply_gain_map(std::string_view jpeg, Raster& raster, const std::string& name);
/// The least overscan that holds every part of the EXR file. It reads only the headers.
Overscan exr_overscan(const Path& path);

}  // namespace baton::media
