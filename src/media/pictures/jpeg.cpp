// JPEG: its segments of EXIF and ICC, and the inks of a CMYK file, which stb_image does not give.
#include <stb/stb_image_write.h>

#include <csetjmp>
#include <cstdio>
// It needs FILE.
#include <jpeglib.h>
#include <cmath>

#include "media/pictures/bytes.hpp"
#include "media/pictures/raster.hpp"

namespace baton::media {
namespace {

using namespace std::string_view_literals;
constexpr std::string_view icc_lead = "ICC_PROFILE\0"sv;

void read_segments(std::string_view jpeg, Raster& raster) {
    std::map<char, std::string_view> pieces;
    for (std::size_t at = 2;
         at + 4 < jpeg.size() && jpeg[at] == '\xff' && jpeg[at + 1] != '\xda';) {
        if (jpeg[at + 1] == '\xff') {
            ++at;
            continue;
        }
        const std::size_t length = number_at(jpeg, at + 2, 2, true);
        const std::string_view segment = jpeg.substr(at + 4, length < 2 ? 0 : length - 2);
        if (jpeg[at + 1] == '\xe1' && segment.starts_with("Exif\0\0"sv) && raster.orientation == 1)
            raster.orientation = exif_orientation(segment.substr(6));
        raster.has_more_metadata |= jpeg[at + 1] == '\xe1' || jpeg[at + 1] == '\xed';
        // JFIF counts dots for each inch, or for each centimetre.
        if (const std::size_t unit = number_at(segment, 7, 1);
            jpeg[at + 1] == '\xe0' && segment.starts_with("JFIF\0"sv) && unit != 0) {
            const auto dots = [&](int from) {
                return static_cast<double>(number_at(segment, from, 2, true)) *
                       (unit == 2 ? 2.54 : 1);
            };
            raster.metadata.dots_per_inch = {dots(8), dots(10)};
        }
        if (jpeg[at + 1] == '\xe2' && segment.starts_with(icc_lead) && segment.size() > 14)
            pieces[segment[12]] = segment.substr(14);
        at += 2 + length;
    }
    for (const auto& [number, piece] : pieces) raster.profile += piece;
}

/// Over an image of the right size. It holds nothing with a destructor, because libjpeg leaves by
/// longjmp.
bool read_inks(std::string_view bytes, jpeg_decompress_struct& jpeg, Image& image) {
    std::jmp_buf escape;
    jpeg.client_data = &escape;
    if (setjmp(escape) != 0) return false;
    jpeg_create_decompress(&jpeg);
    jpeg_mem_src(&jpeg, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
    jpeg_read_header(&jpeg, TRUE);
    if (jpeg.out_color_space != JCS_CMYK ||
        std::size_t{jpeg.image_width} * jpeg.image_height != image.size.area())
        return false;
    jpeg_start_decompress(&jpeg);
    while (jpeg.output_scanline < jpeg.output_height) {
        auto* row = reinterpret_cast<JSAMPROW>(
            &image.pixels[std::size_t{4} * jpeg.output_scanline * jpeg.output_width]);
        jpeg_read_scanlines(&jpeg, &row, 1);
    }
    return true;
}

void use_inks(std::string_view bytes, Raster& raster) {
    jpeg_error_mgr errors{};
    jpeg_decompress_struct jpeg{};
    jpeg.err = jpeg_std_error(&errors);
    errors.output_message = [](j_common_ptr) {};
    errors.error_exit = [](j_common_ptr from) {
        std::longjmp(*static_cast<std::jmp_buf*>(from->client_data), 1);
    };
    Image inks = Image::zeroed(raster.image.size, Format::rgba8);
    if (read_inks(bytes, jpeg, inks)) {
        // Adobe's programs store what is left of the paper.
        for (std::byte& ink : inks.pixels) ink = jpeg.saw_Adobe_marker != 0 ? ~ink : ink;
        raster.image = std::move(inks);
        raster.model = Raster::Model::cmyk;
    }
    jpeg_destroy_decompress(&jpeg);
}

}  // namespace

Raster decode_jpeg(std::string& bytes, const std::string& name) {
    Raster raster = decode_with_stb(bytes, 1024, name);
    read_segments(bytes, raster);
    // As Ultra HDR, Apple and ISO 21496-1 announce one.
    for (const char* mark : {"/hdr-gain-map/", "/HDRGainMap/", "urn:iso:std:iso:ts:21496:-1"})
        raster.has_unused_gain_map |=
            raster.has_more_metadata && bytes.find(mark) != std::string::npos;
    if (raster.profile.find("CMYK", 16) == 16) use_inks(bytes, raster);
    return raster;
}

std::string bare_jpeg(const Image& image, int quality) {
    std::string bytes;
    stbi_write_jpg_to_func(append_to_string, &bytes, image.size.width, image.size.height, 4,
                           image.pixels.data(), quality);
    return bytes;
}

std::string encode_jpeg(const Image& image, const Target& target) {
    std::string bytes = bare_jpeg(image, 95);
    const Metadata metadata = metadata_for(image, target);
    if (metadata.dots_per_inch) {
        put_number(bytes, 13, 1, 1);
        for (const int axis : {0, 1})
            put_number(bytes, 14 + 2 * axis, 2, std::lround((*metadata.dots_per_inch)[axis]), true);
    }
    const std::string profile = profile_of(target);
    constexpr std::size_t piece = 65000;
    std::string segments;
    for (std::size_t at = 0; at < profile.size(); at += piece) {
        std::string segment =
            "\xff\xe2.." + std::string(icc_lead) + ".." + profile.substr(at, piece);
        put_number(segment, 2, 2, segment.size() - 2, true);
        put_number(segment, 16, 1, at / piece + 1);
        put_number(segment, 17, 1, (profile.size() + piece - 1) / piece);
        segments += segment;
    }
    // JFIF's own segment must stay first.
    return with_metadata(bytes.insert(4 + number_at(bytes, 4, 2, true), segments), metadata);
}

}  // namespace baton::media
