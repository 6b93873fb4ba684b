// Reading pictures: the choice of decoder, and those that stb_image provides.
#include <stb/stb_image.h>

#include <algorithm>
#include <cstring>
#include <memory>

#include "core/error.hpp"
#include "core/format.hpp"
#include "core/limits.hpp"
#include "io/bytes.hpp"
#include "io/picture.hpp"
#include "io/variants.hpp"

namespace baton::io {
namespace {

/// Feeds stb_image and notices a read past the end, which it would otherwise take as zeros.
struct Feed {
    std::string_view rest;
    bool radiance = false;
    bool overrun = false;
    const char* stb_buffer = nullptr;

    static int read(void* user, char* to, int wanted) {
        Feed& feed = *static_cast<Feed*>(user);
        if (feed.stb_buffer == nullptr) feed.stb_buffer = to;
        const auto got = static_cast<int>(feed.rest.copy(to, wanted));
        feed.rest.remove_prefix(got);
        // Refilling its own buffer may come up short; a read straight into the picture may not.
        feed.overrun |= to == feed.stb_buffer ? got == 0 : got < wanted;
        if (got > 0 || !feed.radiance) return got;
        // A run of length zero would make its Radiance reader spin for ever.
        std::memset(to, 1, wanted);
        return wanted;
    }
    static void skip(void* user, int count) {
        Feed& feed = *static_cast<Feed*>(user);
        feed.overrun |= count > std::ssize(feed.rest);
        feed.rest.remove_prefix(std::min<std::size_t>(count, feed.rest.size()));
    }
    static int at_end(void* user) { return static_cast<Feed*>(user)->rest.empty() ? 1 : 0; }
};

[[noreturn]] void unreadable(const std::string& name) {
    bad_input("{}: not a picture that baton can read, or its header is damaged", name);
}

/// stb_image has readers for other kinds too, but they give wrong pictures for some valid files.
Owed simplify(std::string& bytes, const std::string& name) {
    if (bytes.starts_with("\x89PNG")) return {};
    if (bytes.starts_with("\xff\xd8")) return {exif_orientation(bytes)};
    if (bytes.starts_with("#?")) return simplify_radiance(bytes);
    if (is_tga(bytes)) return simplify_tga(bytes, name);
    if (!bytes.starts_with("BM")) unreadable(name);
    simplify_bmp(bytes, name);
    return {};
}

void make_opaque_if_invisible(Image& rgba8) {
    for (std::size_t i = 3; i < rgba8.pixels.size(); i += 4) {
        if (rgba8.pixels[i] != std::byte{0}) return;
    }
    for (std::size_t i = 3; i < rgba8.pixels.size(); i += 4) rgba8.pixels[i] = std::byte{255};
}

/// The most pixels that one byte of the file's kind can stand for.
std::size_t best_compression(std::string_view bytes) {
    if (bytes.starts_with("\x89PNG")) return 8256;
    return bytes.starts_with("\xff\xd8") ? 1024 : 64;
}

Picture decode_with_stb(std::string& bytes, const std::string& name) {
    const bool radiance = bytes.starts_with("#?");
    const Owed owed = simplify(bytes, name);
    const auto* data = reinterpret_cast<const stbi_uc*>(bytes.data());
    const auto length = static_cast<int>(bytes.size());
    Size size;
    int channels = 0;
    if (bytes.starts_with("\x89PNG") && length >= 24) {
        // stb_image will not even report the size of a very large PNG.
        const auto side = [&](int at) {
            return static_cast<std::int64_t>(number_at(bytes, at, 4, true));
        };
        check_size(side(16), side(20), name);
    }
    if (stbi_info_from_memory(data, length, &size.width, &size.height, &channels) == 0)
        unreadable(name);
    check_size(size.width, std::abs(std::int64_t{size.height}), name);
    if (Size{size.width, std::abs(size.height)}.area() > bytes.size() * best_compression(bytes))
        cut_short(name);

    const bool deep = stbi_is_16_bit_from_memory(data, length) != 0;
    const stbi_io_callbacks callbacks{Feed::read, Feed::skip, Feed::at_end};
    Feed feed{.rest = bytes, .radiance = radiance};
    const auto load = [&](auto function) -> void* {
        return function(&callbacks, &feed, &size.width, &size.height, &channels, 4);
    };
    const std::unique_ptr<void, decltype(&stbi_image_free)> pixels(
        radiance ? load(stbi_loadf_from_callbacks)
        : deep   ? load(stbi_load_16_from_callbacks)
                 : load(stbi_load_from_callbacks),
        stbi_image_free);
    if (feed.overrun) cut_short(name);
    if (!pixels) {
        const char* reason = stbi_failure_reason();
        bad_input("{}: cannot decode it: {}", name,
                  reason != nullptr && *reason != '\0' ? reason : "the file is damaged");
    }

    Image image = Image::zeroed(size, radiance || deep ? Format::rgba32f : Format::rgba8);
    if (deep) {
        std::vector<float> linear(65536);
        for (int i = 0; i < 65536; ++i) linear[i] = static_cast<float>(srgb_decode(i / 65535.0));
        const auto* v = static_cast<const std::uint16_t*>(pixels.get());
        for (std::size_t i = 0; i < size.area(); ++i, v += 4) {
            store_pixel(
                image, i,
                {linear[v[0]], linear[v[1]], linear[v[2]], static_cast<float>(v[3]) / 65535});
        }
    } else {
        std::memcpy(image.pixels.data(), pixels.get(), image.pixels.size());
    }
    if (owed.doubtful_alpha) make_opaque_if_invisible(image);
    image = oriented(std::move(image), owed.orientation);
    flip_rows(image);
    return {std::move(image), radiance};
}

Image narrowest(Image image) {
    if (image.format != Format::rgba32f) return image;
    for (std::size_t i = 0; i < image.size.area(); ++i) {
        for (const float value : stored_pixel(image, i)) {
            if (value == value && from_half(to_half(value)) != value) return image;
        }
    }
    return convert(std::move(image), Format::rgba16f);
}

}  // namespace

Picture decode_picture(std::string bytes, const std::string& name) {
    if (bytes.starts_with("v/1\x01")) return {narrowest(decode_exr(bytes, name)), true};
    if (bytes.starts_with("PF") || bytes.starts_with("Pf"))
        return {narrowest(decode_pfm(bytes, name)), true};
    Picture picture = decode_with_stb(bytes, name);
    if (picture.is_float) picture.image = narrowest(std::move(picture.image));
    return picture;
}

Picture read_picture(const Path& path) {
    return decode_picture(read_file(path, limits::file_bytes), path.string());
}

}  // namespace baton::io
