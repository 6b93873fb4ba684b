// Writing pictures: the choice of encoder, and those that stb_image_write provides.
#include <stb/stb_image_write.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/format.hpp"
#include "core/text.hpp"
#include "io/picture.hpp"

namespace baton::io {

bool holds_floats(const Path& path) {
    const std::string extension = lower_case(path.extension().string());
    if (!is_one_of(extension, ".png .jpg .jpeg .exr .hdr .pfm")) {
        bad_usage(
            "{}: baton writes .png, .jpg, .exr, .hdr and .pfm pictures, .obj meshes, and raw video "
            "to '-'",
            path.string());
    }
    return is_one_of(extension, ".exr .hdr .pfm");
}

std::string encode_picture(Image image, const Path& path, const std::string& preset) {
    const std::string extension = lower_case(path.extension().string());
    if (extension == ".exr") return encode_exr(image);
    if (extension == ".pfm") return encode_pfm(image);
    image = convert(std::move(image), holds_floats(path) ? Format::rgba32f : Format::rgba8);
    if (extension == ".png") return encode_png(image, preset);

    flip_rows(image);
    std::string bytes;
    const auto append = [](void* to, void* data, int size) {
        static_cast<std::string*>(to)->append(static_cast<char*>(data), size);
    };
    const auto [width, height] = image.size;
    int written = 0;
    if (extension == ".hdr") {
        // The format has no sign.
        for (std::size_t i = 0; i < image.size.area(); ++i) {
            Pixel pixel = stored_pixel(image, i);
            for (float& value : pixel) value = std::max(value, 0.0F);
            store_pixel(image, i, pixel);
        }
        written = stbi_write_hdr_to_func(append, &bytes, width, height, 4,
                                         reinterpret_cast<const float*>(image.pixels.data()));
    } else {
        written = stbi_write_jpg_to_func(append, &bytes, width, height, 4, image.pixels.data(), 95);
    }
    if (written == 0) bad_input("{}: could not encode the picture", path.string());
    return bytes;
}

}  // namespace baton::io
