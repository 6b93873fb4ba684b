// A render's EXR: its passes, parts, windows and attributes.
#include <algorithm>

#include "support/support.hpp"

namespace baton::test {
namespace {

class Exr : public WithFiles {
protected:
    void SetUp() override { NEED_PROGRAM("oiiotool"); }

    /// The arguments that make oiiotool hold these channels.
    static std::string channels(const std::string& names, const std::string& values,
                                const char* size = "8x8") {
        return fmt::format(" --pattern constant:color={} {} {} -d float --chnames {} ", values,
                           size, std::ranges::count(names, ',') + 1, names);
    }
};

TEST_F(Exr, TheCombinedPassIsTakenAndAnyOtherCanBeNamed) {
    for (const std::string name : {"View.Combined", "view.COMBINED", "beauty"}) {
        succeed("oiiotool" +
                channels(fmt::format("AO.R,AO.G,AO.B,{0}.r,{0}.g,{0}.b,Mist.Z", name),
                         "0.75,0.75,0.75,0.5,0.25,0.125,7") +
                "-o in.exr");
        EXPECT_THAT(messages("baton render in.exr -e none -o o.exr"),
                    HasSubstr("took the layer '" + name));
        EXPECT_EQ(stored("o.exr"), (Colour{0.5, 0.25, 0.125, 1}));
    }
    succeed("baton render in.exr:ao -e none -o o.exr");
    EXPECT_EQ(stored("o.exr:ao"), (Colour{0.75, 0.75, 0.75, 1}));
    EXPECT_EQ(stored("in.exr:beauty.g"), (Colour{0.25, 0.25, 0.25, 1}));
    EXPECT_EQ(stored("in.exr:mist")[0], 7);
    EXPECT_THAT(folder.shell("baton render in.exr:beuty -o o.exr").error,
                HasSubstr("did you mean 'beauty'"));
}

TEST_F(Exr, ItsOwnPassesFeedEffectsAndAreKept) {
    folder.write(
        "passes.cl",
        "#bind layer depth float\n#bind layer normal\n#bind layer motion\n#bind layer !&dst\n"
        "@KERNEL { @dst.set((float4)(@depth, @normal.z, @motion.x, 1.0f)); }");
    const std::string colour = channels("R,G,B", "0.5,0.25,0.125");
    succeed(
        "oiiotool" +
        channels("R,G,B,Z,N.X,N.Y,N.Z,Vector.X,Vector.Y,id", "0.5,0.25,0.125,9,0,0,0.75,3,4,77") +
        "-o flat.exr");
    succeed("oiiotool" + channels("Z", "9") + "--attrib oiio:subimagename depth" + colour +
            "--attrib oiio:subimagename rgba" + channels("X,Y,Z", "0,0,0.75") +
            "--attrib oiio:subimagename normal" + channels("X,Y", "3,4") +
            "--attrib oiio:subimagename motion" + channels("id", "77") +
            "--attrib oiio:subimagename id --siappendall -o parts.exr");
    for (const std::string name : {"flat.exr", "parts.exr"}) {
        succeed("baton render " + name + " -e passes.cl -o o.exr");
        EXPECT_EQ(stored("o.exr"), (Colour{9, 0.75, 3, 1})) << name;
        EXPECT_EQ(stored("o.exr:id")[0], 77) << name;
        EXPECT_EQ(stored("o.exr:depth")[0], 9) << name;
        succeed(
            fmt::format("baton render {0} -e fog -o own.exr && baton render {0} -e fog --layer "
                        "depth={0} -o given.exr",
                        name));
        EXPECT_EQ(stored("own.exr"), stored("given.exr")) << name;
    }
    EXPECT_THAT(messages("baton render flat.exr --size 4x4 -e none -o o.exr"),
                HasSubstr("other channels of flat.exr are left out"));
}

TEST_F(Exr, OverscanAndAttributesAreKept) {
    succeed("oiiotool" + channels("R,G,B", "1,1,1", "16x16-4-4") +
            "--fullsize 8x8+0+0 --attrib PixelAspectRatio 2.0 --attrib:type=timecode "
            "smpte:TimeCode 01:00:00:05 "
            "--attrib shot sh010 -o in.exr");
    succeed(
        "baton render in.exr -e vignette -o o.exr && baton render in.exr -e vignette --bits 32 -o "
        "o.tif");
    const std::string header = succeed("oiiotool --info -v o.exr");
    for (const char* kept : {"16 x   16", "x=-4, y=-4", "full/display size: 8 x 8",
                             "PixelAspectRatio: 2", "01:00:00:05", "sh010"})
        EXPECT_THAT(header, HasSubstr(kept));
    // Effects measure the picture by what is shown of it.
    EXPECT_LT(difference(convert(read("o.exr"), Format::rgba32f),
                         convert(read("o.tif"), Format::rgba32f)),
              1e-3);
    const std::string said = messages("baton render in.exr -o o.exr");
    EXPECT_THAT(said, HasSubstr("the default chain tone-maps"));
    EXPECT_THAT(messages("baton render in.exr -o o.png"), testing::Not(HasSubstr("default chain")));
}

}  // namespace
}  // namespace baton::test
