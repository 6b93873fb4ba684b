// What stb_image reads, with the checks that it lacks.
#include <stb/stb_image.h>

#include <algorithm>
#include <cstring>
#include <memory>

#include "core/error.hpp"
#include "media/pictures/raster.hpp"

namespace baton::media {
namespace {

/// Feeds stb_image and notices a read past the end, which it would otherwise take as zeros.
struct Stream {
    std::string_view rest;
    bool overrun = false;
    const char* stb_buffer = nullptr;

    static int read(void* user, char* to, int wanted) {
        Stream& stream = *static_cast<Stream*>(user);
        if (stream.stb_buffer == nullptr) stream.stb_buffer = to;
        const auto got = static_cast<int>(stream.rest.copy(to, wanted));
        stream.rest.remove_prefix(got);
        // Refilling its own buffer may come up short; a read straight into the picture may not.
        stream.overrun |= to == stream.stb_buffer ? got == 0 : got < wanted;
        return got;
    }
    static void skip(void* user, int count) {
        Stream& stream = *static_cast<Stream*>(user);
        stream.overrun |= count > std::ssize(stream.rest);
        stream.rest.remove_prefix(std::min<std::size_t>(count, stream.rest.size()));
    }
    static int at_end(void* user) { return static_cast<Stream*>(user)->rest.empty() ? 1 : 0; }
};

}  // namespace

Raster decode_with_stb(std::string_view bytes, std::size_t most, const std::string& name) {
    const auto* data = reinterpret_cast<const stbi_uc*>(bytes.data());
    const auto length = static_cast<int>(bytes.size());
    Size size;
    int channels = 0;
    if (stbi_info_from_memory(data, length, &size.width, &size.height, &channels) == 0)
        bad_input("{}: not a picture that baton can read, or its header is damaged", name);
    checked_size(size.width, size.height, bytes, most, name);

    Stream stream{.rest = bytes};
    constexpr Format format = Format::rgba8;
    const stbi_io_callbacks callbacks{Stream::read, Stream::skip, Stream::at_end};
    const std::unique_ptr<void, decltype(&stbi_image_free)> pixels(
        stbi_load_from_callbacks(&callbacks, &stream, &size.width, &size.height, &channels, 4),
        stbi_image_free);
    if (stream.overrun) cut_short(name);
    if (!pixels) {
        const char* reason = stbi_failure_reason();
        bad_input("{}: cannot decode it: {}", name,
                  reason != nullptr && *reason != '\0' ? reason : "the file is damaged");
    }
    const auto* first = static_cast<const std::byte*>(pixels.get());
    return {.image = {size, format, {first, first + size.area() * bytes_per_pixel(format)}},
            .model = channels < 3 ? Raster::Model::grey : Raster::Model::rgb};
}

}  // namespace baton::media
