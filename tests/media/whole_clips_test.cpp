// A clip keeps all that its output can hold, and one warning names the rest.
#include "core/text.hpp"
#include "support/clips.hpp"

namespace baton::test {
namespace {

using testing::Not;

class WholeClips : public WithClips {
protected:
    static std::string tagged(std::string_view primaries, std::string_view transfer,
                              std::string_view matrix) {
        return fmt::format("setparams=color_primaries={}:color_trc={}:colorspace={}:range=tv",
                           primaries, transfer, matrix);
    }
    std::string described(const std::string& file) {
        return succeed(
            "ffprobe -v error -show_format -show_streams -show_chapters -show_frames "
            "-read_intervals %+0.1 " +
            file);
    }
    /// The first frame's luma at a pixel, counted from the top.
    int luma(const std::string& file, int width, int x, int y) {
        return static_cast<unsigned char>(decoded(file).at(y * width + x));
    }
    /// Where a red spot on grey has its centre, as a player that follows the chroma's tag shows it.
    double centre(const std::string& file, int width) {
        const std::string planes = succeed("ffmpeg -v error -i " + file +
                                           " -frames:v 1 -vf zscale,format=gbrp -f rawvideo -");
        const std::size_t area = planes.size() / 3;
        double sum = 0;
        double weight = 0;
        for (std::size_t i = 0; i < area; ++i) {
            const int red = static_cast<unsigned char>(planes[2 * area + i]) -
                            static_cast<unsigned char>(planes[i]);
            sum += red > 8 ? 1.0 * red * static_cast<int>(i % width) : 0;
            weight += red > 8 ? red : 0;
        }
        return sum / weight;
    }
};

/// One kind of thing that a clip has, and where it must survive.
struct Property {
    const char* name;
    std::string source;        ///< ffmpeg's further inputs, options and output.
    std::string shown;         ///< What ffprobe shows of it, as a regular expression.
    std::string_view kept_in;  ///< Outputs, each with any codec after a colon.
    std::string_view lost_in{};
    std::string warning{};
};

TEST_F(WholeClips, EachPropertyGoesThroughEachFormatThatCanHoldIt) {
    folder.write("words.srt", "1\n00:00:00,100 --> 00:00:00,400\nHello\n");
    folder.write("marks.txt",
                 ";FFMETADATA1\n[CHAPTER]\nTIMEBASE=1/10\nSTART=0\nEND=2\n[CHAPTER]\nTIMEBASE=1/"
                 "10\nSTART=2\nEND=5\ntitle=Two\n");
    folder.write("font.ttf", "glyphs");
    make("-frames:v 1 cover.jpg");
    const std::string pq = "-vf " + tagged("bt2020", "smpte2084", "bt2020nc") +
                           " -pix_fmt yuv420p10le -c:v libx265 -x265-params "
                           "'log-level=none:max-cll=640,120:master-display=G(8500,39850)B(6550,"
                           "2300)R(35400,14600)WP(15635,16450)L(40000000,50)' in.mp4";
    const std::string all = "mp4 mov mkv webm";
    const std::vector<Property> properties{
        {"ten bits", "-pix_fmt yuv422p10le -c:v ffv1 in.mkv", "pix_fmt=yuv422p10le",
         "mp4:h265 mp4:av1 webm mov:prores mkv:ffv1", "mp4", "dithered to 8"},
        {"twelve bits", "-pix_fmt yuv420p12le -c:v ffv1 in.mkv", "pix_fmt=yuv420p12le",
         "mkv:h265 webm mkv:ffv1", "mov:prores", "12 bits become 10"},
        {"full range", "-pix_fmt yuvj420p in.mp4", "color_range=pc", "mp4 webm mov:h265 mkv:ffv1"},
        {"alpha", "-vf format=yuva420p,lutyuv=a=128 -c:v ffv1 in.mkv",
         "pix_fmt=yuva|ALPHA_MODE=1|alpha_mode=1", "mov mkv webm mkv:vp9 mkv:prores", "mp4",
         "alpha is left out"},
        {"P3", "-vf " + tagged("smpte432", "iec61966-2-1", "bt709") + " in.mp4",
         "color_primaries=smpte432", "mp4 mov:prores mkv:ffv1 webm"},
        {"HDR10's display", pq, "red_x=(35400/50000|177/250|11878269/16777216)",
         "mp4:h265 mkv:av1 webm mkv:ffv1"},
        {"HDR10's levels", pq, "max_content=640.max_average=120", "mov:h265 mkv:prores webm"},
        {"chapters", "-i marks.txt -map_chapters 1 in.mp4", "start_time=0.200000.*TAG:title=Two",
         all},
        {"a title", "-metadata title=Garden in.mkv", "TAG:title=Garden", all},
        {"a date", "-metadata creation_time=2021-05-04T10:11:12Z in.mp4",
         "creation_time=2021-05-04T10:11:12", all},
        {"a phone's tag",
         "-metadata com.apple.quicktime.make=Acme -movflags use_metadata_tags in.mov",
         "(make|MAKE)=Acme", all},
        {"subtitles", "-i words.srt -metadata:s:s language=fin in.mkv",
         "codec_type=subtitle.*language=fin", all},
        {"subtitles of MP4", "-i words.srt -c:s mov_text in.mp4", "codec_type=subtitle", all},
        {"a font", "-attach font.ttf -metadata:s:t mimetype=font/ttf in.mkv", "filename=font.ttf",
         "mkv", "mp4", "font.ttf is left out"},
        {"a cover", "-i cover.jpg -map 0 -map 1 -c:v:1 copy -disposition:v:1 attached_pic in.mp4",
         "attached_pic=1", "mp4 mkv", "mov webm", "cover art is left out"},
        // FFmpeg 7.1 writes two boxes for it into an MP4, and forgets the first as it reads the
        // second.
        {"3D", "-metadata:s:v stereo_mode=left_right in.mkv", "type=(side by side|unspecified)",
         "mp4 mkv webm", "mov", "3D mark"},
        {"four speakers", "-f lavfi -i sine=d=0.5,aformat=channel_layouts=quad -c:a flac in.mkv",
         "channel_layout=quad", "mkv webm"},
        {"5.1", "-f lavfi -i 'sine=d=0.5,aformat=channel_layouts=5.1(side)' -c:a flac in.mkv",
         "channel_layout=5.1", all},
        {"the sample rate", "-f lavfi -i sine=d=0.5:r=44100 -c:a flac in.mkv", "sample_rate=44100",
         "mp4 mov mkv"},
    };
    for (const Property& each : properties) {
        SCOPED_TRACE(each.name);
        make(each.source, "testsrc2=s=64x64:r=6:d=0.5");
        const auto render = [&](std::string_view output) {
            const std::vector<std::string_view> parts = split(output, ':');
            const std::string said = messages(fmt::format(
                "baton render {} {} {} -o out.{}", words(each.source).back(),
                parts.size() > 1 ? "--codec" : "", parts.size() > 1 ? parts[1] : "", parts[0]));
            EXPECT_EQ(said.find("warning"), said.rfind("warning")) << said;
            return std::pair{said, described(fmt::format("out.{}", parts[0]))};
        };
        for (const std::string_view output : words(each.kept_in))
            EXPECT_TRUE(testing::Value(render(output).second, testing::ContainsRegex(each.shown)))
                << output;
        for (const std::string_view output : words(each.lost_in))
            EXPECT_THAT(render(output).first, HasSubstr(each.warning)) << output;
    }
}

TEST_F(WholeClips, LosslessIsExactInEveryLayout) {
    for (const std::string layout :
         {"bgr0", "bgra", "gbrp10le", "gbrap12le", "gbrp16le", "gray", "yuv420p", "yuva420p",
          "yuv411p", "yuv422p10le", "yuv444p16le"}) {
        make("-c:v ffv1 -vf format=" + layout + " in.mkv",
             "testsrc2=s=64x32:r=10:d=0.2,format=rgba64,geq=r=random(1)*65535:g=X*Y*30:b=X*999:a=Y*"
             "2000");
        EXPECT_THAT(messages("baton render in.mkv -e none --codec ffv1 -o out.mkv"),
                    Not(HasSubstr("warning")))
            << layout;
        EXPECT_TRUE(decoded("out.mkv", layout) == decoded("in.mkv", layout)) << layout;
    }
    make("-c:v rawvideo -pix_fmt uyvy422 packed.mov");
    succeed("baton render packed.mov --codec ffv1 -o out.mkv");
    EXPECT_TRUE(decoded("out.mkv", "yuv422p") == decoded("packed.mov", "yuv422p"));
}

TEST_F(WholeClips, TenBitsAreDitheredIntoEight) {
    make("-c:v ffv1 in.mkv", "nullsrc=s=64x64:d=0.04,format=yuv420p10le,geq=401:512:512");
    succeed("baton render in.mkv --quality 0 -o out.mp4");
    double sum = 0;
    for (const char value : decoded("out.mp4").substr(0, 4096)) sum += value;
    EXPECT_NEAR(sum / 4096, 100.25, 0.02);
}

TEST_F(WholeClips, ChromaStaysInItsPlaceAndIsNotSoftened) {
    make("-frames:v 1 blob.png",
         "nullsrc=s=96x64,format=gbrp,geq=r=100+120*exp(-((X-47.5)^2+(Y-31.5)^2)/40):g=100:b=100");
    ffmpeg("-i blob.png -vf zscale=m=709:r=tv:c=left,format=yuv420p," +
           tagged("bt709", "bt709", "bt709") + " -crf 0 -chroma_sample_location left blob.mp4");
    succeed(
        "baton render blob.mp4 --frames 1 -o a.png && baton render blob.png --frames 1 --quality 0 "
        "-o b.mp4 && baton render blob.mp4 -e upscale:scale=4 --quality 0 -o c.mp4");
    EXPECT_NEAR(centre("a.png", 96), 47.5, 0.1);
    EXPECT_NEAR(centre("b.mp4", 96), 47.5, 0.1);
    EXPECT_NEAR(centre("c.mp4", 384), 191.5, 0.4);

    make("-crf 0 noisy.mp4",
         "nullsrc=s=64x64:d=0.04,format=yuv420p,geq=128:108+40*random(1):108+40*random(2)");
    succeed("baton render noisy.mp4 -e exposure:stops=0 --quality 0 -o same.mp4");
    EXPECT_LT(difference("same.mp4", "noisy.mp4", "yuv420p"), 0.02);

    succeed(
        "baton render noisy.mp4 -e vignette --codec ffv1 -o whole.mkv && baton render noisy.mp4 -e "
        "vignette --frames 1 -o whole.png");
    EXPECT_LT(difference("whole.mkv", "whole.png"), 0.7);
}

TEST_F(WholeClips, AContainersColourTagsCount) {
    make("-frames:v 1 -c:v prores_ks bare.mov",
         "nullsrc=s=64x32,format=yuv422p10le,geq=721:512:512");
    ffmpeg(
        "-i bare.mov -c copy -color_primaries bt2020 -color_trc arib-std-b67 -colorspace bt2020nc "
        "-movflags write_colr hlg.mov");
    succeed("baton render hlg.mov --frames 1 --bits 8 -o white.png");
    EXPECT_NEAR(stored("white.png")[1], 229, 2);
    make(
        "-frames:v 1 -vf scale=out_color_matrix=bt709,setparams=colorspace=unknown -c:v prores_ks "
        "bare.mov",
        "color=0xdc2828:s=64x32,format=rgb24");
    ffmpeg(
        "-i bare.mov -c copy -color_primaries bt709 -color_trc bt709 -colorspace bt709 -movflags "
        "write_colr red.mov");
    succeed("baton render red.mov --frames 1 --bits 8 -o red.png");
    EXPECT_THAT(stored("red.png"), is_near({220, 40, 40, 255}, 2));
}

TEST_F(WholeClips, AContainersCropCounts) {
    if (std::stoi(succeed("pkg-config --modversion libavformat")) < 61)
        GTEST_SKIP() << "FFmpeg reports a container's crop from 7.1 on";
    make("-c:v png -aspect 3:2 in.mov");
    // A clean aperture of 80 by 40 in the middle takes the place of the 16 bytes of the pixel
    // aspect.
    std::string file = folder.read("in.mov");
    const auto number = [](std::uint32_t value) {
        return std::string{static_cast<char>(value >> 24U), static_cast<char>(value >> 16U),
                           static_cast<char>(value >> 8U), static_cast<char>(value)};
    };
    std::string box = number(40) + "clap";
    for (const std::uint32_t value : {80, 1, 40, 1, 0, 1, 0, 1}) box += number(value);
    const std::size_t moov = file.rfind("moov");
    file.replace(file.find("pasp", moov) - 4, 16, box);
    for (const char* parent : {"moov", "trak", "mdia", "minf", "stbl", "stsd", "png "}) {
        const std::size_t at = file.find(parent, moov) - 4;
        file.replace(at, 4,
                     number(256 * static_cast<unsigned char>(file[at + 2]) +
                            static_cast<unsigned char>(file[at + 3]) + 24));
    }
    folder.write("cropped.mov", file);
    succeed("baton render cropped.mov -o out.mp4");
    EXPECT_EQ(probe("out.mp4", "stream=width,height"), "80 40\n");
}

TEST_F(WholeClips, HdrFollowsItsOwnPeakAndLooksAsInMpv) {
    make("-vf " + tagged("bt2020", "smpte2084", "bt2020nc") +
             " -c:v libx265 -x265-params log-level=none:lossless=1:max-cll=203,100 pq.mp4",
         "nullsrc=s=64x64:d=0.04,format=yuv420p10le,geq=573:512:512");
    succeed("baton render pq.mp4 -e none -o out.mp4");
    EXPECT_NEAR(luma("out.mp4", 64, 4, 4), 235, 1);
    // What mpv 0.35 shows of these colours in HLG.
    for (const auto& [light, shown] : std::vector<std::pair<std::string, Colour>>{
             {"1,1,1", {229, 229, 229, 255}}, {"0.535,0.304,0.223", {192, 149, 129, 255}}}) {
        succeed(
            "oiiotool --pattern constant:color=" + light +
            " 16x16 3 -d float -o in.exr && baton render in.exr -e none --frames 1 --out-space hlg "
            "--codec ffv1 -o hlg.mkv && baton render hlg.mkv --frames 1 --bits 8 -o out.png");
        EXPECT_THAT(stored("out.png"), is_near(shown, 3)) << light;
    }
    succeed("baton render pq.mp4 -e tonemap --codec h265 -o mapped.mp4");
    EXPECT_EQ(probe("mapped.mp4", "stream=color_transfer"), "bt709\n");
}

TEST_F(WholeClips, EffectsSeeTheFieldsApartAtTheirOwnTimes) {
    make("-vf setfield=tff -flags +ildct -crf 1 in.mp4",
         "nullsrc=s=64x32:r=25:d=0.08,format=yuv420p,geq=82-40*mod(Y\\,2):128:128");
    folder.write("clock.cl",
                 "#bind layer !&dst\n#space display\n@KERNEL { @dst.set((float4)((float3)(10.0f * "
                 "@Time), 1.0f)); }");
    for (const std::string route : {"", "--route copy"}) {
        succeed("baton render in.mp4 -e blur:radius=2 --quality 1 -o out.mp4 " + route);
        EXPECT_NEAR(luma("out.mp4", 64, 12, 20), 82, 1) << route;
        EXPECT_NEAR(luma("out.mp4", 64, 12, 21), 42, 1) << route;
        EXPECT_EQ(probe("out.mp4", "stream=nb_frames"), "2\n");
        succeed("baton render in.mp4 clock.cl --frames 1..1 -o out.png " + route);
        EXPECT_NEAR(stored("out.png", 4, 31)[0], 102, 1) << route;
        EXPECT_NEAR(stored("out.png", 4, 30)[0], 153, 1) << route;
    }
    succeed(
        "baton render in.mp4 -e resize:height=64 --quality 1 -o tall.mp4 && baton render in.mp4 "
        "--codec ffv1 -o same.mkv");
    EXPECT_NEAR(luma("tall.mp4", 128, 12, 21), 42, 1);
    EXPECT_EQ(probe("tall.mp4", "frame=interlaced_frame"), "1 1\n");
    EXPECT_TRUE(decoded("same.mkv") == decoded("in.mp4"));
}

TEST_F(WholeClips, AChangeOfSizeKeepsTheShape) {
    make("-q:v 1 wide.ts", "color=white:s=160x90:r=10:d=0.3");
    make("-q:v 1 -output_ts_offset 0.3 tall.ts", "color=white:s=90x160:r=10:d=0.3");
    succeed("cat wide.ts tall.ts >turns.ts && baton render turns.ts --frames 4..4 -o out.png");
    int lit = 0;
    for (int x = 0; x < 160; ++x) lit += stored("out.png", x, 45)[1] > 128 ? 1 : 0;
    EXPECT_NEAR(lit, 51, 1);
    EXPECT_THAT(stored("out.png", 4, 45), is_near({0, 0, 0, 255}, 1));
}

TEST_F(WholeClips, TheLastFrameKeepsItsLength) {
    make("-final_delay 300 held.gif", "testsrc2=s=64x64:r=10:d=1.2");
    std::string last = "held.gif";
    for (const std::string next : {"a.mp4", "b.mkv", "c.mov", "d.webm", "e.mp4"}) {
        EXPECT_THAT(messages(fmt::format("baton render {} -o {}", std::exchange(last, next), next)),
                    Not(HasSubstr("warning")));
        EXPECT_NEAR(std::stod(probe(next, "format=duration")), 4.1, 0.02) << next;
    }
}

TEST_F(WholeClips, APartHasItsOwnChaptersAndSubtitles) {
    folder.write(
        "words.srt",
        "1\n00:00:00,500 --> 00:00:01,500\nFirst\n\n2\n00:00:02,500 --> 00:00:02,900\nLate\n");
    folder.write("marks.txt",
                 ";FFMETADATA1\n[CHAPTER]\nTIMEBASE=1/10\nSTART=0\nEND=8\n[CHAPTER]\nTIMEBASE=1/"
                 "10\nSTART=8\nEND=15\n[CHAPTER]\nTIMEBASE=1/10\nSTART=15\nEND=30\n");
    make("-i words.srt -i marks.txt -map_chapters 2 -metadata location=+10+020/ in.mkv",
         "testsrc2=s=32x32:r=10:d=3");
    succeed("baton render in.mkv --frames 10..19 --no-metadata -o part.mkv");
    EXPECT_EQ(succeed("ffmpeg -v error -i part.mkv -f srt - | xargs"),
              "1 00:00:00,000 --> 00:00:00,500 First\n");
    EXPECT_EQ(probe("part.mkv", "chapter=start_time,end_time"),
              "0.000000 0.500000 0.500000 1.000000\n");
    EXPECT_THAT(described("part.mkv"), Not(HasSubstr("+10+020")));
}

TEST_F(WholeClips, TheMarkOf360DegreesStays) {
    make("flat.mp4");
    // Google's first form of it is a box of XML at the end of the track.
    std::string file = folder.read("flat.mp4");
    std::string box =
        "....uuid\xff\xcc\x82\x63\xf8\x55\x4a\x93\x88\x14\x58\x7a\x02\x52\x1f\xdd<GSpherical:"
        "Spherical>true<GSpherical:Stitched>true<GSpherical:StitchingSoftware>a<GSpherical:"
        "ProjectionType>equirectangular";
    const auto length_at = [&](std::size_t at) {
        return std::size_t{256} * static_cast<unsigned char>(file[at + 2]) +
               static_cast<unsigned char>(file[at + 3]);
    };
    const auto as_bytes = [](std::size_t n) {
        return std::string{0, 0, static_cast<char>(n >> 8U), static_cast<char>(n)};
    };
    box.replace(0, 4, as_bytes(box.size()));
    const std::size_t track = file.rfind("trak") - 4;
    file.insert(track + length_at(track), box);
    for (const std::size_t at : {file.rfind("moov") - 4, track})
        file.replace(at, 4, as_bytes(length_at(at) + box.size()));
    folder.write("sphere.mp4", file);
    for (const std::string out : {"out.mp4", "out.mkv", "out.webm"}) {
        succeed("baton render sphere.mp4 -o " + out);
        EXPECT_THAT(described(out), HasSubstr("projection=equirectangular")) << out;
    }
}

TEST_F(WholeClips, ATrackWithNoDecoderIsLeftOutAndACutStreamIsNamed) {
    make("-f lavfi -i sine=d=0.5 -map 0 -map 1 -map 1 -c:a:1 pcm_s16le two.mov");
    std::string file = folder.read("two.mov");
    folder.write("phone.mov", file.replace(file.rfind("sowt"), 4, "apac"));
    EXPECT_THAT(messages("baton render phone.mov -e vignette -o out.mp4"),
                HasSubstr("sound track 2 (apac) is left out"));
    EXPECT_EQ(probe("out.mp4", "stream=nb_frames"), "12\n");
    EXPECT_EQ(probe("out.mp4", "stream=codec_name", "a"), "aac\n");

    for (const std::string codec : {"libx264 -bf 0 -crf 1", "mpeg2video -q:v 1"}) {
        make("-c:v " + codec + " whole.ts", "testsrc2=s=320x180:r=10:d=0.5");
        EXPECT_THAT(messages("baton render whole.ts -o out.mp4"), Not(HasSubstr("cut short")))
            << codec;
        for (const int bytes : {100, 188 * 4}) {
            EXPECT_THAT(
                messages(fmt::format(
                    "head -c -{} whole.ts >cut.ts && baton render cut.ts -o out.mp4", bytes)),
                HasSubstr("the stream is cut short"))
                << codec << bytes;
        }
    }
}

TEST_F(WholeClips, AnEmptyPacketHoldsTheFrameBeforeIt) {
    // Theora writes one for each frame that repeats.
    make("-c:v libtheora still.ogv", "color=gray:s=32x32:r=10:d=1");
    succeed("baton render still.ogv -o out.mp4");
    EXPECT_NEAR(luma("out.mp4", 32, 4, 4), 126, 2);
    make("-vf 'select=not(between(n\\,3\\,6))' -vsync passthrough -c:v mpeg4 gaps.avi");
    succeed("baton render gaps.avi -o out.mp4");
    EXPECT_EQ(probe("out.mp4", "stream=duration,nb_frames"), "0.500000 8\n");
}

}  // namespace
}  // namespace baton::test
