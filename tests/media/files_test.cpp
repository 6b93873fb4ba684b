// Pictures: whole, damaged, and as other programs write them.
#include <rapidcheck.h>

#include <algorithm>

#include "core/text.hpp"
#include "media/pictures/raster.hpp"
#include "support/support.hpp"

namespace baton::test {
namespace {

using namespace std::string_literals;

double mean_difference(const Image& a, const Image& b) {
    if (a.size != b.size) return INFINITY;
    double sum = 0;
    for (std::size_t i = 0; i < a.size.area(); ++i) {
        for (int c = 0; c < 3; ++c) {
            const float x = stored_pixel(a, i)[c];
            const float y = stored_pixel(b, i)[c];
            if (x != y && !(std::isnan(x) && std::isnan(y))) sum += std::abs(x - y);
        }
    }
    return sum / static_cast<double>(3 * a.size.area());
}

TEST(Files, EveryFormatComesBackAndNoTruncationPasses) {
    const Image picture = make_image(
        {40, 9}, Format::rgba8, [](int x, int y) { return Colour{x / 80.0, y / 20.0, 0.5, 1}; });
    std::map<std::string, std::string> files;
    for (const char* name : {"a.png", "a.jpg", "a.exr", "a.hdr", "a.pfm", "a.tif"}) {
        files[name] = encoded(picture, name);
        const Image back = convert(decode_working(files[name], name).image, Format::rgba8);
        EXPECT_LE(difference(back, picture), is_one_of(name, "a.jpg a.hdr") ? 0.05 : 0) << name;
    }
    files["a.tga"] = "\0\0\2\0\0\0\0\0\0\0\0\0\x40\0\2\0\x18\0"s + std::string(384, 'x');
    files["a.bmp"] = "BM\xb6\1\0\0\0\0\0\0\x36\0\0\0\x28\0\0\0\x40\0\0\0\2\0\0\0\1\0\x18\0"s +
                     std::string(24, '\0') + std::string(384, 'x');
    for (const auto& file : files) {
        EXPECT_EQ(error_of([&] { decode_working(file.second, file.first); }), "no error");
        for (std::size_t kept = 0; kept < file.second.size(); ++kept) {
            ASSERT_THAT(error_of([&] { decode_working(file.second.substr(0, kept), file.first); }),
                        HasSubstr(file.first + ": "))
                << kept;
        }
    }
}

TEST(Files, OversizedHeadersAreRefusedBeforeAllocating) {
    for (const std::string& header :
         {"PF\n99999 5\n-1\n"s, "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 5 +X 20000\n"s,
          "\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\1\0\0\0\1\0\0\x08\6\0\0\0....\0\0\0\0IDAT"s}) {
        EXPECT_THAT(error_of([&] { decode_working(header, "big"); }),
                    HasSubstr("the limit is 16384"));
    }
    EXPECT_THAT(error_of([] {
                    decode_working("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 16000 +X 16000\nabcd",
                                   "big");
                }),
                HasSubstr("cut short"));
}

TEST(Files, PfmInBothByteOrdersAndExifInBoth) {
    EXPECT_EQ(at(decode_working("Pf\n1 1\n1.0\n\x40\x20\0\0"s, "big-endian").image, 0, 0),
              (Colour{2.5, 2.5, 2.5, 1}));
    EXPECT_EQ(at(decode_working("Pf\r\n1 1\r\n-1\r\n\0\0\x20\x40"s, "windows").image, 0, 0),
              (Colour{2.5, 2.5, 2.5, 1}));
    EXPECT_TRUE(rc::check([](unsigned seed, const std::string& junk) {
        const Image image =
            random_image({static_cast<int>(1 + seed % 7), static_cast<int>(1 + seed % 5)},
                         Format::rgba32f, seed, 1e6);
        RC_ASSERT(mean_difference(decode_working(encoded(image, "a.pfm"), "pfm").image, image) ==
                  0);
        error_of([&] { decode_working("PF\n" + junk, "junk"); });

        const char turn = static_cast<char>(1 + seed % 8);
        const std::string tiff = seed % 16 < 8
                                     ? "MM\0*\0\0\0\x08\0\1\x01\x12\0\3\0\0\0\1\0"s + turn
                                     : "II*\0\x08\0\0\0\1\0\x12\x01\3\0\1\0\0\0"s + turn + '\0';
        RC_ASSERT(media::exif_orientation(tiff + junk) == turn);
        const int any = media::exif_orientation("MM\0*"s + junk);
        RC_ASSERT(any >= 1 && any <= 8);
    }));
    // Where the first stored pixel of a 3 by 2 picture ends up, counting from the top left.
    const std::array<int, 8> first{0, 2, 5, 3, 0, 1, 5, 4};
    const Image marked = make_image({3, 2}, Format::rgba8,
                                    [](int x, int y) { return Colour{x + y == 0 ? 1.0 : 0}; });
    for (int turn = 1; turn <= 8; ++turn)
        EXPECT_EQ(stored_pixel(oriented(marked, turn), first[turn - 1])[0], 1) << turn;
}

TEST(Files, PublicPicturesAgreeWithOpenImageIo) {
    NEED_PUBLIC_DATA();
    NEED_PROGRAM("oiiotool");
    const Folder folder;
    std::vector<Path> files = files_in(public_data(), ".png .jpg .hdr .exr");
    // OpenImageIO leaves XYZ unconverted and cannot read chroma. The next test has these.
    std::erase_if(
        files, [](const Path& file) { return is_one_of(file.stem().string(), "XYZ Rec709_YC"); });
    std::string script = "oiiotool --no-autopremult -d float";
    for (std::size_t i = 0; i < files.size(); ++i) {
        script += fmt::format(
            " '{}' {} --croptofull --origin +0+0 --fullpixels --if '{{TOP.nchannels < 3}}' "
            "--ch 0,0,0 --else --ch 0,1,2 --endif --chnames R,G,B --compression zip -o {}.exr "
            "--pop",
            files[i].string(), files[i].extension() == ".jpg" ? "--reorient" : "", i);
    }
    folder.write("convert.sh", script);
    const Folder::Outcome outcome = folder.shell("sh convert.sh");
    ASSERT_EQ(outcome.status, 0) << outcome.error;
    for (std::size_t i = 0; i < files.size(); ++i) {
        const Image stored = read_working(files[i], {.space = "raw"}).image;
        const Image theirs =
            read_working(folder.path / fmt::format("{}.exr", i), {.space = "raw"}).image;
        // JPEG decoders may round and upsample chroma in their own ways.
        EXPECT_LE(mean_difference(stored, theirs), files[i].extension() == ".jpg" ? 0.002 : 1e-6)
            << files[i];
    }
}

TEST(Files, ExrsOfEveryLayoutOpen) {
    NEED_PROGRAM("oiiotool");
    const Folder folder;
    const Image picture = make_image({70, 45}, Format::rgba16f, [](int x, int y) {
        return Colour{0.25 + x / 256.0, 0.5 + y / 128.0, 3, 1};
    });
    folder.write("in.exr", encoded(picture, "in.exr"));
    std::map<std::string, double> cases{{"in.exr --mulc 0 --siappend", 0},
                                        {"-d float --origin -7+9 --fullpixels", 0},
                                        {"--chnames beauty.R,beauty.G,beauty.B,beauty.A", 0}};
    for (const std::string_view compression :
         words("none rle zips zip piz pxr24 b44 b44a dwaa dwab")) {
        const double loss = is_one_of(compression, "b44 b44a dwaa dwab") ? 0.004 : 0;
        for (const char* layout : {"--scanline", "--tile 32 16"})
            cases[fmt::format("--compression {} {}", compression, layout)] = loss;
    }
    const auto rewritten = [&](const std::string& options) {
        EXPECT_EQ(folder.shell("oiiotool in.exr " + options + " -o out.exr").status, 0) << options;
        return read_working(folder.path / "out.exr").image;
    };
    for (const auto& [options, loss] : cases)
        EXPECT_LE(mean_difference(rewritten(options), picture), loss) << options;
    EXPECT_EQ(at(rewritten("--ch G --chnames mask"), 3, 32), (Colour{0.75, 0.75, 0.75, 1}));
    EXPECT_EQ(at(rewritten("--ch B --chnames Z -d float"), 3, 32), (Colour{3, 3, 3, 1}));
}

TEST(Files, RadianceInEveryOrientation) {
    // Where the first two stored pixels of a 3 by 2 picture lie, from the bottom left.
    for (const auto& [line, x0, y0, x1, y1] : {std::tuple{"-Y 2 +X 3", 0, 1, 1, 1},
                                               {"-Y 2 -X 3", 2, 1, 1, 1},
                                               {"+Y 2 +X 3", 0, 0, 1, 0},
                                               {"+Y 2 -X 3", 2, 0, 1, 0},
                                               {"+X 3 -Y 2", 0, 1, 0, 0},
                                               {"+X 3 +Y 2", 0, 0, 0, 1},
                                               {"-X 3 -Y 2", 2, 1, 2, 0},
                                               {"-X 3 +Y 2", 2, 0, 2, 1}}) {
        const Image image =
            decode_working(fmt::format("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n{}\n{}{}", line,
                                       "\x80\x80\x80\x81\x80\x80\x80\x82", std::string(16, '\0')),
                           line)
                .image;
        ASSERT_EQ(image.size, (Size{3, 2})) << line;
        EXPECT_NEAR(at(image, x0, y0)[0], 1, 0.01) << line;
        EXPECT_NEAR(at(image, x1, y1)[0], 2, 0.02) << line;
    }
}

TEST(Files, PublicExrsOpenAsMeant) {
    NEED_PUBLIC_DATA();
    const auto exr = [](const char* name) {
        return read_working(public_data() / "exr" / name).image;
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
    const Image park = read_working(public_data() / "hdr/rooitou_park_1k.hdr").image;
    std::size_t sun = 0;
    for (std::size_t i = 0; i < park.size.area(); ++i)
        sun = stored_pixel(park, i)[0] > stored_pixel(park, sun)[0] ? i : sun;
    EXPECT_EQ(std::ranges::max(stored_pixel(park, sun)), 69120);
    EXPECT_GT(
        stored_pixel(run({}, {"tonemap"}, convert(park, Format::rgba16f), Format::rgba8), sun)[2],
        0.99);
}

TEST(Files, RadianceNeedsNoFormatLine) {
    const Image image = decode_working("#?RADIANCE\n\n-Y 1 +X 1\n\x80\x40\x20\x82", "a").image;
    EXPECT_THAT(at(image, 0, 0), is_near({2, 1, 0.5, 1}, 0.01));
}

TEST(Files, TiffWebpAndDpxOpenInTheirUsualFormsAndNotWhenCut) {
    NEED_PROGRAM("oiiotool");
    NEED_PROGRAM("ffmpeg");
    const Folder folder;
    const Image picture = make_image(
        {37, 21}, Format::rgba8, [](int x, int y) { return Colour{x / 40.0, y / 20.0, 0.5, 1}; });
    folder.write("in.png", encoded(picture, "in.png"));
    const std::string oiio = "oiiotool in.png ";
    const std::string ffmpeg = "ffmpeg -v error -y -i in.png ";
    for (const auto& [command, loss] : std::vector<std::pair<std::string, double>>{
             {oiio + "--compression none -o out.tif", 0},
             {oiio + "--compression lzw -d uint16 -o out.tif", 1e-6},
             {oiio + "--compression zip --tile 16 16 -o out.tif", 0},
             {oiio + "--compression packbits --planarconfig separate -o out.tif", 0},
             {oiio + "--attrib tiff:bigtiff 1 -o out.tif", 0},
             {oiio + "--ch R,G,B --compression jpeg -o out.tif", 0.02},
             {oiio + "--ch R,G,B -d uint12 -o out.tif", 2e-4},
             {oiio + "-d int16 -o out.tif", 4e-5},
             {oiio + "-d float -o out.tif", 1e-6},
             {oiio + "-d half --attrib tiff:half 1 -o out.tif", 1e-3},
             {oiio + "--rotate180 --orientation 3 -o out.tif", 0},
             {oiio + "--ch R,G,B -d uint10 -o out.dpx", 1e-3},
             {oiio + "-d uint16 -o out.dpx", 1e-6},
             {ffmpeg + "-pix_fmt gbrp12le out.dpx", 4e-3},
             {ffmpeg + "-lossless 1 out.webp", 0},
             {ffmpeg + "-quality 95 out.webp", 0.02}}) {
        ASSERT_EQ(folder.shell(command).status, 0) << command;
        const std::string name = command.substr(command.rfind(' ') + 1);
        const std::string bytes = folder.read(name);
        EXPECT_LE(mean_difference(decode_working(bytes, name, {.space = "raw"}).image, picture),
                  loss + 1e-7)
            << command;
        for (const std::size_t kept : {std::size_t{20}, bytes.size() / 2, bytes.size() - 9})
            EXPECT_THAT(error_of([&] { decode_working(bytes.substr(0, kept), name); }),
                        HasSubstr(name + ": "))
                << command;
    }
}

TEST(Files, APngIsTurnedByItsExifAndSaysIfItIsAnimated) {
    std::string png = encoded(Image::zeroed({3, 2}, Format::rgba8), "a.png");
    // After the header. No reader of baton's looks at a chunk's checksum.
    png.insert(33, "\0\0\0\x14"s + "eXIfMM\0*\0\0\0\x08\0\1\x01\x12\0\3\0\0\0\1\0\6sum."s +
                       "\0\0\0\x08"s + "acTL\0\0\0\2\0\0\0\0sum."s);
    const media::Picture picture = decode_working(png, "a.png");
    EXPECT_EQ(picture.image.size, (Size{2, 3}));
    EXPECT_THAT(picture.notes, testing::Contains(HasSubstr("only its first picture")));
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
