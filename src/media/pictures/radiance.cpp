// Radiance's RGBE files. stb_image reads only one orientation and one form of the header.
#include <stb/stb_image_write.h>

#include <fmt/ranges.h>
#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/format.hpp"
#include "core/memory.hpp"
#include "core/text.hpp"
#include "media/pictures/bytes.hpp"
#include "media/pictures/raster.hpp"

namespace baton::media {
namespace {

ColourSpace space_in(std::string_view header) {
    ColourSpace space;
    for (const std::string_view line : split(header, '\n')) {
        if (line.starts_with("FORMAT=32-bit_rle_xyze")) return {xyz_primaries};
        if (!line.starts_with("PRIMARIES=")) continue;
        const std::vector<std::string_view> numbers = words(line.substr(10));
        Primaries given{};
        for (std::size_t i = 0; numbers.size() == given.size() && i < given.size(); ++i)
            given[i] = to_number(numbers[i]).value_or(0);
        if (is_usable(given)) space.primaries = given;
    }
    return space;
}

/// Takes one row from the front of `data`, as four bytes for each pixel. False if it is cut short
/// or damaged.
bool read_row(std::string_view& data, std::string& row) {
    const std::size_t width = row.size() / 4;
    if (width < 8 || number_at(data, 0, 4, true) != 0x02020000 + width) {
        const std::size_t length = data.copy(row.data(), row.size());
        data.remove_prefix(length);
        return length == row.size();
    }
    // Each channel in turn has runs: a count above 128 repeats a byte, and any other copies bytes.
    data.remove_prefix(4);
    for (std::size_t at = 0; at < row.size();) {
        const std::size_t code = number_at(data, 0, 1);
        const bool repeats = code > 128;
        const std::size_t count = repeats ? code - 128 : code;
        if (count == 0 || at % width + count > width || data.size() <= (repeats ? 1 : count))
            return false;
        for (std::size_t i = 0; i < count; ++i, ++at)
            row[at % width * 4 + at / width] = data[repeats ? 1 : 1 + i];
        data.remove_prefix(repeats ? 2 : 1 + count);
    }
    return true;
}

}  // namespace

Raster decode_radiance(std::string& bytes, const std::string& name) {
    const std::size_t blank = bytes.find("\n\n");
    const std::size_t end = blank == std::string::npos ? blank : bytes.find('\n', blank + 2);
    if (end == std::string::npos) cut_short(name);
    const std::string header = bytes.substr(0, end);
    // Such as "-Y 480 +X 640": first the axis that changes from one row to the next.
    const std::vector<std::string_view> axes = words(std::string_view(header).substr(blank, 80));
    if (axes.size() != 4 || !is_one_of(axes[0], "-Y +Y -X +X") ||
        !is_one_of(axes[2], axes[0][1] == 'Y' ? "-X +X" : "-Y +Y"))
        bad_input("{}: its header has no size, such as -Y 480 +X 640", name);
    const Size size = checked_size(to_integer(axes[3]).value_or(0), to_integer(axes[1]).value_or(0),
                                   bytes, 64, name);
    require_picture_memory(size, Format::rgba32f, name);
    Raster raster{Image::zeroed(size, Format::rgba32f)};
    std::string_view data = std::string_view(bytes).substr(end + 1);
    std::string row(std::size_t{4} * size.width, '\0');
    for (std::size_t i = 0; i < size.area(); ++i) {
        const std::size_t at = i % size.width * 4;
        if (at == 0 && !read_row(data, row)) cut_short(name);
        const auto byte = [&](int c) {
            return static_cast<float>(static_cast<unsigned char>(row[at + c]));
        };
        const float unit = byte(3) == 0 ? 0 : std::ldexp(1.0F, static_cast<int>(byte(3)) - 136);
        store_pixel(raster.image, i, {byte(0) * unit, byte(1) * unit, byte(2) * unit, 1});
    }
    const bool transposed = axes[0][1] == 'X';
    const bool upward = axes[transposed ? 2 : 0][0] == '+';
    const bool leftward = axes[transposed ? 0 : 2][0] == '-';
    raster.orientation = (transposed ? 4 : 0) + (upward ? (leftward ? 3 : 4) : (leftward ? 2 : 1));
    raster.space = space_in(header);
    return raster;
}

std::string encode_radiance(const Image& image, const Target& target) {
    // The format has no sign.
    const auto* first = reinterpret_cast<const float*>(image.pixels.data());
    std::vector<float> values(first, first + 4 * image.size.area());
    for (float& value : values) value = std::max(value, 0.0F);
    std::string bytes;
    stbi_write_hdr_to_func(append_to_string, &bytes, image.size.width, image.size.height, 4,
                           values.data());
    if (target.space != linear_space)
        bytes.insert(bytes.find("FORMAT="),
                     fmt::format("PRIMARIES={}\n", fmt::join(target.space.primaries, " ")));
    return bytes;
}

}  // namespace baton::media
