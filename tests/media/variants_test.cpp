// The rarer forms of BMP and TGA.
#include <rapidcheck.h>

#include "baton/pictures.hpp"
#include "support/support.hpp"

namespace baton::test {
namespace {

using namespace std::string_literals;

std::string numbers(int length, std::initializer_list<std::int64_t> values) {
    std::string bytes;
    for (const std::int64_t value : values) {
        for (int i = 0; i < length; ++i) bytes += static_cast<char>(value >> (8 * i));
    }
    return bytes;
}

std::string bmp(const std::string& header, const std::string& pixels) {
    // Only files with runs need to state their length.
    const bool has_runs = header.size() > 16 && (header[16] == 1 || header[16] == 2);
    return "BM" +
           numbers(4,
                   {has_runs ? 14 + std::ssize(header + pixels) : 0, 0, 14 + std::ssize(header)}) +
           header + pixels;
}

/// `more` is any masks, inside the header or after it, and `palette` comes after both.
std::string header(int length, int bits, int compression, const std::string& more = "",
                   const std::string& palette = "", int height = 2) {
    std::string bytes =
        numbers(4, {length, 3, height}) + numbers(2, {1, bits}) +
        numbers(4, {compression, 0, 0, 0, compression == 1 || compression == 2 ? 3 : 0, 0}) + more;
    if (more.empty() || std::ssize(bytes) < length) bytes.resize(length);
    return bytes + palette;
}

std::string tga(int type, int bits, int descriptor, const std::string& rest, int first = -1) {
    return numbers(1, {2, first < 0 ? 0 : 1, type}) +
           (first < 0 ? numbers(1, {0, 0, 0, 0, 0}) : numbers(2, {first, 3}) + numbers(1, {24})) +
           numbers(2, {0, 0, 3, 2}) + numbers(1, {bits, descriptor}) + "id" + rest;
}

/// Each holds red, green and blue in its bottom row, and blue, blue and red above.
std::map<std::string, std::string> variants() {
    const auto rows = [](int length, std::int64_t r, std::int64_t g, std::int64_t b, int pad) {
        return numbers(length, {r, g, b}) + std::string(pad, '\0') + numbers(length, {b, b, r}) +
               std::string(pad, '\0');
    };
    const std::string palette = numbers(4, {0xff0000, 0xff00, 0xff});
    const std::string short_palette = numbers(3, {0xff0000, 0xff00, 0xff});
    const std::string colours = rows(3, 0xff0000, 0xff00, 0xff, 3);
    const std::string packed = rows(3, 0xff0000, 0xff00, 0xff, 0);
    const std::string fields = numbers(4, {0xf800, 0x7e0, 0x1f});
    const std::string sixteen = rows(2, 0xf800, 0x7e0, 0x1f, 2);
    return {
        {"OS/2 1",
         bmp(numbers(4, {12}) + numbers(2, {3, 2, 1, 8}) + std::string(759, '\0') + short_palette,
             rows(1, 253, 254, 255, 1))},
        {"OS/2 2, short", bmp(header(16, 24, 0), colours)},
        {"OS/2 2", bmp(header(64, 8, 0, "", palette), rows(1, 0, 1, 2, 1))},
        {"top row first", bmp(header(40, 8, 0, "", palette, -2), "\2\2\0\0\0\1\2\0"s)},
        {"a palette that is not used", bmp(header(40, 24, 0, "", palette), colours)},
        {"a gap",
         bmp(header(124, 8, 0, "", palette + std::string(2000, 'x')), rows(1, 0, 1, 2, 1))},
        {"masks after", bmp(header(40, 16, 3, fields), sixteen)},
        {"masks in 52 bytes", bmp(header(52, 16, 3, fields), sixteen)},
        {"masks in 56 bytes", bmp(header(56, 16, 3, fields), sixteen)},
        {"ten bits", bmp(header(40, 32, 6, numbers(4, {0x3ff00000, 0xffc00, 0x3ff, 0xc0000000})),
                         rows(4, 0xfff00000, 0xc00ffc00, 0xc00003ff, 0))},
        {"runs of 8", bmp(header(40, 8, 1, "", palette), "\0\3\0\1\2\0\0\0\2\2\1\0\0\1"s)},
        {"runs of 4", bmp(header(40, 4, 2, "", palette), "\0\3\x01\x20\0\0\2\x22\0\1"s)},
        {"a move", bmp(header(40, 4, 2, "", palette), "\0\2\1\0\2\x12\0\0\2\x22\0\1"s)},
        {"TGA from the right",
         tga(2, 24, 16, numbers(3, {0xff, 0xff00, 0xff0000, 0xff0000, 0xff, 0xff}))},
        {"TGA from the top right", tga(1, 8, 48, short_palette + "\0\2\2\2\1\0"s, 0)},
        {"TGA palette from 5", tga(9, 8, 0, short_palette + "\1\5\6\x82\7\0\5"s, 5)},
        {"TGA palette that is not used", tga(2, 24, 0, short_palette + packed, 0)},
        {"TGA with a spare byte", tga(2, 32, 0, rows(4, 0xff0000, 0xff00, 0xff, 0))}};
}

TEST(Files, EveryFormOfBmpAndTgaGivesItsPixelsAndNoTruncationPasses) {
    const Image wanted = make_image({3, 2}, Format::rgba8, [](int x, int y) {
        Colour colour{0, 0, 0, 1};
        colour[y == 0 ? x : x < 2 ? 2 : 0] = 1;
        return colour;
    });
    const Folder folder;
    for (const auto& file : variants()) {
        EXPECT_EQ(media::sniff(folder.write("picture", file.second)), media::FileKind::picture);
        EXPECT_EQ(decode_working(file.second, file.first).image.pixels, wanted.pixels)
            << file.first;
        for (std::size_t kept = 0; kept < file.second.size(); ++kept) {
            ASSERT_THAT(error_of([&] { decode_working(file.second.substr(0, kept), file.first); }),
                        HasSubstr(file.first + ": "))
                << kept;
        }
    }
    EXPECT_EQ(at(decode_working(tga(2, 32, 8, std::string(24, '\0')), "clear").image, 0, 0),
              Colour{});
    EXPECT_THAT(error_of([] { decode_working(bmp(header(64, 1, 3), "abcd"), "fax"); }),
                HasSubstr("a BMP with compression 3"));
    const std::string vast = header(40, 8, 1, "", "abcd", 16384).replace(4, 4, numbers(4, {16384}));
    EXPECT_THAT(error_of([&] { decode_working(bmp(vast, "\0\1"s), "vast"); }),
                HasSubstr("cut short"));
    EXPECT_THAT(error_of([] { decode_working("P5 1 1 1023 \1\2", "ten bits"); }),
                HasSubstr("not a picture that baton can read"));
}

TEST(Files, ADamagedBmpOrTgaIsRefusedByNameOrReadTheSameEachTime) {
    const std::map<std::string, std::string> files = variants();
    EXPECT_TRUE(rc::check([&](unsigned which, unsigned place, char value) {
        std::string bytes = std::next(files.begin(), which % std::ssize(files))->second;
        bytes[place % std::min<std::size_t>(bytes.size(), 80)] = value;
        const auto read = [&] { return decode_working(bytes, "damaged").image.pixels; };
        const std::string error = error_of(read);
        RC_ASSERT((error == "no error" ? read() == read() : error.starts_with("damaged")));
    }));
}

}  // namespace
}  // namespace baton::test
