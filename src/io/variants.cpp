#include "io/variants.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "core/error.hpp"
#include "core/format.hpp"
#include "io/bytes.hpp"

namespace baton::io {
namespace {

void put_number(std::string& bytes, std::size_t at, std::size_t length, std::size_t value) {
    for (std::size_t i = 0; i < length; ++i) bytes[at + i] = static_cast<char>(value >> (8 * i));
}

bool is_among(std::size_t value, std::initializer_list<std::size_t> known) {
    return std::ranges::count(known, value) > 0;
}

/// What the many generations of a BMP's header have in common.
struct Bmp {
    enum Compression : std::size_t { none, runs8, runs4, fields, jpeg, png, alpha_fields };
    static constexpr std::size_t palette_bytes = std::size_t{256} * 4;

    Size size;  ///< A negative height means top row first.
    std::size_t bits = 0;
    std::size_t compression = none;
    std::size_t pixels_at = 0;
    std::array<std::size_t, 4> masks{};
    std::string palette{};
};

Bmp read_bmp_header(std::string_view bytes, const std::string& name) {
    const std::size_t length = number_at(bytes, 14, 4);
    const std::size_t end = 14 + length;
    Bmp bmp{.size = {}, .pixels_at = number_at(bytes, 10, 4)};
    if (length < 12 || bmp.pixels_at < end || bmp.pixels_at >= bytes.size()) cut_short(name);
    // A field that the header is too short for is zero.
    const std::string_view header = bytes.substr(0, end);
    const bool oldest = length == 12;
    const std::size_t side = oldest ? 2 : 4;
    bmp.size = {static_cast<int>(number_at(header, 18, side)),
                static_cast<int>(number_at(header, 18 + side, side))};
    check_size(bmp.size.width, std::abs(std::int64_t{bmp.size.height}), name);
    bmp.bits = number_at(header, 20 + 2 * side, 2);
    bmp.compression = number_at(header, 30, 4);
    // OS/2, whose headers have these lengths, gives the later numbers other meanings.
    const bool os2 = length < 40 || length == 64;
    if (!is_among(bmp.compression, {Bmp::none, Bmp::runs8, Bmp::runs4}) &&
        (os2 || !is_among(bmp.compression, {Bmp::fields, Bmp::alpha_fields})))
        bad_input("{}: baton cannot read a BMP with compression {}", name, bmp.compression);

    if (bmp.compression >= Bmp::fields) {
        // They are in the header if it is long enough, and else in the same place after it.
        const bool alpha = length >= 56 || bmp.compression == Bmp::alpha_fields;
        for (std::size_t i = 0; i < (alpha ? 4 : 3); ++i)
            bmp.masks[i] = number_at(bytes, 54 + 4 * i, 4);
        bmp.compression = Bmp::fields;
    }
    if (bmp.bits > 8) return bmp;
    const std::size_t entry = oldest ? 3 : 4;
    for (std::size_t at = end;
         at + entry <= bmp.pixels_at && bmp.palette.size() < Bmp::palette_bytes; at += entry)
        bmp.palette.append(bytes.substr(at, 3)).push_back('\0');
    if (bmp.palette.empty()) cut_short(name);
    bmp.palette.resize(Bmp::palette_bytes);
    return bmp;
}

/// The fourth generation's header, with the pixels straight after the palette.
std::string spell_bmp_header(const Bmp& bmp) {
    constexpr std::size_t length = 108;
    std::string bytes = "BM" + std::string(12 + length, '\0') + bmp.palette;
    put_number(bytes, 10, 4, bytes.size());
    put_number(bytes, 14, 4, length);
    put_number(bytes, 18, 4, bmp.size.width);
    put_number(bytes, 22, 4, bmp.size.height);
    put_number(bytes, 26, 2, 1);
    put_number(bytes, 28, 2, bmp.bits);
    put_number(bytes, 30, 4, bmp.compression);
    for (std::size_t i = 0; i < bmp.masks.size(); ++i) {
        // A wider field keeps its top eight bits.
        const std::size_t lost = std::max<std::size_t>(std::bit_width(bmp.masks[i]), 8) - 8;
        put_number(bytes, 54 + 4 * i, 4, bmp.masks[i] >> lost << lost);
    }
    return bytes;
}

/// Rows of one byte a pixel. A pixel that the runs skip has the first colour.
std::string expand_runs(std::string_view runs, const Bmp& bmp, const std::string& name) {
    const auto width = static_cast<std::size_t>(bmp.size.width);
    const auto height = static_cast<std::size_t>(std::abs(bmp.size.height));
    const std::size_t pitch = (width + 3) / 4 * 4;
    const std::size_t per_byte = bmp.compression == Bmp::runs4 ? 2 : 1;
    // Runs hold under 128 pixels a byte. Skips hold any number, which is believed up to a point.
    if (width * height > std::max(runs.size() * 128, std::size_t{1} << 24U)) cut_short(name);
    std::string rows(pitch * height, '\0');
    const auto take = [&](std::size_t count) {
        if (count > runs.size()) cut_short(name);
        return std::exchange(runs, runs.substr(count)).substr(0, count);
    };
    std::size_t x = 0;
    std::size_t y = 0;
    // `source` repeats if it is too short.
    const auto draw = [&](std::size_t count, std::string_view source) {
        for (std::size_t i = 0; i < count && x < width; ++i, ++x) {
            const std::size_t byte = number_at(source, i / per_byte % source.size(), 1);
            rows[y * pitch + x] =
                static_cast<char>(per_byte == 1 ? byte : (i % 2 == 0 ? byte >> 4U : byte & 15U));
        }
    };
    enum Escape : std::size_t { end_of_row, end_of_picture, move };
    while (y < height) {
        const std::string_view pair = take(2);
        const std::size_t code = number_at(pair, 1, 1);
        if (pair[0] != 0) {
            draw(number_at(pair, 0, 1), pair.substr(1));
        } else if (code == end_of_picture) {
            break;
        } else if (code == end_of_row) {
            x = 0;
            ++y;
        } else if (code == move) {
            x += number_at(take(1), 0, 1);
            y += number_at(take(1), 0, 1);
        } else {
            // That many pixels follow, padded to an even number of bytes.
            draw(code, take((code + 2 * per_byte - 1) / (2 * per_byte) * 2));
        }
    }
    return rows;
}

}  // namespace

void cut_short(const std::string& name) {
    bad_input("{}: the file is cut short or damaged", name);
}

/// Makes the resolution line say "-Y h +X w".
Owed simplify_radiance(std::string& bytes) {
    const std::size_t line = bytes.find("\n\n") + 2;
    const std::size_t second = bytes.find_first_of("XY", line + 2);
    if (line < 2 || second == std::string::npos || second > line + 24) return {};
    const bool transposed = bytes[line + 1] == 'X';
    const bool upward = bytes[transposed ? second - 1 : line] == '+';
    const bool leftward = bytes[transposed ? line : second - 1] == '-';
    bytes.replace(line, 2, "-Y").replace(second - 1, 2, "+X");
    return {(transposed ? 4 : 0) + (upward ? (leftward ? 3 : 4) : (leftward ? 2 : 1))};
}

bool is_tga(std::string_view bytes) {
    return bytes.size() >= 18 && number_at(bytes, 1, 1) <= 1 &&
           is_among(number_at(bytes, 2, 1), {1, 2, 3, 9, 10, 11}) &&
           is_among(number_at(bytes, 16, 1), {8, 15, 16, 24, 32});
}

/// Makes the palette start at index 0, or drops it if the pixels are colours.
Owed simplify_tga(std::string& bytes, const std::string& name) {
    if (bytes[1] == 1) {
        const std::size_t palette = 18 + number_at(bytes, 0, 1);
        const std::size_t first = number_at(bytes, 3, 2);
        const std::size_t count = number_at(bytes, 5, 2);
        const std::size_t entry = (number_at(bytes, 7, 1) + 7) / 8;
        if (palette + count * entry > bytes.size() || first + count > 0xffff) cut_short(name);
        if (is_among(number_at(bytes, 2, 1), {1, 9})) {
            bytes.insert(palette, first * entry, '\0');
            put_number(bytes, 3, 2, 0);
            put_number(bytes, 5, 2, first + count);
        } else {
            bytes.erase(palette, count * entry);
            bytes[1] = 0;
        }
    }
    const std::size_t descriptor = number_at(bytes, 17, 1);
    const bool leftward = (descriptor & 16U) != 0;
    return {.orientation = leftward ? 2 : 1, .doubtful_alpha = (descriptor & 15U) == 0};
}

void simplify_bmp(std::string& bytes, const std::string& name) {
    Bmp bmp = read_bmp_header(bytes, name);
    if (bmp.compression != Bmp::runs8 && bmp.compression != Bmp::runs4) {
        bytes.replace(0, bmp.pixels_at, spell_bmp_header(bmp));
        return;
    }
    if (bmp.palette.empty()) cut_short(name);
    bytes = expand_runs(std::string_view(bytes).substr(bmp.pixels_at), bmp, name);
    bmp.bits = 8;
    bmp.compression = Bmp::none;
    bytes.insert(0, spell_bmp_header(bmp));
}

}  // namespace baton::io
