// Pictures, models, presets and .cube files: whole, damaged, and as other programs write them.
#include <rapidcheck.h>

#include <cstring>

#include "baton/preset.hpp"
#include "core/text.hpp"
#include "effect/cube.hpp"
#include "io/model.hpp"
#include "io/picture.hpp"
#include "support.hpp"

namespace baton::test {
namespace {

using namespace std::string_literals;

#define NEED_PUBLIC_DATA()     \
    if (public_data().empty()) \
    GTEST_SKIP() << "the public test files are absent; name their folder in BATON_TEST_DATA"
#define NEED_PROGRAM(name) \
    if (Folder().shell("command -v " name).status != 0) GTEST_SKIP() << name " is not installed"

std::vector<Path> files_in(const Path& folder, std::string_view extensions) {
    std::vector<Path> files;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
        if (is_one_of(entry.path().extension().string(), extensions)) files.push_back(entry.path());
    }
    return files;
}

double mean_difference(const Image& a, const Image& b) {
    double sum = 0;
    for (std::size_t i = 0; i < a.size.area(); ++i) {
        for (int c = 0; c < 3; ++c) sum += std::abs(stored_pixel(a, i)[c] - stored_pixel(b, i)[c]);
    }
    return a.size == b.size ? sum / static_cast<double>(3 * a.size.area()) : INFINITY;
}

TEST(Files, EveryFormatComesBackAndNoTruncationPasses) {
    const Image picture = make_image({40, 9}, Format::rgba8, [](int x, int y) {
        return Colour{x / 80.0, y / 20.0, 0.5, 1};
    });
    std::map<std::string, std::string> files;
    for (const char* name : {"a.png", "a.jpg", "a.exr", "a.hdr", "a.pfm"}) {
        files[name] = io::encode_picture(picture, name);
        const Image back = convert(io::decode_picture(files[name], name).image, Format::rgba8);
        EXPECT_LE(difference(back, picture), is_one_of(name, "a.jpg a.hdr") ? 0.05 : 0) << name;
    }
    files["a.tga"] = "\0\0\2\0\0\0\0\0\0\0\0\0\x40\0\2\0\x18\0"s + std::string(384, 'x');
    files["a.bmp"] = "BM\xb6\1\0\0\0\0\0\0\x36\0\0\0\x28\0\0\0\x40\0\0\0\2\0\0\0\1\0\x18\0"s +
                     std::string(24, '\0') + std::string(384, 'x');
    for (const auto& file : files) {
        EXPECT_EQ(error_of([&] { io::decode_picture(file.second, file.first); }), "no error");
        for (std::size_t kept = 0; kept < file.second.size(); ++kept) {
            ASSERT_THAT(
                error_of([&] { io::decode_picture(file.second.substr(0, kept), file.first); }),
                HasSubstr(file.first + ": "))
                << kept;
        }
    }
}

TEST(Files, OversizedHeadersAreRefusedBeforeAllocating) {
    for (const std::string& header :
         {"PF\n99999 5\n-1\n"s, "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 5 +X 20000\n"s,
          "\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\1\0\0\0\1\0\0\x08\6\0\0\0"s}) {
        EXPECT_THAT(error_of([&] { io::decode_picture(header, "big"); }),
                    HasSubstr("the limit is 16384"));
    }
    EXPECT_THAT(error_of([] {
                    io::decode_picture(
                        "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 16000 +X 16000\nabcd", "big");
                }),
                HasSubstr("cut short"));
}

TEST(Files, PfmInBothByteOrdersAndExifInBoth) {
    EXPECT_EQ(at(io::decode_picture("Pf\n1 1\n1.0\n\x40\x20\0\0"s, "big-endian").image, 0, 0),
              (Colour{2.5, 2.5, 2.5, 1}));
    EXPECT_EQ(at(io::decode_picture("Pf\r\n1 1\r\n-1\r\n\0\0\x20\x40"s, "windows").image, 0, 0),
              (Colour{2.5, 2.5, 2.5, 1}));
    EXPECT_TRUE(rc::check([](unsigned seed, const std::string& junk) {
        const Image image =
            random_image({static_cast<int>(1 + seed % 7), static_cast<int>(1 + seed % 5)},
                         Format::rgba32f, seed, 1e6);
        RC_ASSERT(mean_difference(io::decode_pfm(io::encode_pfm(image), "pfm"), image) == 0);
        error_of([&] { io::decode_pfm("PF\n" + junk, "junk"); });

        const char turn = static_cast<char>(1 + seed % 8);
        const std::string tiff = seed % 16 < 8
                                     ? "MM\0*\0\0\0\x08\0\1\x01\x12\0\3\0\0\0\1\0"s + turn
                                     : "II*\0\x08\0\0\0\1\0\x12\x01\3\0\1\0\0\0"s + turn + '\0';
        RC_ASSERT(io::exif_orientation("\xff\xd8\xff\xe1\0\x22"s + "Exif\0\0"s + tiff + junk) ==
                  turn);
        const int any = io::exif_orientation("\xff\xd8\xff\xe1\0\x22"s + "Exif\0\0MM"s + junk);
        RC_ASSERT(any >= 1 && any <= 8);
    }));
    // Where the first stored pixel of a 3 by 2 picture ends up, counting from the top left.
    const std::array<int, 8> first{0, 2, 5, 3, 0, 1, 5, 4};
    const Image marked = make_image({3, 2}, Format::rgba8,
                                    [](int x, int y) { return Colour{x + y == 0 ? 1.0 : 0}; });
    for (int turn = 1; turn <= 8; ++turn)
        EXPECT_EQ(stored_pixel(io::oriented(marked, turn), first[turn - 1])[0], 1) << turn;
}

TEST(Files, PublicPicturesAgreeWithFfmpeg) {
    NEED_PUBLIC_DATA();
    NEED_PROGRAM("ffmpeg");
    const Folder folder;
    const std::vector<Path> files = files_in(public_data(), ".png .jpg .hdr .exr");
    // ffmpeg does not read these, or reads them otherwise. They must still open.
    constexpr std::string_view apart =
        "XYZ Rec709_YC rooitou_park_1k AllHalfValues BrightRingsNanInf comp_dwaa_v2 sunrise "
        "pil_sample_cmyk exif2c08 ColorCodedLevels Garden t02 t05 t07 t09 t13 t15";
    std::string inputs;
    std::string outputs;
    std::vector<Path> compared;
    for (const Path& file : files) {
        const std::string opened = error_of([&] { io::read_picture(file); });
        ASSERT_EQ(opened, "no error");
        if (is_one_of(file.stem().string(), apart)) continue;
        inputs += fmt::format(" -threads 1 -i '{}'", file.string());
        const bool floats = io::read_picture(file).is_float;
        outputs += fmt::format(" -map {0} -threads 1 -f rawvideo -pix_fmt {1} {0}.raw",
                               compared.size(), floats ? "gbrpf32le" : "rgba");
        compared.push_back(file);
    }
    folder.write("convert.sh", "ffmpeg -v error" + inputs + outputs);
    ASSERT_EQ(folder.shell("sh convert.sh").status, 0);
    for (std::size_t i = 0; i < compared.size(); ++i) {
        const io::Picture ours = io::read_picture(compared[i]);
        const std::string raw = folder.read(fmt::format("{}.raw", i));
        const Size size = ours.image.size;
        ASSERT_EQ(raw.size(), size.area() * (ours.is_float ? 12 : 4)) << compared[i];
        const Image theirs = make_image(size, Format::rgba32f, [&](int x, int y) {
            const std::size_t at = static_cast<std::size_t>(size.height - 1 - y) * size.width + x;
            const auto* planes = reinterpret_cast<const float*>(raw.data());
            const auto byte = [&](int c) {
                return static_cast<unsigned char>(raw[4 * at + c]) / 255.0;
            };
            return ours.is_float
                       ? Colour{planes[at + 2 * size.area()], planes[at], planes[at + size.area()]}
                       : Colour{byte(0), byte(1), byte(2)};
        });
        // ffmpeg dithers 16 bits down to 8, and upsamples JPEG's chroma in its own way.
        const double tolerance = compared[i].extension() == ".jpg"    ? 0.01
                                 : ours.image.format == Format::rgba8 ? 1e-6
                                                                      : 0.004;
        EXPECT_LE(mean_difference(ours.is_float ? ours.image : convert(ours.image, Format::rgba8),
                                  theirs),
                  tolerance)
            << compared[i];
    }
}

TEST(Files, PublicExrsAndModelsOpenAsMeant) {
    NEED_PUBLIC_DATA();
    const auto exr = [](const char* name) {
        return io::read_picture(public_data() / "exr" / name).image;
    };
    EXPECT_LT(mean_difference(exr("XYZ.exr"), exr("Rec709.exr")), 0.002);
    EXPECT_LT(mean_difference(exr("Rec709_YC.exr"), exr("Rec709.exr")), 0.01);
    const Colour grey = at(exr("Garden.exr"), 400, 200);
    EXPECT_TRUE(grey[0] > 0 && grey[0] == grey[2]);
    EXPECT_EQ(at(exr("DisplayWindow/t09.exr"), 5, 5), (Colour{0, 0, 0, 1}));
    // These hold the same pixels as t01.exr, behind other display windows.
    const Image whole = exr("DisplayWindow/t01.exr");
    for (const auto& [name, dx, dy] :
         {std::tuple{"DisplayWindow/t02.exr", -1, 1}, {"DisplayWindow/t07.exr", 40, 31}}) {
        const Image shifted = exr(name);
        for (int i = 1; i < 299; ++i)
            ASSERT_EQ(at(shifted, i + dx, i + dy), at(whole, i, i)) << name;
    }
    const Image park = io::read_picture(public_data() / "hdr/rooitou_park_1k.hdr").image;
    std::size_t sun = 0;
    for (std::size_t i = 0; i < park.size.area(); ++i)
        sun = stored_pixel(park, i)[0] > stored_pixel(park, sun)[0] ? i : sun;
    EXPECT_EQ(std::ranges::max(stored_pixel(park, sun)), 69120);
    EXPECT_GT(
        stored_pixel(run({}, {"tonemap"}, convert(park, Format::rgba16f), Format::rgba8), sun)[2],
        0.99);
    for (const Path& file : files_in(public_data(), ".glb"))
        EXPECT_FALSE(io::read_model(file).parts.empty());
}

TEST(Files, GltfAppliesNodesAndNamesWhatItCannotUse) {
    const Folder folder;
    const auto model = [&](const std::string& node, int count, const std::string& more = "") {
        return folder.write(
            "model",
            fmt::format(R"({{"asset": {{"version": "2.0"}}, {} "scenes": [{{"nodes": [0]}}],
            "nodes": [{{"scale": [2, 2, 2], "children": [1]}}, {{"mesh": 0, {}}}], "meshes": [{{"primitives": [{{"attributes": {{"POSITION": 0}}}}]}}],
            "accessors": [{{"bufferView": 0, "componentType": 5126, "count": {}, "type": "VEC3"}}], "bufferViews": [{{"buffer": 0, "byteLength": 36}}],
            "buffers": [{{"byteLength": 36, "uri": "data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA"}}]}})",
                        more, node, count));
    };
    const std::string moved = R"("translation": [0, 0, 5])";
    EXPECT_EQ(io::sniff(model(moved, 3)), io::FileKind::model);
    EXPECT_THAT(io::read_model(model(moved, 3)).mesh.attributes["P"].values,
                testing::ElementsAre(0, 0, 10, 2, 0, 10, 0, 2, 10));
    EXPECT_THAT(error_of([&] { io::read_model(model(moved, 300)); }), HasSubstr("past the end"));
    EXPECT_THAT(error_of([&] { io::read_model(model(R"("children": [0])", 3)); }),
                HasSubstr("loop"));
    EXPECT_THAT(
        error_of([&] { io::read_model(model(moved, 3, R"("extensionsRequired": ["EXT_odd"],)")); }),
        HasSubstr("EXT_odd"));
}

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
    const std::string png =
        io::encode_picture(Image::zeroed({1, 1}, Format::rgba8), "a.png", spell_preset(wanted, ""));
    EXPECT_TRUE(parse_preset(io::embedded_preset(png), "elsewhere/a.png") == wanted);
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
    EXPECT_THAT(complaint("version = 2\nnew = 1"), HasSubstr("version 2, from a later baton"));
    EXPECT_THAT(complaint("version = 1\n[camera]\nyow = 1"),
                HasSubstr("p.toml:3:1: unknown key 'yow'; did you mean 'yaw'?"));
    EXPECT_THAT(complaint("version = 1\ntime = 1,5"), HasSubstr("p.toml:2:"));
    EXPECT_EQ(complaint("\xef\xbb\xbf# note\r\n\r\n\tversion = 1"), "no error");
}

