// TGA, WebP and DPX: what libavcodec does not check or read of them.
#include "core/error.hpp"
#include "media/pictures/bytes.hpp"
#include "media/pictures/ffmpeg.hpp"

namespace baton::media {

Raster decode_tga(std::string& bytes, const std::string& name) {
    const auto side = [&](int at) { return static_cast<std::int64_t>(number_at(bytes, at, 2)); };
    checked_size(side(12), side(14), bytes, 64, name);
    const std::size_t kind = number_at(bytes, 2, 1);
    // libavcodec would take grey with alpha for five bits of each colour.
    if (kind % 8 == 3 && bytes[16] == 16) return decode_with_stb(bytes, 64, name);
    Raster raster = ffmpeg().decode_picture(bytes, "targa", name);
    // It also reads a last run that is cut off as zeros. Only then do further bytes change
    // anything, provided that they name a colour of the palette.
    const char more = kind == 9 && bytes[3] != 0 ? bytes[3] : '\xff';
    if (kind > 8 &&
        ffmpeg().decode_picture(bytes + std::string(512, more), "targa", name).image.pixels !=
            raster.image.pixels)
        cut_short(name);

    // Many files that declare no alpha have one, so it is ignored only if it hides everything.
    std::vector<std::byte>& pixels = raster.image.pixels;
    bool ignored = number_at(bytes, 17, 1) % 16 == 0;
    for (std::size_t i = 3; ignored && i < pixels.size(); i += 4)
        ignored = pixels[i] == std::byte{0};
    for (std::size_t i = 3; ignored && i < pixels.size(); i += 4) pixels[i] = std::byte{255};
    return raster;
}

Raster decode_webp(std::string& bytes, const std::string& name) {
    if (number_at(bytes, 4, 4) + 8 > bytes.size()) cut_short(name);
    if (bytes.compare(12, 4, "VP8X") == 0 && (number_at(bytes, 20, 1) & 2U) != 0)
        bad_input("{}: baton cannot read an animated WebP", name);
    Raster raster = ffmpeg().decode_picture(bytes, "webp", name);
    // These two flags announce EXIF and XMP.
    raster.has_more_metadata =
        bytes.compare(12, 4, "VP8X") == 0 && (number_at(bytes, 20, 1) & 12U) != 0;
    return raster;
}

Raster decode_dpx(std::string& bytes, const std::string& name) {
    const auto word = [&](int at) {
        return static_cast<std::int64_t>(number_at(bytes, at, 4, bytes[0] == 'S'));
    };
    // All ones stands for "unknown".
    if (bytes.size() < 804 || (word(16) > std::ssize(bytes) && word(16) != 0xffffffff))
        cut_short(name);
    checked_size(word(772), word(776), bytes, 8, name);
    Raster raster = ffmpeg().decode_picture(bytes, "dpx", name);
    const std::size_t order = number_at(bytes, 768, 2, bytes[0] == 'S');
    raster.orientation = order < 8 ? std::array{1, 2, 4, 3, 5, 6, 8, 7}[order] : 1;
    // Its field for the curve is not believed: FFmpeg calls every picture linear there.
    if (bytes[801] == 1 || bytes[801] == 3)
        raster.warnings.emplace_back(
            "its values are logarithmic, and are taken as sRGB; apply the film's LUT");
    return raster;
}

}  // namespace baton::media
