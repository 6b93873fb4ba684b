// A picture keeps all that its output can hold, and the files that people have open.
#include "core/text.hpp"
#include "support/clips.hpp"

namespace baton::test {
namespace {

using testing::Not;

class WholePictures : public WithClips {
protected:
    /// 32 by 16, with a red top left quarter on grey.
    void card(const std::string& name, double alpha = 1) {
        folder.write(name, encoded(make_image({32, 16}, Format::rgba8,
                                              [&](int x, int y) {
                                                  return x < 16 && y >= 8
                                                             ? Colour{200 / 255.0, 40 / 255.0,
                                                                      40 / 255.0, 1}
                                                             : Colour{0.5, 0.5, 0.5, alpha};
                                              }),
                                   name));
    }
    void exr(const std::string& colour, const std::string& channels, const std::string& rest) {
        succeed(
            fmt::format("oiiotool --pattern constant:color={} 16x12 {} --chnames {} -d float {}",
                        colour, split(channels, ',').size(), channels, rest));
    }
    std::string described(const std::string& file) {
        return succeed("oiiotool --info -v -a " + file);
    }
};

TEST_F(WholePictures, MetadataGoesFromEachFormatToEachThatCanHoldIt) {
    card("card.png");
    succeed(
        "baton render card.png -o in.jpg && exiv2 -M'set Exif.Image.Copyright Example' -M'set "
        "Exif.Image.Make Acme' -M'set Exif.Photo.DateTimeOriginal 2020:02:03 04:05:06' -M'set "
        "Exif.Image.XResolution 300/1' -M'set Exif.Image.YResolution 300/1' -M'set Xmp.dc.creator "
        "Studio' in.jpg && baton render in.jpg -o in.png && baton render in.jpg -o in.tif && cjxl "
        "in.jpg in.jxl 2>&1 && heif-enc in.jpg -o in.heic");
    for (const std::string from : {"jpg", "png", "tif", "jxl", "heic"}) {
        for (const std::string to : {"jpg", "png", "tif", "exr"}) {
            SCOPED_TRACE(fmt::format("{} to {}", from, to));
            const std::string said =
                messages(fmt::format("baton render in.{} -e vignette -o out.{}", from, to));
            EXPECT_EQ(said.find("warning") != std::string::npos, to == "exr") << said;
            const std::string shown = described("out." + to);
            EXPECT_THAT(shown,
                        testing::AllOf(HasSubstr("Example"), HasSubstr("2020:02:03 04:05:06"),
                                       testing::ContainsRegex("XResolution: (300|299.99)")));
            if (to == "exr") continue;
            EXPECT_THAT(shown, HasSubstr("Acme"));
            EXPECT_THAT(folder.read("out." + to), HasSubstr("<rdf:li>Studio</rdf:li>"));
        }
    }
    EXPECT_THAT(messages("baton render in.jpg -o out.hdr"), HasSubstr("EXIF and XMP are left out"));
    succeed("baton render in.jpg --no-metadata -o bare.jpg");
    EXPECT_THAT(folder.read("bare.jpg"),
                Not(testing::AnyOf(HasSubstr("Acme"), HasSubstr("Studio"))));
}

TEST_F(WholePictures, OrientationSizeAndThumbnailAreMadeTrue) {
    card("card.png");
    succeed(
        "baton render card.png -o in.jpg && cp in.jpg in-thumb.jpg && exiv2 -it in.jpg && exiv2 "
        "-M'set Exif.Image.Orientation 6' -M'set Xmp.tiff.Orientation 6' -M'set "
        "Exif.Photo.PixelXDimension 32' in.jpg && baton render in.jpg -e grayscale -o out.jpg && "
        "(exiv2 -et out.jpg; test -s out-thumb.jpg)");
    EXPECT_EQ(succeed("exiv2 -Pv -K Exif.Image.Orientation -K Exif.Photo.PixelXDimension -K "
                      "Xmp.tiff.Orientation out.jpg | xargs"),
              "1 16 1\n");
    EXPECT_EQ(read("out.jpg").size, (Size{16, 32}));
    EXPECT_LT(test::difference(read("out-thumb.jpg"), read("out.jpg")), 0.05);
}

TEST_F(WholePictures, DamagedMetadataCostsOnlyItself) {
    card("card.png");
    succeed(
        "baton render card.png -o in.jpg && exiv2 -M'set Xmp.dc.creator Studio' in.jpg && LC_ALL=C "
        "sed -i 's,</rdf:RDF>,</rdf:XXX>,' in.jpg");
    succeed("baton render in.jpg -o out.jpg");
    EXPECT_THAT(stored("out.jpg", 4, 12), is_near({200, 40, 40, 255}, 3));
}

TEST_F(WholePictures, DepthFollowsTheTypeAndNotTheValues) {
    exr("0.5,2,1000", "R,G,B", "-o in.exr -o in.tif");
    succeed(
        "baton render in.tif -e none -o out.tif && baton render in.exr -e exposure:stops=7.3 -o "
        "out.exr");
    EXPECT_THAT(stored("out.tif"), is_near({0.5, 2, 1000, 1}, 0));
    EXPECT_NEAR(stored("out.exr")[2], 157586, 1);
    succeed("oiiotool in.exr -d half -o half.exr && baton render half.exr -e none -o out.exr");
    EXPECT_THAT(described("out.exr"), HasSubstr("half openexr"));
}

TEST_F(WholePictures, AWideGamutStaysInItsOwnSpace) {
    exr("1,-0.04,-0.015", "R,G,B", "-o red.exr");
    for (const std::string space : {"p3", "rec2020"}) {
        for (const std::string from : {"png", "jpg", "tif"}) {
            succeed(fmt::format("baton render red.exr -e none --out-space {} --bits 8 -o in.{}",
                                space, from));
            for (const std::string to : {"png", "jpg", "tif"}) {
                succeed(fmt::format("baton render in.{} -e exposure:stops=0 -o out.{}", from, to));
                EXPECT_THAT(stored("out." + to), is_near(stored("in." + from), to == "jpg" ? 2 : 0))
                    << from << to;
                EXPECT_THAT(at(read("out." + to), 4, 4), is_near({1, -0.04, -0.015, 1}, 0.02))
                    << from << to;
            }
        }
    }
    succeed(
        "baton render red.exr -e none --out-space acescg -o aces.exr && baton render aces.exr -e "
        "none -o out.exr && baton render red.exr -e exposure:stops=2 --out-space pq -o pq.png && "
        "baton render pq.png -o out.png && baton render red.exr -e none --out-space p3 -o p3.png "
        "&& baton render p3.png --frames 1 -o out.mp4");
    EXPECT_EQ(stored("out.exr"), stored("aces.exr"));
    EXPECT_THAT(at(read("out.png"), 4, 4), is_near({4, -0.16, -0.06, 1}, 0.01));
    EXPECT_EQ(probe("out.mp4", "stream=color_primaries"), "smpte432\n");
    EXPECT_THAT(messages("baton render pq.png -e none -o out.jpg"), HasSubstr("tone-mapped"));
}

TEST_F(WholePictures, HeifAndJpegXlOpenWithAlphaProfileAndHdr) {
    card("clear.png", 0.4);
    exr("1,-0.04,-0.015", "R,G,B", "-o red.exr");
    succeed(
        "baton render red.exr -e none --out-space p3 -o p3.png && baton render red.exr -e "
        "exposure:stops=2 --out-space pq -o pq.png");
    for (const std::string command :
         {"heif-enc -q 95 {} -o in.heic", "heif-enc -A -q 95 {} -o in.avif", "cjxl -d 0 {} in.jxl",
          "cjxl -d 0.3 {} in.jxl"}) {
        SCOPED_TRACE(command);
        const auto through = [&](const std::string& picture) {
            succeed(fmt::format(fmt::runtime(command), picture) +
                    fmt::format(" 2>&1 && baton render {} -o out.png", words(command).back()));
        };
        through("clear.png");
        EXPECT_THAT(stored("out.png", 4, 12), is_near({200, 40, 40, 255}, 5));
        EXPECT_THAT(stored("out.png", 24, 4), is_near({128, 128, 128, 102}, 5));
        through("p3.png");
        EXPECT_THAT(at(read("out.png"), 4, 4), is_near({1, -0.04, -0.015, 1}, 0.03));
        const std::string file(words(command).back());
        EXPECT_THAT(succeed("head -c -20 " + file + " >cut && ! baton render cut -o out.png 2>&1"),
                    HasSubstr("cut short"));
    }
    ffmpeg(
        "-i pq.png -vf "
        "format=rgb48be,zscale=pin=2020:tin=smpte2084:p=2020:t=smpte2084:m=2020_ncl,format="
        "yuv444p10le -crf 0 -color_primaries bt2020 -color_trc smpte2084 -colorspace bt2020nc "
        "pq.avif");
    succeed(
        "oiiotool pq.png --ch R,G,B -o pq.ppm && cjxl -d 0 -x color_space=RGB_D65_202_Rel_PeQ "
        "pq.ppm pq.jxl 2>&1");
    for (const std::string file : {"pq.avif", "pq.jxl"}) {
        succeed("baton render " + file + " -o out.exr");
        EXPECT_THAT(stored("out.exr"), is_near({4, -0.16, -0.06, 1}, 0.08)) << file;
    }
}

TEST_F(WholePictures, ATurnedFileIsUprightOnlyOnce) {
    card("card.png");
    succeed(
        "baton render card.png -o in.jpg && exiv2 -M'set Exif.Image.Orientation 6' in.jpg && cjxl "
        "in.jpg in.jxl 2>&1 && avifenc --irot 3 --min 0 --max 4 card.png in.avif");
    for (const std::string file : {"in.jxl", "in.avif"}) {
        succeed("baton render " + file + " -o out.jpg");
        ASSERT_EQ(read("out.jpg").size, (Size{16, 32})) << file;
        EXPECT_THAT(stored("out.jpg", 12, 28), is_near({200, 40, 40, 255}, 8)) << file;
    }
}

TEST_F(WholePictures, TilesAreJoined) {
    card("card.png");
    succeed(
        "baton render card.png -e resize:width=256:filter=nearest -o large.png && avifenc --grid "
        "2x2 --min 0 --max 4 large.png in.avif && "
        "baton render in.avif -o out.png");
    EXPECT_LT(difference("out.png", "large.png"), 1);
}

TEST_F(WholePictures, AGainMapIsAppliedWhereTheOutputHoldsHdrAndElseNamed) {
    const auto with_xmp = [](std::string jpeg, const std::string& properties) {
        std::string segment =
            "\xff\xe1..http://ns.adobe.com/xap/1.0/" + std::string(1, '\0') +
            R"(<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">)"
            R"(<rdf:Description xmlns:hdrgm="http://ns.adobe.com/hdr-gain-map/1.0/" hdrgm:Version="1.0" )" +
            properties + "/></rdf:RDF></x:xmpmeta>";
        segment[2] = static_cast<char>((segment.size() - 2) >> 8U);
        segment[3] = static_cast<char>(segment.size() - 2);
        return jpeg.insert(2, segment);
    };
    const auto grey = [](Size size, double left, double right) {
        return encoded(make_image(size, Format::rgba8,
                                  [&](int x, int) {
                                      const double v = 2 * x < size.width ? left : right;
                                      return Colour{v, v, v, 1};
                                  }),
                       "a.jpg");
    };
    folder.write("in.jpg",
                 with_xmp(grey({32, 16}, 230 / 255.0, 230 / 255.0), "") +
                     with_xmp(grey({16, 8}, 0, 1),
                              R"(hdrgm:GainMapMax="2" hdrgm:OffsetSDR="0" hdrgm:OffsetHDR="0")"));
    EXPECT_THAT(messages("baton render in.jpg -e none -o out.exr"), Not(HasSubstr("warning")));
    EXPECT_NEAR(stored("out.exr", 4)[0], 0.791, 0.01);
    EXPECT_NEAR(stored("out.exr", 28)[0], 3.165, 0.04);
    EXPECT_THAT(messages("baton render in.jpg -o out.jpg"), HasSubstr("gain map is left out"));
    EXPECT_THAT(folder.read("out.jpg"), Not(HasSubstr("hdrgm")));
}

TEST_F(WholePictures, ASequenceKeepsItsOverscanEvenIfThatChanges) {
    succeed(
        "for n in 1 2; do oiiotool --pattern constant:color=1,2,3 $((16 + 8 * n))x20-$((4 * n))-4 "
        "3 --fullsize 16x12+0+0 -o in.$n.exr; done && baton render in.%d.exr -e exposure:stops=1 "
        "-o out.%d.exr");
    EXPECT_THAT(described("out.1.exr"), testing::ContainsRegex("24 x +20.*x=-4, y=-4"));
    EXPECT_THAT(described("out.2.exr"), testing::ContainsRegex("32 x +20.*x=-8, y=-4"));
}

TEST_F(WholePictures, APickedLayerIsWrittenBackToItsPlace) {
    exr("4,2,1,0.25,0.5,1,7", "R,G,B,diffuse.R,diffuse.G,diffuse.B,Z", "-o in.exr");
    succeed(
        "oiiotool in.exr --ch R,G,B --attrib oiio:subimagename beauty in.exr --ch "
        "R=diffuse.R,G=diffuse.G,B=diffuse.B --attrib oiio:subimagename diffuse --siappend -o "
        "parts.exr");
    for (const std::string file : {"in.exr", "parts.exr"}) {
        succeed("baton render " + file + ":diffuse -e exposure:stops=1 -o out.exr");
        EXPECT_THAT(stored("out.exr"), is_near({4, 2, 1, 1}, 0)) << file;
        EXPECT_THAT(stored("out.exr:diffuse"), is_near({0.5, 1, 2, 1}, 0)) << file;
    }
    succeed("baton render in.exr:Z -e exposure:stops=1 -o out.exr");
    EXPECT_EQ(stored("out.exr:Z")[0], 14);
    EXPECT_EQ(stored("out.exr")[0], 4);
}

TEST_F(WholePictures, NormalsInWorldSpaceAreNeverUsedAsTheyAre) {
    exr("1,1,1,5,0,-1,0", "R,G,B,Z,N.X,N.Y,N.Z", "-o world.exr");
    exr("1,1,1,5,0,0,1", "R,G,B,Z,N.X,N.Y,N.Z", "-o view.exr");
    for (const std::string input : {"world.exr", "view.exr --layer normal=world.exr"}) {
        EXPECT_THAT(messages("baton render " + input + " -e ao -o out.exr"),
                    HasSubstr("not in view space"));
        EXPECT_NEAR(stored("out.exr", 8, 6)[0], 1, 0.01) << input;
    }
    EXPECT_THAT(messages("baton render view.exr -e ao -o out.exr"), Not(HasSubstr("view space")));

    // A floor, seen from 30 degrees above through a lens of 60 degrees. Its normals are bumpy.
    const Colour up{0, std::cos(M_PI / 6), std::sin(M_PI / 6), 1};
    const Image depth = make_image({64, 48}, Format::rgba32f, [&](int, int y) {
        return Colour{2 / std::max(up[2] - up[1] * (y - 23.5) / 24 * std::tan(M_PI / 6), 1e-12), 0,
                      0, 1};
    });
    const auto normals = [](Colour n) {
        return make_image({64, 48}, Format::rgba32f, [&](int x, int) {
            return Colour{n[0] + (x % 2 == 0 ? 0.3 : -0.3), n[1], n[2], 1};
        });
    };
    EXPECT_TRUE(media::are_in_view_space(normals(up), depth));
    EXPECT_FALSE(media::are_in_view_space(normals({0, 1, 0, 1}), depth));
    EXPECT_FALSE(media::are_in_view_space(normals({0, 0, 1, 1}), depth));
}

TEST_F(WholePictures, EveryFormatOfTableWorksAsACubeDoes) {
    card("card.png");
    std::string flame = "# From a grade\r\n";
    std::string spi = "SPILUT 1.0\n3 3\n3 3 3\n";
    std::string csp = "\ufeffCSPLUTV100\n3D\n2\n0 2\n0 1\n2\n0 2\n0 1\n2\n0 2\n0 1\n3 3 3\n";
    // Each swaps red and blue. The last takes values up to 2.
    for (int i = 0; i < 27; ++i) {
        flame +=
            fmt::format("{} {} {}\r\n", i % 3 * 4095 / 2, i / 3 % 3 * 4095 / 2, i / 9 * 4095 / 2);
        spi += fmt::format("{} {} {} {} {} {}\n", i / 9, i / 3 % 3, i % 3, i % 3 / 2.0,
                           (i / 3 % 3) * 0.5, (i - i % 9) / 18.0);
        csp += fmt::format("{} {} {}\n", i / 9, i / 3 % 3, i % 3);
    }
    folder.write("100%$HOME.3DL", flame);
    folder.write("swap.spi3d", spi);
    folder.write("swap.csp", csp);
    ffmpeg(
        "-f lavfi -i haldclutsrc=12 -vf colorchannelmixer=rr=0:rb=1:bb=0:br=1 -frames:v 1 "
        "hald.png");
    for (const std::string table : {"'100%$HOME.3DL'", "swap.spi3d", "swap.csp", "hald.png"}) {
        for (const std::string form : {"", "-e lut:file="}) {
            succeed(fmt::format("baton render card.png {}{} -o out.png", form, table));
            EXPECT_THAT(stored("out.png", 4, 12), is_near({40, 40, 200, 255}, 1)) << table;
        }
    }
    EXPECT_THAT(refusal("card.png -e lut:file=card.png -o out.png"),
                HasSubstr("a HaldCLUT is a square"));
    folder.write("cut.3dl", flame.substr(0, 150));
    EXPECT_THAT(refusal("card.png cut.3dl -o out.png"),
                HasSubstr("cut.3dl: this .3dl table is cut short"));
}

TEST_F(WholePictures, APipeReadsWhatItWrites) {
    card("card.png");
    for (const auto& [written, name] :
         {std::pair{"rgba8", "rgba"}, {"rgba16f", "rgbaf16le"}, {"rgba32f", "rgbaf32le"}}) {
        succeed(
            fmt::format("baton render card.png --out-format {} -o - | baton render - --size 32x16 "
                        "--pix-fmt {} -e none -o out.png",
                        written, name));
        EXPECT_EQ(read("out.png").pixels, read("card.png").pixels) << name;
    }
}

TEST_F(WholePictures, ANameThatExistsMeansItself) {
    card("card.png");
    folder.write("a:b:c=d.cube", "LUT_1D_SIZE 2\n1 1 1\n0 0 0\n");
    succeed(
        "mkdir 50%done 12:30 && cp card.png 12:30/s.1:a.png && cp card.png 50%done/100%d.png && "
        "baton render 50%done/100%d.png -e lut:file=a:b:c=d.cube:amount=1 -o 50%done/out.png && "
        "baton render 12:30/s.%d:a.png -o 50%done/f%d.png && baton render 12:30/s.1:a.png -e "
        "grayscale -o 50%done/100%d.png");
    EXPECT_EQ(succeed("ls 50%done | xargs"), "100%d.png f1.png out.png\n");
    EXPECT_THAT(stored("50%done/out.png", 4, 12), is_near({55, 215, 215, 255}, 0));
}

}  // namespace
}  // namespace baton::test
