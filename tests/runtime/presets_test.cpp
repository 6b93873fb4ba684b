// Presets and .cube files: whole, damaged, and as other programs write them.
#include <rapidcheck.h>

#include "baton/pictures.hpp"
#include "baton/preset.hpp"
#include "compiler/effect/cube.hpp"
#include "core/text.hpp"
#include "support/support.hpp"

namespace baton::test {
namespace {

TEST(Presets, Version1OpensWholeAndSurvivesSaving) {
    const Path folder = Path(BATON_SOURCE_FOLDER) / "tests/data";
    const Preset wanted{
        "everything",
        folder / "models/ship.glb",
        folder.parent_path() / "sky.hdr",
        Camera{10, 20.5, 4, {1, 2, 3}, 50, -2},
        Size{640, 360},
        Size{20, 30},
        1.5,
        90,
        Format::rgba32f,
        Chain{{"grade", {{"gain", "1,0.5,0.25"}, {"contrast", "1.25"}}},
              {"lut", {{"file", folder / "look.cube"}, {"space", "linear"}}, false}},
        Chain{{folder / "own/wave.cl", {{"colours", "0@0/1@1,0.5,0"}}}},
        3,
        64,
        {{"mask", folder / "mask.png"}}};
    EXPECT_TRUE(load_preset(folder / "version1.toml") == wanted);
    const std::string png = media::encode_picture(Image::zeroed({1, 1}, Format::rgba8),
                                                  {.preset = spell_preset(wanted, "")});
    EXPECT_TRUE(parse_preset(media::embedded_preset(Folder().write("a.png", png)),
                             "elsewhere/a.png") == wanted);
    EXPECT_TRUE(rc::check([&](float number, unsigned seed, const std::string& junk) {
        Preset preset = wanted;
        preset.time = number;
        preset.description = std::string(1, static_cast<char>(seed % 128)) + "\\ \"é\"";
        preset.effects = Chain{{"e", {{"odd key", fmt::format("{},{}", number, seed)}}}};
        RC_ASSERT(parse_preset(spell_preset(preset, "/a/b/p.toml"), "/a/b/p.toml") == preset);
        error_of([&] { parse_preset("version = 1\n" + junk, "junk"); });
    }));
}

TEST(Presets, MistakesAreNamed) {
    const auto complaint = [](const std::string& text) {
        return error_of([&] { parse_preset(text, "p.toml"); });
    };
    EXPECT_THAT(complaint("version = 3\nnew = 1"), HasSubstr("version 3, from a later baton"));
    EXPECT_THAT(complaint("version = 1\n[camera]\nyow = 1"),
                HasSubstr("p.toml:3:1: unknown key 'yow'; did you mean 'yaw'?"));
    EXPECT_THAT(complaint("version = 1\ntime = 1,5"), HasSubstr("p.toml:2:"));
    EXPECT_EQ(complaint("\xef\xbb\xbf# note\r\n\r\n\tversion = 1"), "no error");
}

TEST(Cube, ShaperThenTableAndAnyLayout) {
    const std::string file = Path(BATON_SOURCE_FOLDER) / "tests/data/shaper.cube";
    const Image in =
        make_image({1, 1}, Format::rgba32f, [](int, int) { return Colour{0.4, 1, 3, 1}; });
    for (const Mode& mode : backend_modes()) {
        EXPECT_THAT(at(run(mode, {"lut:space=linear:file=" + file}, in), 0, 0),
                    testing::Pointwise(testing::DoubleNear(1e-6), Colour{1, 0.5, 0.2, 1}));
    }
    const std::string text = read_text(file, 4096);
    EXPECT_THAT(error_of([&] { effect::parse_cube(text.substr(0, text.size() - 6), "c"); }),
                HasSubstr("has 9 of 10 entries"));
    EXPECT_THAT(error_of([] { effect::parse_cube("LUT_3D_SIZE 999", "c"); }),
                HasSubstr("c:1: the size"));
    EXPECT_TRUE(rc::check([&](unsigned seed, const std::string& junk) {
        std::string saved = seed % 2 == 0 ? "\xef\xbb\xbf" : "";
        for (const char c : trim(text)) {
            seed = seed * 1664525 + 1013904223;
            saved += c == '\n'  ? std::array{"\r\n", " # note\n", "\n\n\t", "\r"}[seed >> 30U]
                     : c == ' ' ? " \t"
                                : std::string(1, c);
        }
        RC_ASSERT(effect::parse_cube(normalise_text(saved), "c") == effect::parse_cube(text, "c"));
        error_of([&] { effect::parse_cube("LUT_1D_SIZE 2\n" + junk, "junk"); });
    }));
}

TEST(Cube, PublicTablesMatchOpenColorIo) {
    NEED_PUBLIC_DATA();
    NEED_PROGRAM("ociochecklut");
    const Folder folder;
    const Image in = make_image({20, 1}, Format::rgba32f, [](int x, int) {
        return Colour{x * 0.07, x * 7 % 20 * 0.057, x * 11 % 20 * 0.12, 1};
    });
    std::string inputs;
    for (int x = 0; x < 20; ++x)
        inputs += fmt::format("{} {} {}\n", at(in, x, 0)[0], at(in, x, 0)[1], at(in, x, 0)[2]);
    folder.write("inputs", inputs);
    for (const Path& file : files_in(public_data(), ".cube")) {
        // OpenColorIO refuses a TITLE in Resolve's dialect, and comments after the header.
        const Folder::Outcome theirs = folder.shell(fmt::format(
            "grep -vE '^(TITLE|#)' '{}' >t.cube && xargs -L 1 ociochecklut t.cube <inputs",
            file.string()));
        const std::vector<std::string_view> numbers = words(theirs.out);
        ASSERT_EQ(numbers.size(), 60U) << file << theirs.error;
        const Image wanted = make_image(in.size, in.format, [&](int x, int) {
            const auto number = [&](int c) { return to_number(numbers[3 * x + c]).value_or(NAN); };
            return Colour{number(0), number(1), number(2), 1};
        });
        EXPECT_LE(difference(run({}, {"lut:space=linear:file=" + file.string()}, in), wanted), 1e-4)
            << file;
    }
}

}  // namespace
}  // namespace baton::test
