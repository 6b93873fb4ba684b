// Room for one image on a device, as a buffer of tightly packed pixels or as a texture.
#pragma once

#include "core/format.hpp"
#include "device/compute/device.hpp"

namespace baton::runtime {

inline std::unique_ptr<compute::Buffer> allocate_image(compute::Device& device, Format format,
                                                       Size size, Texture texture) {
    return texture == Texture::none ? device.allocate(size.area() * bytes_per_pixel(format))
                                    : device.allocate_texture(format, size, texture);
}

/// Both block.
inline void upload_image(compute::Device& device, compute::Memory to, const Image& from) {
    if (to.kind == compute::Memory::Kind::image) return device.write_texture(to, from);
    device.upload(to, from.pixels.data(), from.pixels.size());
    device.finish();
}
inline Image download_image(compute::Device& device, compute::Memory from, Format format,
                            Size size) {
    Image image = Image::zeroed(size, format);
    if (from.kind == compute::Memory::Kind::image) {
        device.read_texture(from, image);
    } else {
        device.download(image.pixels.data(), from, image.pixels.size());
        device.finish();
    }
    return image;
}

}  // namespace baton::runtime
