// Reading pictures: the choice of decoder, and the way from what it gives to baton's colours.
#include <algorithm>

#include "core/error.hpp"
#include "core/format.hpp"
#include "core/limits.hpp"
#include "core/memory.hpp"
#include "core/text.hpp"
#include "media/pictures/bytes.hpp"
#include "media/pictures/modules.hpp"

namespace baton::media {
namespace {

/// TGA has no signature, so this asks whether the header's fields make sense.
bool is_tga(std::string_view head) {
    const auto among = [&](std::size_t at, std::initializer_list<std::size_t> known) {
        return std::ranges::count(known, number_at(head, at, 1)) > 0;
    };
    return head.size() >= 18 && among(1, {0, 1}) && among(2, {1, 2, 3, 9, 10, 11}) &&
           among(16, {8, 15, 16, 24, 32});
}

/// By the brands in its first box. Those that are sequences open as clips.
bool is_heif(std::string_view head) {
    if (head.substr(std::min<std::size_t>(4, head.size()), 4) != "ftyp") return false;
    const std::string_view brands = head.substr(0, number_at(head, 0, 4, true));
    bool has_still = false;
    for (std::size_t at = 8; at + 4 <= brands.size(); at += 4)
        has_still |= is_one_of(brands.substr(at, 4), "heic heix avif mif1");
    return has_still && brands.substr(8, 4) != "avis";
}

template <class Module>
Raster decode_in(std::string& bytes, const std::string& name) {
    return module_table<Module>().decode(bytes, name);
}

bool every_pixel(const Image& image, const auto& holds) {
    for (std::size_t i = 0; i < image.size.area(); ++i) {
        if (!holds(stored_pixel(image, i))) return false;
    }
    return true;
}

void keep_channel(Raster& raster, const std::string& channel, const std::string& name) {
    const std::size_t which =
        channel.size() == 1 ? std::string_view("rgba").find(lower_case(channel)) : 4;
    if (which > 3)
        bad_input("{}: it has no layer '{}'; it has the channels R, G, B and A", name, channel);
    for (std::size_t i = 0; i < raster.image.size.area(); ++i) {
        const float value = stored_pixel(raster.image, i)[which];
        store_pixel(raster.image, i, {value, value, value, 1});
    }
    if (which < 3) return;
    raster.space = linear_space;
    raster.profile.clear();
}

/// With no profile to say what the inks are, each takes away its own third of the light.
void ink_to_rgb(Image& image) {
    for (std::size_t i = 0; i < image.size.area(); ++i) {
        const auto [c, m, y, k] = stored_pixel(image, i);
        store_pixel(image, i, {(1 - c) * (1 - k), (1 - m) * (1 - k), (1 - y) * (1 - k), 1});
    }
}

/// Gives the picture its image, and the colours of its origin. `light` is from `apply_profile`.
void set_colours(Picture& picture, Raster& raster, std::optional<Image> light,
                 const Reading& reading) {
    const std::string& named = reading.space;
    const bool floats = !is_normalised(raster.image.format);
    const ColourSpace space = named == "raw" ? linear_space
                              : !named.empty()
                                  ? named_space(named, floats)
                                  : raster.space.value_or(floats ? linear_space : srgb_space);
    Origin& origin = picture.origin;
    origin.space = space;
    origin.peak = space.transfer == Transfer::pq && raster.peak < 10000 ? raster.peak : origin.peak;
    if (named.empty()) origin.profile = std::move(raster.profile);
    origin.is_float = space.is_hdr() || (origin.bits == 32 && named != "raw" &&
                                         (light || space.transfer == Transfer::linear));
    if (raster.model == Raster::Model::cmyk && !light) ink_to_rgb(raster.image);
    picture.image = std::move(light ? *light : raster.image);
    if (light) return;
    if (raster.halves && space == linear_space)
        picture.image = convert(std::move(picture.image), Format::rgba16f);
    if (space != space_of(picture.image.format)) picture.image.format.space = space;
}

Raster decode_raster(std::string& bytes, const std::string& name) {
    const Decoder decoder = decoder_for(bytes);
    if (decoder == nullptr)
        bad_input("{}: not a picture that baton can read, or its header is damaged", name);
    Raster raster = decoder(bytes, name);
    raster.image = oriented(std::move(raster.image), raster.orientation);
    return raster;
}

}  // namespace

Size checked_size(std::int64_t width, std::int64_t height, std::string_view bytes, std::size_t most,
                  const std::string& name) {
    check_size(width, height, name);
    const Size size{static_cast<int>(width), static_cast<int>(height)};
    if (size.area() > bytes.size() * most) cut_short(name);
    require_picture_memory(size, Format::rgba8, name);
    return size;
}

Decoder decoder_for(std::string_view head) {
    using namespace std::string_view_literals;
    const auto begins = [&](std::initializer_list<std::string_view> signatures) {
        return std::ranges::any_of(signatures,
                                   [&](std::string_view each) { return head.starts_with(each); });
    };
    if (begins({"\x89PNG"})) return decode_png;
    if (begins({"\xff\xd8"})) return decode_jpeg;
    if (begins({"#?"})) return decode_radiance;
    if (begins({"PF\n", "Pf\n", "PF\r", "Pf\r", "PF ", "Pf "})) return decode_pfm;
    if (begins({"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv})) return decode_tiff;
    if (begins({"BM"})) return decode_bmp;
    if (begins({"SDPX", "XPDS"})) return decode_dpx;
    if (begins({"RIFF"}) && head.find("WEBP") == 8) return decode_webp;
    if (begins({"\xff\x0a", "\0\0\0\x0cJXL "sv})) return decode_in<JxlModule>;
    if (is_heif(head)) return decode_in<HeifModule>;
    return is_tga(head) ? decode_tga : nullptr;
}

Picture decode_picture(std::string bytes, const std::string& name, const Reading& reading) {
    Picture picture;
    Raster raster = is_exr(bytes) ? decode_exr(std::exchange(bytes, {}), name, reading, picture)
                                  : decode_raster(bytes, name);
    if (!picture.origin.exr && !reading.layer.empty()) keep_channel(raster, reading.layer, name);
    const Format stored = raster.image.format;
    Origin& origin = picture.origin;
    origin.bits = raster.bits > 0            ? raster.bits
                  : stored == Format::rgba8  ? 8
                  : stored == Format::rgba16 ? 16
                                             : 32;
    std::optional<Image> light;
    if (reading.space.empty() && !raster.profile.empty()) light = apply_profile(raster);
    if (reading.gain_map && raster.has_unused_gain_map && !light && reading.space.empty() &&
        reading.layer.empty() && decoder_for(bytes) == decode_jpeg)
        apply_gain_map(bytes, raster, name);
    if (reading.role.empty()) read_metadata(bytes, raster);
    origin.metadata = std::move(raster.metadata);
    origin.has_unused_gain_map = raster.has_unused_gain_map;
    set_colours(picture, raster, std::move(light), reading);
    flip_rows(picture.image);
    const bool opaque =
        every_pixel(picture.image, [](const Pixel& pixel) { return pixel[3] == 1; });
    picture.image.format.alpha = reading.alpha.value_or(reading.space == "raw" ? Alpha::none
                                                        : opaque               ? Alpha::opaque
                                                                               : raster.alpha);
    origin.has_alpha = is_coverage(picture.image.format.alpha);
    for (const std::string& warning : raster.warnings)
        picture.notes.push_back(fmt::format("warning: {}: {}", name, warning));
    return picture;
}

Picture read_picture(const std::string& reference, Reading reading) {
    const auto [path, layer, raw] = parse_reference(reference);
    if (!layer.empty()) reading.layer = layer;
    if (raw) reading.space = "raw";
    return decode_picture(read_file(path, limits::file_bytes), path.string(), reading);
}

Picture read_layer(const std::string& name, const std::string& reference) {
    const bool is_data = is_surface_layer(name) || parse_reference(reference).raw;
    Picture picture = read_picture(reference, {.space = is_data ? "raw" : "", .role = name});
    if (is_data) picture.image.format.space = data_space;
    return picture;
}

Image decode_texture(std::string bytes, const std::string& name) {
    Raster raster = decode_raster(bytes, name);
    if (raster.model == Raster::Model::cmyk) ink_to_rgb(raster.image);
    return convert(std::move(raster.image), Format::rgba8);
}

}  // namespace baton::media