TEST(Cube, ShaperThenTableAndAnyLayout) {
    const std::string file = Path(BATON_SOURCE_FOLDER) / "tests/data/shaper.cube";
    const Image in = make_image({1, 1}, Format::rgba32f, [](int, int) {
        return Colour{0.4, 1, 3, 1};
    });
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

TEST(Files, CurvesMatchFfmpegOnGreys) {
    NEED_PROGRAM("ffmpeg");
    const Folder folder;
    std::vector<float> planes(192);
    for (std::size_t i = 0; i < planes.size(); ++i) planes[i] = 0.17F * static_cast<float>(i % 64);
    folder.write("in",
                 {reinterpret_cast<const char*>(planes.data()), planes.size() * sizeof(float)});
    // ffmpeg's Hable has no factor of 2.
    for (const auto& [theirs, ours] :
         {std::pair{"hable:peak=11.2", "-e exposure:stops=-1 -e tonemap:curve=hable"},
          {"reinhard:peak=1e9", "-e tonemap:curve=reinhard"}}) {
        const std::string a =
            folder
                .shell(fmt::format("ffmpeg -v error -f rawvideo -pix_fmt gbrpf32le -s 64x1 -i in "
                                   "-vf tonemap={}:desat=0 -f rawvideo -",
                                   theirs))
                .out;
        const std::string b =
            folder
                .shell(fmt::format("baton render - --size 64x1 --pix-fmt gbrpf32le --out-pix-fmt "
                                   "gbrpf32le {} -o - <in",
                                   ours))
                .out;
        ASSERT_TRUE(a.size() == 768 && b.size() == 768);
        for (int i = 0; i < 192; ++i)
            EXPECT_NEAR(reinterpret_cast<const float*>(a.data())[i],
                        reinterpret_cast<const float*>(b.data())[i], 1e-5);
    }
}

}  // namespace
}  // namespace baton::test
