#include "core/format.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <utility>

#include "core/assert.hpp"
#include "core/error.hpp"
#include "core/limits.hpp"

namespace baton {
namespace {

struct FormatRow {
    std::string_view name;
    std::size_t bytes;
    Channel channel;
    Packing packing{};
};

const FormatRow& row(Format format) {
    using enum Channel;
    static constexpr std::array<FormatRow, 14> rows{{{"rgba8", 4, unorm8},
                                                     {"rgba16f", 8, half},
                                                     {"rgba32f", 16, single},
                                                     {"r32f", 4, single, {1}},
                                                     {"rgb8", 3, unorm8, {3}},
                                                     {"rgba16", 8, unorm16},
                                                     {"gbrp32f", 12, single, {3, true}},
                                                     {"r8", 1, unorm8, {1}},
                                                     {"r16f", 2, half, {1}},
                                                     {"rg16f", 4, half, {2}},
                                                     {"rg32f", 8, single, {2}},
                                                     {"r32i", 4, whole, {1}},
                                                     {"rg32i", 8, whole, {2}},
                                                     {"rgba32i", 16, whole}}};
    return rows.at(static_cast<std::size_t>(format));
}

template <class T>
std::array<T, 4> load4(const std::byte* at, int channels = 4) {
    std::array<T, 4> values{};
    if (channels == 4) {
        std::memcpy(values.data(), at, sizeof values);
    } else {
        std::memcpy(values.data(), at, channels * sizeof(T));
    }
    return values;
}

template <class T>
std::array<T, 4> whole_steps(const Pixel& pixel) {
    std::array<T, 4> steps{};
    std::ranges::transform(pixel, steps.begin(), [](float v) {
        return static_cast<T>(v > 0 ? std::lrint(std::min(v, 1.0F) * std::numeric_limits<T>::max())
                                    : 0);
    });
    return steps;
}

template <class T>
Pixel decoded(const std::byte* at) {
    static constexpr int most = std::numeric_limits<T>::max();
    static const std::vector<float> light = [] {
        std::vector<float> table(most + 1);
        for (int i = 0; i <= most; ++i)
            table[i] = static_cast<float>(srgb_decode(static_cast<double>(i) / most));
        return table;
    }();
    const auto [r, g, b, a] = load4<T>(at);
    return {light[r], light[g], light[b], static_cast<float>(a) / most};
}

}  // namespace

std::size_t bytes_per_pixel(Format format) {
    return row(format).bytes;
}
std::string_view name_of(Format format) {
    return row(format).name;
}
std::string_view name_of(Alpha alpha) {
    return std::array{"none", "straight", "premultiplied", "opaque"}.at(static_cast<int>(alpha));
}
std::optional<Alpha> alpha_named(std::string_view name) {
    for (const Alpha each : {Alpha::none, Alpha::straight, Alpha::premultiplied}) {
        if (name == name_of(each)) return each;
    }
    return std::nullopt;
}
Channel channel_of(Format format) {
    return row(format).channel;
}
int channel_count(Format format) {
    return row(format).packing.channels;
}

ColourSpace space_of(const ImageDescription& description) {
    return description.space.value_or(is_encoded(description) ? srgb_space : linear_space);
}

bool fits_texture(const ImageDescription& description) {
    return channel_count(description) != 3 && description != Format::rgba16 &&
           description.packing == Packing{} && !description.ycbcr;
}

std::size_t byte_count(const ImageDescription& description, Size size) {
    const PixelLayout layout(description);
    std::size_t samples = 0;
    for (int plane = 0; plane < layout.channels; ++plane)
        samples += (description.ycbcr ? plane_size(*description.ycbcr, size, plane) : size).area();
    return samples * layout.channel_bytes;
}

PixelLayout::PixelLayout(const ImageDescription& description) {
    const FormatRow& own = row(description);
    Packing packing = description.packing;
    if (description.bits != 0 &&
        (description != Format::rgba16 || description.bits < 9 || description.bits > 16))
        bad_usage("only rgba16 can have its bits set, and to 9 to 16");
    if (description.ycbcr) {
        const auto is_block_side = [](int side) { return side == 1 || side == 2 || side == 4; };
        const auto [across, down] = description.ycbcr->subsampling;
        if ((description != Format::rgba8 && description != Format::rgba16) ||
            packing != Packing{} || !is_block_side(across) || !is_block_side(down))
            bad_usage(
                "YCbCr needs rgba8 or rgba16 with no packing, and a subsampling of 1, 2 or 4");
        packing = {description.ycbcr->has_alpha ? 4 : 3, true};
    }
    if (packing.channels < 1 || packing.channels > 4)
        bad_usage("a packing has 1 to 4 channels, not {}", packing.channels);
    if (packing == Packing{})
        packing = own.packing;
    else if (own.packing != Packing{})
        bad_usage("{} cannot be packed in another way", own.name);
    channels = packing.channels;
    channel_bytes = own.bytes / own.packing.channels;
    planar = packing.planar;
    paired = own.packing.channels == 2;
}

void check_size(std::int64_t width, std::int64_t height, std::string_view what) {
    if (width < 1 || height < 1) bad_input("{}: the size {}x{} has no pixels", what, width, height);
    if (width > limits::picture_side || height > limits::picture_side) {
        bad_input("{}: {}x{} is too large; the limit is {} pixels a side", what, width, height,
                  limits::picture_side);
    }
}

float from_half(std::uint16_t bits) {
    const std::uint32_t sign = (bits & 0x8000U) << 16U;
    const std::uint32_t rest = (bits & 0x7fffU) << 13U;
    if ((bits & 0x7c00U) == 0x7c00U) return std::bit_cast<float>(sign | 0x7f800000U | rest);
    return std::bit_cast<float>(sign | rest) * 0x1p112F;
}

std::uint16_t to_half(float value) {
    const std::uint32_t sign = (std::bit_cast<std::uint32_t>(value) >> 16U) & 0x8000U;
    if (std::isnan(value)) return 0x7e00U;
    if (std::isinf(value)) return static_cast<std::uint16_t>(sign | 0x7c00U);
    const float size = std::min(std::abs(value), half_max);
    if (size < 0x1p-14F) {
        return static_cast<std::uint16_t>(sign | static_cast<unsigned>(std::lrint(size * 0x1p24F)));
    }
    const std::uint32_t bits = std::bit_cast<std::uint32_t>(size) - (112U << 23U);
    return static_cast<std::uint16_t>(sign | ((bits + 0xfffU + ((bits >> 13U) & 1U)) >> 13U));
}

double srgb_encode(double linear) {
    return linear <= 0.0031308 ? 12.92 * linear : 1.055 * std::pow(linear, 1 / 2.4) - 0.055;
}

double srgb_decode(double encoded) {
    return encoded <= 0.04045 ? encoded / 12.92 : std::pow((encoded + 0.055) / 1.055, 2.4);
}

Pixel stored_pixel(const Image& image, std::size_t index) {
    const FormatRow& format = row(image.format);
    const std::byte* at = image.pixels.data() + index * format.bytes;
    const int count = format.packing.channels;
    if (count == 3) bad_usage("{} pixels are only read by kernels", format.name);
    Pixel pixel{};
    const auto read = [&](const auto& stored, const auto& value_of) {
        std::ranges::transform(stored, pixel.begin(), value_of);
    };
    switch (format.channel) {
        case Channel::unorm8:
            read(load4<std::uint8_t>(at, count), [](int v) { return static_cast<float>(v) / 255; });
            break;
        case Channel::unorm16:
            read(load4<std::uint16_t>(at), [](int v) { return static_cast<float>(v) / 65535; });
            break;
        case Channel::half:
            read(load4<std::uint16_t>(at, count), from_half);
            break;
        case Channel::single:
            pixel = load4<float>(at, count);
            break;
        case Channel::whole:
            read(load4<std::int32_t>(at, count), [](int v) { return static_cast<float>(v); });
            break;
    }
    if (count == 1) return {pixel[0], pixel[0], pixel[0], 1};
    return count == 2 ? Pixel{pixel[0], pixel[1], 0, 1} : pixel;
}

void store_pixel(Image& image, std::size_t index, const Pixel& value) {
    const FormatRow& format = row(image.format);
    if (format.packing.channels == 3)
        bad_usage("{} pixels are only written by kernels", format.name);
    const auto write = [&](const auto& stored) {
        std::memcpy(image.pixels.data() + index * format.bytes, stored.data(), format.bytes);
    };
    const auto rounded = [](float v) {
        return std::isnan(v) ? 0
                             : static_cast<int>(std::rint(std::clamp(v, -0x1p31F, 0x1.fffffep30F)));
    };
    const auto [r, g, b, a] = value;
    switch (format.channel) {
        case Channel::unorm8:
            return write(whole_steps<std::uint8_t>(value));
        case Channel::unorm16:
            return write(whole_steps<std::uint16_t>(value));
        case Channel::half:
            return write(std::array{to_half(r), to_half(g), to_half(b), to_half(a)});
        case Channel::single:
            return write(value);
        case Channel::whole:
            return write(std::array{rounded(r), rounded(g), rounded(b), rounded(a)});
    }
}

bool converts_on_host(const ImageDescription& description) {
    const ColourSpace space = space_of(description);
    return !description.ycbcr && description.bits == 0 &&
           (space == srgb_space || space == linear_space || space == data_space);
}

Pixel linear_pixel(const Image& image, std::size_t index) {
    if (!is_encoded(image.format)) return stored_pixel(image, index);
    const std::byte* at = image.pixels.data() + index * bytes_per_pixel(image.format);
    if (image.format == Format::rgba8) return decoded<std::uint8_t>(at);
    if (image.format == Format::rgba16) return decoded<std::uint16_t>(at);
    Pixel pixel = stored_pixel(image, index);
    for (int c = 0; c < 3; ++c) pixel[c] = static_cast<float>(srgb_decode(pixel[c]));
    return pixel;
}

Image convert(Image image, const ImageDescription& to) {
    if (std::exchange(image.format.top_row_first, to.top_row_first) != to.top_row_first)
        flip_rows(image);
    const ColourSpace from = space_of(image.format);
    const bool recodes = from != space_of(to) && from != data_space && to.space != data_space;
    if (image.format == to.storage && !recodes) return image;
    BATON_ASSERT(!recodes || (converts_on_host(image.format) && converts_on_host(to)));
    Image result = Image::zeroed(image.size, to);
    result.format.alpha = image.format.alpha;
    for (std::size_t i = 0; i < image.size.area(); ++i) {
        Pixel pixel = recodes ? linear_pixel(image, i) : stored_pixel(image, i);
        for (int c = 0; recodes && is_encoded(to) && c < 3; ++c)
            pixel[c] = static_cast<float>(srgb_encode(pixel[c]));
        store_pixel(result, i, pixel);
    }
    return result;
}

void divide_by_alpha(Image& image) {
    for (std::size_t i = 0; i < image.size.area(); ++i) {
        const Pixel c = stored_pixel(image, i);
        const float alpha = std::ranges::max(c);
        if (alpha > 0) store_pixel(image, i, {c[0] / alpha, c[1] / alpha, c[2] / alpha, alpha});
    }
}

void flip_rows(Image& image) {
    const std::size_t pitch = image.size.width * bytes_per_pixel(image.format);
    for (int y = 0; y < image.size.height / 2; ++y) {
        std::byte* low = image.pixels.data() + y * pitch;
        std::swap_ranges(low, low + pitch,
                         image.pixels.data() + (image.size.height - 1 - y) * pitch);
    }
}

Image oriented(Image image, int orientation) {
    if (orientation == 1) return image;
    const bool transposed = orientation > 4;
    const bool mirror_x = orientation % 4 == 2 || orientation % 4 == 3;
    const bool mirror_y = orientation % 4 == 3 || orientation % 4 == 0;
    const Size size = transposed ? Size{image.size.height, image.size.width} : image.size;
    Image turned = Image::zeroed(size, image.format);
    const std::size_t bytes = PixelLayout(image.format).bytes();
    std::byte* to = turned.pixels.data();
    for (int y = 0; y < size.height; ++y) {
        for (int x = 0; x < size.width; ++x, to += bytes) {
            const std::size_t u = mirror_x ? size.width - 1 - x : x;
            const std::size_t v = mirror_y ? size.height - 1 - y : y;
            std::memcpy(
                to, &image.pixels[(transposed ? u * size.height + v : v * size.width + u) * bytes],
                bytes);
        }
    }
    return turned;
}

}  // namespace baton
