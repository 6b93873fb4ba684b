// Colour spaces, their tags, and depth of bits.
#include <zlib.h>

#include "core/text.hpp"
#include "media/pictures/raster.hpp"
#include "support/support.hpp"

namespace baton::test {
namespace {

using namespace std::string_literals;

std::string big_endian(std::initializer_list<std::size_t> values) {
    std::string bytes;
    for (const std::size_t value : values) {
        for (int shift = 24; shift >= 0; shift -= 8) bytes += static_cast<char>(value >> shift);
    }
    return bytes;
}

std::string chunk(const std::string& named) {
    const auto* bytes = reinterpret_cast<const Bytef*>(named.data());
    return big_endian({named.size() - 4}) + named + big_endian({crc32_z(0, bytes, named.size())});
}

std::string deflated(const std::string& bytes) {
    std::string packed(compressBound(bytes.size()), 0);
    uLongf size = packed.size();
    compress(reinterpret_cast<Bytef*>(packed.data()), &size,
             reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
    return packed.substr(0, size);
}

/// One pixel of 200, 80, 60.
std::string png_with(const std::string& chunks) {
    return "\x89PNG\r\n\x1a\n" + chunk("IHDR" + big_endian({1, 1}) + "\x08\2\0\0\0"s) + chunks +
           chunk("IDAT" + deflated("\0\xc8\x50\x3c"s)) + chunk("IEND");
}

class Colours : public WithFiles {
protected:
    void write(const std::string& name, const Colour& colour) {
        folder.write(
            name,
            encoded(make_image({8, 8}, Format::rgba32f, [&](int, int) { return colour; }), name));
    }
};

TEST_F(Colours, APngsChunksCountInTheSpecificationsOrder) {
    const std::string gamma = chunk("gAMA" + big_endian({100000}));
    const std::string p3_points =
        chunk("cHRM" + big_endian({31270, 32900, 68000, 32000, 26500, 69000, 15000, 6000}));
    const std::string srgb = chunk("sRGB\0"s);
    const auto profile = [](const ColourSpace& space) {
        return chunk("iCCP" + "x\0\0"s + deflated(media::profile_of({.space = space})));
    };
    const std::string p3_profile = profile(named_space("p3", false));
    const std::string three_kinds = gamma + srgb + p3_points;
    const Colour plain{200, 80, 60, 255};
    const Colour from_p3{216, 69, 50, 255};
    for (const auto& [chunks, wanted] : {std::pair{""s, plain},
                                         {gamma, {229, 152, 133, 255}},
                                         {three_kinds, plain},
                                         {p3_points, from_p3},
                                         {srgb + p3_profile, from_p3},
                                         {gamma + profile(srgb_space), plain},
                                         {p3_profile + chunk("cICP\1\x0d\0\1"s), plain},
                                         {srgb + chunk("cICP\x0c\x0d\0\1"s), from_p3}}) {
        folder.write("a.png", png_with(chunks));
        folder.write("o.png", encoded(read("a.png"), "o.png"));
        EXPECT_EQ(stored("o.png", 0, 0), wanted) << chunks.size();
    }
    const media::Picture odd =
        decode_working(png_with(chunk("iCCP" + "x\0\0"s + deflated("junk"))), "odd");
    EXPECT_THAT(odd.notes, testing::Contains(HasSubstr("profile")));
    EXPECT_EQ(decode_working(png_with(profile(srgb_space)), "exact").image.format, Format::rgba8);
}

TEST_F(Colours, EachSpaceStoresItsOwnNumbersAndIsReadBackByItsTag) {
    write("red.exr", {1, 0, 0, 1});
    // The first column of each matrix from Rec.709, through the space's curve; 203 nits are 58% of
    // PQ.
    for (const auto& [space, wanted] : {std::pair{"srgb", Colour{1, 0, 0, 1}},
                                        {"linear", {1, 0, 0, 1}},
                                        {"p3", {0.9175, 0.2003, 0.1386, 1}},
                                        {"acescg", {0.6131, 0.0702, 0.0206, 1}},
                                        {"pq", {0.5325, 0.3270, 0.2201, 1}}}) {
        succeed(
            fmt::format("baton render red.exr -e none --bits 16 --out-space {} -o o.png", space));
        EXPECT_THAT(stored("o.png"), is_near(wanted, 3e-4)) << space;
    }
    write("white.exr", {1, 1, 1, 1});
    succeed("baton render white.exr --out-space hlg -o o.png");
    EXPECT_THAT(stored("o.png"), is_near({0.75, 0.75, 0.75, 1}, 1e-3));

    const Image colour =
        make_image({8, 8}, Format::rgba32f, [](int, int) { return Colour{0.7, 0.2, 0.1, 1}; });
    for (const std::string_view space : words(space_names)) {
        for (const std::string_view name : words("a.png a.exr a.tif a.jpg")) {
            if (is_one_of(space, "pq hlg") && is_one_of(name, "a.tif a.jpg")) continue;
            const bool lossy = name == "a.jpg";
            const media::Target target =
                media::target_for(name, {lossy ? 8 : 16, std::string(space)});
            const Image back =
                decode_working(media::encode_picture(converted(colour, target.format), target), "a")
                    .image;
            EXPECT_THAT(at(convert(back, Format::rgba32f), 4, 4),
                        is_near({0.7, 0.2, 0.1, 1}, lossy ? 0.015 : 0.003))
                << space << " " << name;
        }
    }
    EXPECT_THAT(folder.shell("baton render red.exr --out-space pq -o o.jpg").error,
                HasSubstr("cannot say that it is pq"));
}

TEST_F(Colours, WideColoursSurviveAndAWhitePointIsAdapted) {
    write("green.png", {0, 1, 0, 1});
    succeed(
        "baton render green.png --in-space p3 --out-space p3 -o tagged.png && baton render "
        "tagged.png -o o.exr");
    EXPECT_EQ(stored("tagged.png"), (Colour{0, 255, 0, 255}));
    EXPECT_THAT(stored("o.exr"), is_near({-0.2249, 1.0421, -0.0786, 1}, 1e-3));

    NEED_PROGRAM("oiiotool");
    const std::string make = "oiiotool --pattern constant:color=0.18,0.18,0.18 8x8 3 -d float ";
    succeed(make +
            "--attrib:type=float[8] chromaticities "
            "0.713,0.293,0.165,0.83,0.128,0.044,0.32168,0.33767 -o ap1.exr");
    EXPECT_THAT(at(read("ap1.exr"), 4, 4), is_near({0.18, 0.18, 0.18, 1}, 1e-5));
    succeed(make + "--mulc 1,0,0 --attrib colorInteropID lin_ap1_scene -o id.exr");
    EXPECT_THAT(at(read("id.exr"), 4, 4), is_near({0.3069, -0.0234, -0.0043, 1}, 2e-4));
}

TEST_F(Colours, SixteenBitsStayAndALayerCanBeRaw) {
    const Image ramp = make_image({256, 8}, Format::rgba32f,
                                  [](int x, int) { return Colour{x / 999.0, 0.214, 1, 1}; });
    folder.write("in.png", media::encode_picture(ramp, media::target_for("in.png", {.bits = 16})));
    succeed(
        "baton render in.png -o o.png && baton render in.png -o o.tif && baton render in.png "
        "--bits 8 -o 8.png");
    for (const char* name : {"o.png:raw", "o.tif:raw"})
        EXPECT_EQ(read(name).pixels, read("in.png:raw").pixels) << name;
    EXPECT_EQ(read("8.png").format, Format::rgba8);
    EXPECT_THAT(folder.shell("baton render in.png --bits 16 -o o.jpg").error,
                HasSubstr("it can have 8"));

    folder.write("show.cl", "#bind layer m\n#bind layer !&dst\n@KERNEL { @dst.set(@m); }");
    succeed(
        "baton render in.png -e show.cl --layer m=in.png:raw -o raw.exr && baton render in.png -e "
        "show.cl --layer m=in.png -o o.exr");
    EXPECT_NEAR(stored("raw.exr")[1], 0.5, 1e-3);
    EXPECT_NEAR(stored("o.exr")[1], 0.214, 1e-3);
}

TEST_F(Colours, ACubeMayHaveVideoRange) {
    write("in.exr", {0, 1, 0, 1});
    const std::string identity = "LUT_1D_SIZE 2\n0 0 0\n1 1 1\n";
    folder.write("in.cube", "LUT_IN_VIDEO_RANGE\n" + identity);
    folder.write("both.cube", "LUT_IN_VIDEO_RANGE\nLUT_OUT_VIDEO_RANGE\n" + identity);
    succeed(
        "baton render in.exr -e lut:file=in.cube -o in.png && baton render in.exr -e "
        "lut:file=both.cube -o both.png");
    EXPECT_EQ(stored("in.png"), (Colour{16, 234, 16, 255}));
    EXPECT_EQ(stored("both.png"), (Colour{0, 255, 0, 255}));
}

}  // namespace
}  // namespace baton::test
