// PNG: the chunks that say what its colours are, writing, and the text chunk that carries a preset.
#include <png.h>
#include <stb/stb_image.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>

#include "core/error.hpp"
#include "core/format.hpp"
#include "core/handle.hpp"
#include "core/limits.hpp"
#include "core/text.hpp"
#include "media/pictures/bytes.hpp"
#include "media/pictures/raster.hpp"

namespace baton::media {
namespace {

constexpr const char* preset_keyword = "baton preset";
constexpr const char* xmp_keyword = "XML:com.adobe.xmp";
constexpr double inches_in_a_metre = 1 / 0.0254;

/// Reads a PNG with libpng. The chunks that baton interprets itself are kept as they are stored,
/// because libpng drops a profile that it dislikes, and only its newest releases know cICP.
class PngReader : Pinned {
public:
    PngReader(std::string_view bytes, const std::string& name) : rest_(bytes), name_(name) {
        const auto take = [](png_structp from, png_bytep to, std::size_t size) {
            std::string_view& rest = *static_cast<std::string_view*>(png_get_io_ptr(from));
            if (rest.copy(reinterpret_cast<char*>(to), size) < size) png_longjmp(from, 1);
            rest.remove_prefix(size);
        };
        png_set_read_fn(png_, &rest_, take);
    }
    ~PngReader() override { png_destroy_read_struct(&png_, &info_, nullptr); }

    Raster read() {
        const std::string_view whole = rest_;
        attempt([&] {
            constexpr auto kept = std::to_array("cICP\0iCCP\0sRGB\0gAMA\0cHRM\0eXIf\0acTL");
            png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_ALWAYS,
                                        reinterpret_cast<png_const_bytep>(kept.data()), 7);
            png_set_crc_action(png_, PNG_CRC_QUIET_USE, PNG_CRC_QUIET_USE);
            png_set_user_limits(png_, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
            png_read_info(png_, info_);
        });
        const Size size = checked_size(png_get_image_width(png_, info_),
                                       png_get_image_height(png_, info_), whole, 8256, name_);
        Raster raster{Image::zeroed(
            size, png_get_bit_depth(png_, info_) == 16 ? Format::rgba16 : Format::rgba8)};
        if ((png_get_color_type(png_, info_) & PNG_COLOR_MASK_COLOR) == 0)
            raster.model = Raster::Model::grey;
        std::vector<png_bytep> rows(size.height);
        for (std::size_t y = 0; y < rows.size(); ++y)
            rows[y] = reinterpret_cast<png_bytep>(
                &raster.image.pixels[raster.image.pixels.size() / rows.size() * y]);
        attempt([&] {
            png_set_expand(png_);
            png_set_gray_to_rgb(png_);
            png_set_add_alpha(png_, 0xffff, PNG_FILLER_AFTER);
            if (std::endian::native == std::endian::little) png_set_swap(png_);
            png_read_image(png_, rows.data());
            png_read_end(png_, info_);
        });
        return raster;
    }

    /// The data of the first chunk of that type.
    [[nodiscard]] std::optional<std::string_view> chunk(std::string_view type) const {
        png_unknown_chunkp all = nullptr;
        const int count = png_get_unknown_chunks(png_, info_, &all);
        for (const png_unknown_chunk& each : std::span(all, count)) {
            if (type == reinterpret_cast<const char*>(each.name))
                return std::string_view(reinterpret_cast<const char*>(each.data), each.size);
        }
        return std::nullopt;
    }

    /// By keyword, in UTF-8.
    [[nodiscard]] std::map<std::string, std::string> texts() const {
        png_textp all = nullptr;
        const int count = png_get_text(png_, info_, &all, nullptr);
        std::map<std::string, std::string> found;
        for (const png_text& each : std::span(all, count))
            found.try_emplace(each.key, normalise_text(each.text));
        return found;
    }

    [[nodiscard]] std::optional<std::array<double, 2>> dots_per_inch() const {
        png_uint_32 across = 0;
        png_uint_32 down = 0;
        int unit = 0;
        png_get_pHYs(png_, info_, &across, &down, &unit);
        if (unit != PNG_RESOLUTION_METER) return std::nullopt;
        // Whole dots for each metre are within 0.013 of the dots for each inch that were meant.
        const auto dots = [](double each) {
            return std::round(10 * each / inches_in_a_metre) / 10;
        };
        return std::array{dots(across), dots(down)};
    }

private:
    /// `work` must hold nothing with a destructor, because libpng leaves by longjmp.
    template <class Work>
    void attempt(const Work& work) {
        if (setjmp(png_jmpbuf(png_)) != 0) cut_short(name_);
        work();
    }

