#include "runtime/hosts/rows.hpp"

#include <cstring>

#include "core/error.hpp"

namespace baton::runtime {
namespace {

struct Layout {
    std::size_t rows;
    std::size_t length;
    std::size_t stride;
};

Layout layout_of(Size size, const ImageDescription& pixels, std::size_t stride) {
    if (pixels.ycbcr && stride != 0) bad_usage("the planes of YCbCr must be tightly packed");
    if (pixels.ycbcr) return {1, byte_count(pixels, size), byte_count(pixels, size)};
    const PixelLayout layout(pixels);
    const std::size_t planes = layout.planar ? layout.channels : 1;
    const std::size_t length = size.width * layout.bytes() / planes;
    if (stride != 0 && stride < length)
        bad_usage("the stride is {} bytes, and a row of {} pixels has {}", stride, size.width,
                  length);
    if (stride > PTRDIFF_MAX) bad_usage("a stride cannot be negative; set top_row_first");
    return {size.height * planes, length, stride == 0 ? length : stride};
}

}  // namespace

std::span<const std::byte> packed(HostRows<const void> rows, Size size,
                                  const ImageDescription& pixels, bool flip,
                                  std::vector<std::byte>& spare) {
    const auto [count, length, stride] = layout_of(size, pixels, rows.stride);
    const auto* first = static_cast<const std::byte*>(rows.pixels);
    if (stride == length && !flip) return {first, count * length};
    spare.resize(count * length);
    for (std::size_t row = 0; row < count; ++row)
        std::memcpy(&spare[(flip ? count - 1 - row : row) * length], first + row * stride, length);
    return spare;
}

std::span<std::byte> room_for(HostRows<void> rows, Size size, const ImageDescription& pixels,
                              std::vector<std::byte>& spare) {
    const auto [count, length, stride] = layout_of(size, pixels, rows.stride);
    if (stride == length) return {static_cast<std::byte*>(rows.pixels), count * length};
    spare.resize(count * length);
    return spare;
}

void unpack(std::span<const std::byte> from, HostRows<void> rows, Size size,
            const ImageDescription& pixels) {
    const auto [count, length, stride] = layout_of(size, pixels, rows.stride);
    for (std::size_t row = 0; stride != length && row < count; ++row)
        std::memcpy(static_cast<std::byte*>(rows.pixels) + row * stride, &from[row * length],
                    length);
}

}  // namespace baton::runtime
