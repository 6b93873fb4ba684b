// Writing PNG, and the text chunk that carries a preset.
#include <png.h>

#include <cstring>

#include "core/error.hpp"
#include "io/picture.hpp"

namespace baton::io {
namespace {

constexpr std::string_view keyword = "baton preset";

/// Holds nothing with a destructor, because libpng leaves by longjmp.
bool write(png_structp png, png_infop info, const Image& image, png_text* text) {
    if (setjmp(png_jmpbuf(png)) != 0) return false;
    png_set_IHDR(png, info, image.size.width, image.size.height, 8, PNG_COLOR_TYPE_RGBA,
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_set_sRGB(png, info, PNG_sRGB_INTENT_PERCEPTUAL);
    // Several times faster than the defaults, for files of about the same size.
    png_set_compression_level(png, 1);
    png_set_filter(png, 0, PNG_FILTER_SUB);
    if (text != nullptr) png_set_text(png, info, text, 1);
    png_write_info(png, info);
    for (std::size_t y = image.size.height; y-- > 0;) {
        png_write_row(png,
                      reinterpret_cast<png_const_bytep>(&image.pixels[y * image.size.width * 4]));
    }
    png_write_end(png, nullptr);
    return true;
}

}  // namespace

std::string encode_png(const Image& image, const std::string& preset) {
    std::string bytes;
    std::string key(keyword);
    std::string body = preset;
    png_text text{};
    text.compression = PNG_ITXT_COMPRESSION_NONE;
    text.key = key.data();
    text.text = body.data();

    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
    png_infop info = png_create_info_struct(png);
    const auto append = [](png_structp from, png_bytep data, std::size_t size) {
        static_cast<std::string*>(png_get_io_ptr(from))
            ->append(reinterpret_cast<const char*>(data), size);
    };
    png_set_write_fn(png, &bytes, append, [](png_structp) {});
    const bool written =
        info != nullptr && write(png, info, image, preset.empty() ? nullptr : &text);
    png_destroy_write_struct(&png, &info);
    if (!written) bad_input("libpng could not encode the picture");
    return bytes;
}

std::string embedded_preset(std::string_view png) {
    if (!png.starts_with("\x89PNG")) return "";
    // An uncompressed iTXt chunk, with no language and no translated keyword.
    const std::string lead = "iTXt" + std::string(keyword) + std::string(5, '\0');
    for (std::size_t at = 8; at + 12 <= png.size();) {
        const std::size_t length =
            png_get_uint_32(reinterpret_cast<png_const_bytep>(png.data() + at));
        const std::string_view chunk = png.substr(at + 4, length + 4);
        if (chunk.size() == length + 4 && chunk.starts_with(lead))
            return std::string(chunk.substr(lead.size()));
        at += length + 12;
    }
    return "";
}

}  // namespace baton::io