    std::string_view rest_;
    const std::string& name_;
    png_structp png_ = png_create_read_struct(
        PNG_LIBPNG_VER_STRING, nullptr,
        [](png_structp from, png_const_charp) { png_longjmp(from, 1); },
        [](png_structp, png_const_charp) {});
    png_infop info_ = png_create_info_struct(png_);
};

/// A profile that cannot be unpacked comes back as one that cannot be opened.
std::string profile_in(std::string_view chunk) {
    const std::string_view packed = chunk.substr(std::min(chunk.find('\0'), chunk.size() - 2) + 2);
    std::string profile(std::min(packed.size() * 1100, std::size_t{32} << 20U), '\0');
    const int length = stbi_zlib_decode_buffer(profile.data(), static_cast<int>(profile.size()),
                                               packed.data(), static_cast<int>(packed.size()));
    return length > 0 ? profile.substr(0, length) : "damaged";
}

/// From gAMA and cHRM. Writers spell sRGB as a power of 2.2 there.
ColourSpace space_by_numbers(const PngReader& png) {
    const auto fraction = [](std::string_view chunk, std::size_t index) {
        return static_cast<double>(number_at(chunk, 4 * index, 4, true)) / 1e5;
    };
    ColourSpace space = srgb_space;
    const double gamma = fraction(png.chunk("gAMA").value_or(""), 0);
    if (gamma > 0.01 && std::abs(gamma - 1 / 2.2) > 0.006)
        space = {.transfer = Transfer::gamma, .gamma = 1 / gamma};
    const std::string_view points = png.chunk("cHRM").value_or("");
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
void read_colours(const PngReader& png, Raster& raster) {
    if (const auto codes = png.chunk("cICP"); codes && codes->size() == 4) {
        const auto code = [&](int index) { return static_cast<int>(number_at(*codes, index, 1)); };
        raster.space = space_of(SpaceCodes{code(0), code(1)});
        if (raster.space && code(3) == 0) widen_range(raster.image);
        if (raster.space) return;
        raster.warnings.push_back(fmt::format(
            "its cICP chunk has primaries {} and transfer {}, which baton does not know", code(0),
            code(1)));
    }
    if (const auto chunk = png.chunk("iCCP"); chunk && chunk->size() > 2)
        raster.profile = profile_in(*chunk);
    if (!png.chunk("sRGB")) raster.space = space_by_numbers(png);
}

void read_texts(const PngReader& png, Raster& raster) {
    Metadata& metadata = raster.metadata;
    metadata.exif = png.chunk("eXIf").value_or("");
    metadata.dots_per_inch = png.dots_per_inch();
    for (auto& [keyword, text] : png.texts()) {
        if (keyword == xmp_keyword) {
            metadata.xmp = std::move(text);
        } else if (keyword.starts_with("Raw profile type ")) {
            // ImageMagick's way to store EXIF and IPTC.
            raster.has_more_metadata = true;
        } else if (keyword != preset_keyword) {
            metadata.texts[keyword] = std::move(text);
        }
    }
}

struct Chunks {
    Metadata metadata{};
    std::vector<png_text> texts{};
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
        // libpng would refuse a profile for small faults that every reader accepts.
        png_set_benign_errors(png, 1);
        png_set_iCCP(png, info, "ICC", PNG_COMPRESSION_TYPE_BASE,
                     reinterpret_cast<png_const_bytep>(chunks.profile.data()),
                     chunks.profile.size());
    } else if (!chunks.codes) {
        png_set_sRGB(png, info, PNG_sRGB_INTENT_PERCEPTUAL);
    }
    // Several times faster than the defaults, for files of about the same size.
    png_set_compression_level(png, 1);
    png_set_filter(png, 0, PNG_FILTER_SUB);
    png_set_text(png, info, chunks.texts.data(), static_cast<int>(chunks.texts.size()));
    if (const auto& dots = chunks.metadata.dots_per_inch) {
        png_set_pHYs(png, info, std::lround((*dots)[0] * inches_in_a_metre),
                     std::lround((*dots)[1] * inches_in_a_metre), PNG_RESOLUTION_METER);
    }
    png_write_info(png, info);
    if (chunks.codes)
        png_write_chunk(png, reinterpret_cast<png_const_bytep>("cICP"), chunks.codes->data(), 4);
    if (const std::string& exif = chunks.metadata.exif; !exif.empty()) {
        png_write_chunk(png, reinterpret_cast<png_const_bytep>("eXIf"),
                        reinterpret_cast<png_const_bytep>(exif.data()), exif.size());
    }
    if (std::endian::native == std::endian::little) png_set_swap(png);
    for (std::size_t at = 0; at < image.pixels.size(); at += image.size.width * bytes)
        png_write_row(png, reinterpret_cast<png_const_bytep>(&image.pixels[at]));
    png_write_end(png, nullptr);
    return true;
}

}  // namespace

Raster decode_png(std::string& bytes, const std::string& name) {
    PngReader png(bytes, name);
    Raster raster = png.read();
    read_colours(png, raster);
    read_texts(png, raster);
    raster.orientation = exif_orientation(raster.metadata.exif);
    if (number_at(png.chunk("acTL").value_or(""), 0, 4, true) > 1)
        raster.warnings.emplace_back("it is animated, and only its first picture is read");
    return raster;
}

std::string encode_png(const Image& image, const Target& target) {
    Chunks chunks{metadata_for(image, target)};
    std::map<std::string, std::string>& texts = chunks.metadata.texts;
    if (!target.preset.empty()) texts[preset_keyword] = target.preset;
    if (!chunks.metadata.xmp.empty()) texts[xmp_keyword] = chunks.metadata.xmp;
    for (auto& [keyword, text] : texts) {
        png_text& chunk = chunks.texts.emplace_back();
        // Many programs read only the oldest kind of chunk, which cannot hold UTF-8.
        const bool is_plain = keyword != preset_keyword && keyword != xmp_keyword &&
                              std::ranges::all_of(text, [](char c) { return (c & 0x80) == 0; });
        chunk.compression = is_plain ? PNG_TEXT_COMPRESSION_NONE : PNG_ITXT_COMPRESSION_NONE;
        chunk.key = const_cast<char*>(keyword.c_str());  // NOLINT: libpng only copies it.
        chunk.text = text.data();
    }
    if (target.space != srgb_space) {
        chunks.profile = profile_of(target);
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

std::string embedded_preset(const Path& path) {
    const std::string name = path.string();
    const std::string bytes = read_file(path, limits::file_bytes);
    PngReader png(bytes, name);
    png.read();
    std::string text = png.texts()[preset_keyword];
    if (text.empty())
        bad_input("{}: this PNG carries no preset; only baton's own screenshots do", name);
    return text;
}

}  // namespace baton::media
