// PNG: the chunks that say what its colours are, writing, and the text chunk that carries a preset.
#include <png.h>
#include <stb/stb_image.h>

#include <bit>

#include "core/error.hpp"
#include "core/format.hpp"
#include "media/pictures/bytes.hpp"
#include "media/pictures/raster.hpp"

namespace baton::io {
namespace {

constexpr std::string_view keyword = "baton preset";

/// The rest of the first whole chunk whose type and data begin with `lead`.
std::optional<std::string_view> find_chunk(std::string_view png, std::string_view lead) {
    for (std::size_t at = 8; at + 12 <= png.size();) {
        const std::size_t length = number_at(png, at, 4, true);
        const std::string_view chunk = png.substr(at + 4, length + 4);
        if (chunk.size() == length + 4 && chunk.starts_with(lead)) return chunk.substr(lead.size());
        at += length + 12;
    }
    return std::nullopt;
}

/// A profile that cannot be unpacked comes back as one that cannot be opened.
std::string profile_in(std::string_view chunk) {
    const std::string_view packed = chunk.substr(std::min(chunk.find('\0'), chunk.size() - 2) + 2);
    std::string profile(std::min(packed.size() * 1100, std::size_t{32} << 20U), '\0');
    const int length = stbi_zlib_decode_buffer(profile.data(), static_cast<int>(profile.size()),
                                               packed.data(), static_cast<int>(packed.size()));
    return length > 0 ? profile.substr(0, length) : "damaged";
}

/// From gAMA and cHRM. Writers spell sRGB as a power of 2.2 there.
ColourSpace space_by_numbers(std::string_view png) {
    const auto fraction = [](std::string_view chunk, std::size_t index) {
        return static_cast<double>(number_at(chunk, 4 * index, 4, true)) / 1e5;
    };
    ColourSpace space = srgb_space;
    const double gamma = fraction(find_chunk(png, "gAMA").value_or(""), 0);
    if (gamma > 0.01 && std::abs(gamma - 1 / 2.2) > 0.006)
        space = {.curve = Curve::power, .power = 1 / gamma};
    const std::string_view points = find_chunk(png, "cHRM").value_or("");
    Primaries given{};
    // The white comes first.
    for (std::size_t i = 0; i < given.size(); ++i)
        given[i] = fraction(points, (i + 2) % given.size());
    if (is_usable(given)) space.primaries = given;
    return space;
}

/// From video's range, whose black and white are 16 and 235 in the top byte.
void widen_range(Image& image) {
    const float steps = image.format == Format::rgba8 ? 255 : 65535.0F / 256;
    for (std::size_t i = 0; i < image.size.area(); ++i) {
        Pixel pixel = stored_pixel(image, i);
        for (int c = 0; c < 3; ++c) pixel[c] = (steps * pixel[c] - 16) / 219;
        store_pixel(image, i, pixel);
    }
}

/// In the specification's order: cICP, iCCP, sRGB, then cHRM and gAMA.
void read_colours(std::string_view png, Raster& raster) {
    if (const auto codes = find_chunk(png, "cICP"); codes && codes->size() == 4) {
        const auto code = [&](int index) { return static_cast<int>(number_at(*codes, index, 1)); };
        raster.space = space_of(SpaceCodes{code(0), code(1)});
        if (raster.space && code(3) == 0) widen_range(raster.image);
        if (raster.space) return;
        raster.warnings.push_back(fmt::format(
            "its cICP chunk has primaries {} and transfer {}, which baton does not know", code(0),
            code(1)));
    }
    if (const auto chunk = find_chunk(png, "iCCP"); chunk && chunk->size() > 2)
        raster.profile = profile_in(*chunk);
    if (!find_chunk(png, "sRGB")) raster.space = space_by_numbers(png);
}

struct Chunks {
    std::string key{keyword};
    std::string preset{};
    std::string profile{};
    std::optional<std::array<png_byte, 4>> codes{};
};

/// Holds nothing with a destructor, because libpng leaves by longjmp.
bool write(png_structp png, png_infop info, const Image& image, Chunks& chunks) {
    if (setjmp(png_jmpbuf(png)) != 0) return false;
    const std::size_t bytes = bytes_per_pixel(image.format);
    png_set_IHDR(png, info, image.size.width, image.size.height, static_cast<int>(2 * bytes),
                 PNG_COLOR_TYPE_RGBA, PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                 PNG_FILTER_TYPE_DEFAULT);
    if (!chunks.profile.empty()) {
        png_set_iCCP(png, info, "ICC", PNG_COMPRESSION_TYPE_BASE,
                     reinterpret_cast<png_const_bytep>(chunks.profile.data()),
                     chunks.profile.size());
    } else if (!chunks.codes) {
        png_set_sRGB(png, info, PNG_sRGB_INTENT_PERCEPTUAL);
    }
    // Several times faster than the defaults, for files of about the same size.
    png_set_compression_level(png, 1);
    png_set_filter(png, 0, PNG_FILTER_SUB);
    png_text text{};
    text.compression = PNG_ITXT_COMPRESSION_NONE;
    text.key = chunks.key.data();
    text.text = chunks.preset.data();
    if (!chunks.preset.empty()) png_set_text(png, info, &text, 1);
    png_write_info(png, info);
    if (chunks.codes)
        png_write_chunk(png, reinterpret_cast<png_const_bytep>("cICP"), chunks.codes->data(), 4);
    if (std::endian::native == std::endian::little) png_set_swap(png);
    for (std::size_t at = 0; at < image.pixels.size(); at += image.size.width * bytes)
        png_write_row(png, reinterpret_cast<png_const_bytep>(&image.pixels[at]));
    png_write_end(png, nullptr);
    return true;
}

}  // namespace

Raster decode_png(std::string& bytes, const std::string& name) {
    // stb_image will not even report the size of a very large PNG.
    const auto side = [&](int at) {
        return static_cast<std::int64_t>(number_at(bytes, at, 4, true));
    };
    if (bytes.size() >= 24) check_size(side(16), side(20), name);
    Raster raster = decode_with_stb(bytes, 8256, name);
    read_colours(bytes, raster);
    raster.orientation = exif_orientation(find_chunk(bytes, "eXIf").value_or(""));
    if (number_at(find_chunk(bytes, "acTL").value_or(""), 0, 4, true) > 1)
        raster.warnings.emplace_back("it is animated, and only its first picture is read");
    return raster;
}

std::string encode_png(const Image& image, const Target& target) {
    Chunks chunks{.preset = target.preset};
    if (target.space != srgb_space) {
        chunks.profile = profile_of(target.space);
        if (const auto codes = codes_of(target.space))
            chunks.codes = {static_cast<png_byte>((*codes)[0]), static_cast<png_byte>((*codes)[1]),
                            0, 1};
    }
    std::string bytes;
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
    png_infop info = png_create_info_struct(png);
    const auto append = [](png_structp from, png_bytep data, std::size_t size) {
        static_cast<std::string*>(png_get_io_ptr(from))
            ->append(reinterpret_cast<const char*>(data), size);
    };
    png_set_write_fn(png, &bytes, append, [](png_structp) {});
    const bool written = info != nullptr && write(png, info, image, chunks);
    png_destroy_write_struct(&png, &info);
    if (!written) bad_input("libpng could not encode the picture");
    return bytes;
}

std::string embedded_preset(std::string_view png) {
    if (!png.starts_with("\x89PNG")) return "";
    // An uncompressed iTXt chunk, with no language and no translated keyword.
    return std::string(
        find_chunk(png, "iTXt" + std::string(keyword) + std::string(5, '\0')).value_or(""));
}

}  // namespace baton::io
