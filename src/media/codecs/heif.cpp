// The module for HEIC and AVIF, through libheif. It joins tiles, and turns and crops the picture.
#include <libheif/heif.h>

#include <cstring>

#include "core/error.hpp"
#include "core/memory.hpp"
#include "media/pictures/bytes.hpp"
#include "media/pictures/modules.hpp"

namespace baton::media {
namespace {

template <class Object, auto release>
using Owned = std::unique_ptr<Object, decltype([](Object* object) { release(object); })>;

void check(const heif_error& error, const std::string& name) {
    if (error.code == heif_error_Ok) return;
    if (error.subcode == heif_suberror_Unsupported_codec ||
        error.code == heif_error_Plugin_loading_error)
        unavailable("{}: libheif has no decoder for it; install its plug-ins for HEVC and AV1",
                    name);
    bad_input("{}: the file is cut short, damaged or unsupported: {}", name, error.message);
}

Image pixels_of(const heif_image& image) {
    const Size size{heif_image_get_width(&image, heif_channel_interleaved),
                    heif_image_get_height(&image, heif_channel_interleaved)};
    const int bits = heif_image_get_bits_per_pixel_range(&image, heif_channel_interleaved);
    int pitch = 0;
    const std::uint8_t* plane =
        heif_image_get_plane_readonly(&image, heif_channel_interleaved, &pitch);
    const std::size_t channels =
        heif_image_get_bits_per_pixel(&image, heif_channel_interleaved) / (bits > 8 ? 16 : 8);
    const auto most = static_cast<float>((1 << bits) - 1);
    Image pixels = Image::zeroed(size, bits > 8 ? Format::rgba16 : Format::rgba8);
    for (std::size_t y = 0, to = 0; to < size.area(); ++y) {
        const std::uint8_t* row = plane + y * pitch;
        for (std::size_t x = 0; std::cmp_less(x, size.width); ++x) {
            Pixel pixel{0, 0, 0, 1};
            for (std::size_t c = 0, at = x * channels; c < channels; ++c, ++at)
                pixel[c] =
                    static_cast<float>(bits > 8 ? row[2 * at] << 8U | row[2 * at + 1] : row[at]) /
                    most;
            store_pixel(pixels, to++, pixel);
        }
    }
    return pixels;
}

void read_colours(const heif_image_handle* handle, const heif_image* image, Raster& raster) {
    heif_color_profile_nclx* tags = nullptr;
    // Without a box of their own, the tags are those of the coded picture.
    if (heif_image_handle_get_nclx_color_profile(handle, &tags).code == heif_error_Ok ||
        heif_image_get_nclx_color_profile(image, &tags).code == heif_error_Ok)
        raster.space = shown_space_of({tags->color_primaries, tags->transfer_characteristics});
    heif_nclx_color_profile_free(tags);
    // A profile cannot say PQ or HLG. Beside those tags it describes an SDR view of the picture.
    if (raster.space && raster.space->is_hdr()) return;
    raster.profile.resize(heif_image_handle_get_raw_color_profile_size(handle));
    if (!raster.profile.empty()) {
        heif_image_handle_get_raw_color_profile(handle, raster.profile.data());
        return;
    }
    raster.profile.resize(heif_image_get_raw_color_profile_size(image));
    if (!raster.profile.empty()) heif_image_get_raw_color_profile(image, raster.profile.data());
}

void read_metadata(const heif_image_handle* handle, Metadata& metadata) {
    std::array<heif_item_id, 16> ids{};
    const int count =
        heif_image_handle_get_list_of_metadata_block_IDs(handle, nullptr, ids.data(), ids.size());
    for (int i = 0; i < count; ++i) {
        std::string block(heif_image_handle_get_metadata_size(handle, ids[i]), '\0');
        heif_image_handle_get_metadata(handle, ids[i], block.data());
        if (heif_image_handle_get_metadata_type(handle, ids[i]) == std::string_view("Exif"))
            metadata.exif = exif_in_box(block);
        if (heif_image_handle_get_metadata_content_type(handle, ids[i]) ==
            std::string_view("application/rdf+xml"))
            metadata.xmp = block;
    }
}

Raster decode(std::string& bytes, const std::string& name) {
    [[maybe_unused]] static const heif_error started = heif_init(nullptr);
    const Owned<heif_context, heif_context_free> file(heif_context_alloc());
    check(
        heif_context_read_from_memory_without_copy(file.get(), bytes.data(), bytes.size(), nullptr),
        name);
    heif_image_handle* handle = nullptr;
    check(heif_context_get_primary_image_handle(file.get(), &handle), name);
    const Owned<heif_image_handle, heif_image_handle_release> own_handle(handle);
    const Size size{heif_image_handle_get_width(handle), heif_image_handle_get_height(handle)};
    check_size(size.width, size.height, name);
    require_picture_memory(size, Format::rgba16, name);

    const int bits = heif_image_handle_get_luma_bits_per_pixel(handle);
    const bool has_alpha = heif_image_handle_has_alpha_channel(handle) != 0;
    const heif_chroma layout = bits <= 8   ? heif_chroma_interleaved_RGBA
                               : has_alpha ? heif_chroma_interleaved_RRGGBBAA_BE
                                           : heif_chroma_interleaved_RRGGBB_BE;
    heif_image* image = nullptr;
    check(heif_decode_image(handle, &image, heif_colorspace_RGB, layout, nullptr), name);
    const Owned<heif_image, heif_image_release> own_image(image);

    Raster raster{.image = pixels_of(*image), .bits = std::max(bits, 8)};
    if (heif_image_handle_is_premultiplied_alpha(handle) != 0) divide_by_alpha(raster.image);
    read_colours(handle, image, raster);
    read_metadata(handle, raster.metadata);
    // Apple's gain maps are auxiliary pictures, and the standard's have a brand.
    raster.has_unused_gain_map =
        bytes.find("aux:hdrgainmap") != std::string::npos ||
        bytes.substr(0, number_at(bytes, 0, 4, true)).find("tmap") != std::string::npos;
    if (heif_context_get_number_of_top_level_images(file.get()) > 1)
        raster.warnings.emplace_back("it has several pictures, and only the main one is read");
    return raster;
}

}  // namespace

BATON_MODULE(HeifModule){decode};

}  // namespace baton::media
