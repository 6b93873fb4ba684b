// Movies and numbered pictures, with ffmpeg and ffprobe as the judges.
#include <netinet/in.h>
#include <unistd.h>

#include "baton/pictures.hpp"
#include "baton/preset.hpp"
#include "baton/video.hpp"
#include "core/text.hpp"
#include "media/ffmpeg/times.hpp"
#include "support/clips.hpp"

namespace baton::test {
namespace {

class Video : public WithClips {
protected:
    void grey(const std::string& name, double value) {
        folder.write(name,
                     encoded(make_image({8, 8}, Format::rgba8,
                                        [&](int, int) { return Colour{value, value, value, 1}; }),
                             name));
    }
    const std::string trail =
        folder.write("trail.cl",
                     "#bind layer src\n#bind layer !&dst\n#bind layer &trail state\n"
                     "@KERNEL { @trail.set(fmax(@trail * 0.5f, @src)); }\n@KERNEL { "
                     "@dst.set((float4)(@trail.xyz, 1.0f)); }\n");
};

TEST_F(Video, KeepsFramesTimesSoundAndAspectInEveryContainer) {
    make("-f lavfi -i sine=d=0.5 -vf 'setpts=N*N+N,setsar=4/3' -vsync passthrough in.mp4");
    const std::string times = probe("in.mp4", "frame=pts_time");
    for (const std::string out : {"out.mp4", "out.mov"}) {
        succeed("baton render in.mp4 -o " + out);
        EXPECT_EQ(probe(out, "frame=pts_time"), times) << out;
        EXPECT_EQ(probe(out, "stream=codec_name,sample_aspect_ratio,pix_fmt"),
                  "h264 4:3 yuv420p\n");
        EXPECT_EQ(succeed("ffmpeg -v error -i " + out + " -vn -f md5 -"),
                  succeed("ffmpeg -v error -i in.mp4 -vn -f md5 -"));
    }
    EXPECT_THAT(messages("baton render in.mp4 -o out.webm"), HasSubstr("becomes opus"));
    EXPECT_EQ(words(probe("out.webm", "frame=pts_time")).size(), words(times).size());
    EXPECT_NEAR(static_cast<double>(succeed("ffmpeg -v error -i out.webm -vn -f u8 -").size()),
                24000, 2400);
    succeed("baton render out.webm -o again.mkv");
    EXPECT_EQ(probe("again.mkv", "stream=codec_name", "a"), "opus\n");
    EXPECT_LT(difference("again.mkv", "in.mp4", "yuv420p"), 2);
}

TEST_F(Video, ColoursComeBackAsAPlayerShowedThem) {
    make("-colorspace bt709 -color_primaries bt709 -color_trc bt709 hd.mp4");
    succeed("baton render hd.mp4 -e none --quality 0 -o out.mp4");
    EXPECT_LT(difference("out.mp4", "hd.mp4"), 0.3);
    EXPECT_EQ(probe("out.mp4", "stream=color_range,color_space,color_transfer,color_primaries"),
              "tv bt709 bt709 bt709\n");
    for (const std::string tags :
         {"-colorspace bt709 -pix_fmt yuv444p", "-colorspace smpte170m -pix_fmt yuvj444p",
          "-pix_fmt yuv444p10le", "-c:v png"}) {
        make(tags + " -frames:v 1 in.mov", "gradients=s=96x64:c0=0xc04020:c1=0x30b070:seed=1");
        succeed(
            "baton render in.mov --codec ffv1 --bits 10 -o out.mkv && baton render in.mov --frames "
            "1 -o out.png");
        EXPECT_LT(difference("out.mkv", "in.mov"), 1) << tags;
        EXPECT_LT(difference("out.png", "in.mov"), 1) << tags;
    }
}

TEST_F(Video, TurnsMirrorsAndPadsAnOddSize) {
    make("-pix_fmt yuv444p flat.mp4", "testsrc=s=95x63:r=24:d=0.1");
    EXPECT_THAT(messages("baton render flat.mp4 -o even.mp4"), HasSubstr("96x64"));
    const std::string flat = read_file(folder.path / "flat.mp4", 1 << 20);
    for (const auto& [a, b, c, d] : std::vector<std::array<int, 4>>{
             {0, 1, -1, 0}, {0, -1, 1, 0}, {-1, 0, 0, 1}, {0, 1, 1, 0}, {-1, 0, 0, -1}}) {
        std::string turned = flat;
        for (const auto& [at, value] : {std::pair{0, a}, {1, b}, {3, c}, {4, d}})
            turned.replace(flat.rfind("tkhd") + 44 + 4 * at, 2,
                           {value < 0 ? '\xff' : '\0', static_cast<char>(value)});
        folder.write("turned.mp4", turned);
        succeed("baton render turned.mp4 --codec ffv1 -o out.mkv");
        EXPECT_LT(difference("out.mkv", "turned.mp4", "yuv444p"), 0.5) << a << b << c << d;
    }
}

TEST_F(Video, HdrIsLinearLightAndIsMappedForSdr) {
    // These codes are 203 nits.
    for (const auto& [curve, code] : {std::pair{"smpte2084", 573}, {"arib-std-b67", 721}}) {
        make(fmt::format("-frames:v 1 -c:v ffv1 -color_trc {} -color_primaries bt2020 -colorspace "
                         "bt2020nc hdr.mkv",
                         curve),
             fmt::format("nullsrc=s=64x64,format=yuv420p10le,geq={}:512:512,setparams=color_trc={}:"
                         "color_primaries=bt2020",
                         code, curve));
        succeed("baton render hdr.mkv --frames 1 -o light.exr");
        EXPECT_NEAR(stored("light.exr")[1], 1, 0.03) << curve;
        EXPECT_THAT(messages("baton render hdr.mkv -o sdr.mp4"), HasSubstr("tone-mapped"));
        EXPECT_NEAR(static_cast<unsigned char>(decoded("sdr.mp4", "rgb24")[1]), 229, 3) << curve;
        succeed("baton render hdr.mkv --out-space pq -o pq.mp4");
        const std::string words = decoded("pq.mp4", "yuv420p10le");
        EXPECT_NEAR(static_cast<unsigned char>(words[0]) + 256 * words[1], 573, 2) << curve;
    }
    EXPECT_EQ(probe("pq.mp4", "stream=codec_name,pix_fmt,color_transfer"),
              "hevc yuv420p10le smpte2084\n");
    EXPECT_THAT(succeed("ffprobe -v error -show_frames pq.mp4"),
                HasSubstr("max_luminance=10000000/10000"));
    succeed("baton render light.exr -e exposure:stops=10 -e tonemap:curve=clip:peak=4 -o peak.exr");
    EXPECT_NEAR(stored("peak.exr")[1], 4, 1e-3);
}

TEST_F(Video, NumberedPicturesAreOneClip) {
    for (const int number : {7, 8, 9, 12})
        grey(fmt::format("s.{:04}.png", number), number == 7 ? 1 : 0);
    EXPECT_THAT(messages("baton render s.####.png trail.cl -o o.####.png"),
                HasSubstr("missing frames: 10 to 11"));
    EXPECT_EQ(succeed("echo o.*"), "o.0007.png o.0008.png o.0009.png o.0012.png\n");
    EXPECT_EQ(stored("o.0008.png")[0], 188);
    EXPECT_EQ(stored("o.0009.png")[0], 137);
    succeed(
        "baton render s.%04d.png trail.cl --frames 9..9 -o whole.png && "
        "baton render s.%04d.png trail.cl --frames 9..9 --warm-up 1 -o short.png && "
        "baton render s.%04d.png --fps 10 -o s.mp4");
    EXPECT_EQ(stored("whole.png")[0], 137);
    EXPECT_EQ(stored("short.png")[0], 0);
    EXPECT_EQ(probe("s.mp4", "frame=pts_time"), "0.000000 0.100000 0.200000 0.500000\n");
    EXPECT_THAT(messages("baton render s.000[789].png -o stills/"), HasSubstr("give 's.%04d.png'"));
    EXPECT_THAT(refusal("s.%04d.png -o s.%04d.png"), HasSubstr("would be replaced"));

    folder.write("mask.cl", "#bind layer mask\n#bind layer !&dst\n@KERNEL { @dst.set(@mask); }");
    for (const std::string layer : {"s.%04d.png", "s.mp4"}) {
        succeed("baton render o.%04d.png mask.cl --fps 10 --layer mask=" + layer + " -o m.%d.png");
        EXPECT_GT(stored("m.7.png")[0], 252) << layer;
        EXPECT_LT(stored("m.8.png")[0], 3) << layer;
    }
}

TEST_F(Video, ALayerStaysInStepWithTheInput) {
    folder.write("mask.cl", "#bind layer mask\n#bind layer !&dst\n@KERNEL { @dst.set(@mask); }");
    make("-c:v png r.mov -c:v png r.mkv -start_number 11 a.%d.png -start_number 15 b.%d.png",
         "color=s=8x8:r=24:d=0.5,format=gbrp,geq=r=N*10:g=N*10:b=N*10");
    const auto shown = [&](const std::string& input, const std::string& layer, int first) {
        succeed(fmt::format("baton render {} mask.cl --layer mask={} -o o%d.png", input, layer));
        std::string frames;
        for (int i = 0; i < 12; ++i)
            frames += fmt::format("{} ", stored(fmt::format("o{}.png", first + i))[0] / 10);
        return frames;
    };
    EXPECT_EQ(shown("r.mov", "r.mkv", 0), "0 1 2 3 4 5 6 7 8 9 10 11 ");
    EXPECT_EQ(shown("r.mkv", "r.mov", 0), "0 1 2 3 4 5 6 7 8 9 10 11 ");
    EXPECT_EQ(shown("a.%d.png", "b.%d.png", 11), "0 0 0 0 0 1 2 3 4 5 6 7 ");
    EXPECT_EQ(shown("b.%d.png", "a.%d.png", 15), "4 5 6 7 8 9 10 11 11 11 11 11 ");
}

TEST_F(Video, ALaterPictureLosesNothingToTheFirst) {
    succeed(
        "for n in 0 1; do oiiotool --pattern constant:color=$((n * 100001)) 8x8 3 -d float "
        "--attrib:type=float PixelAspectRatio 2 -o f.$n.exr; done; cp f.0.exr f.-1.exr");
    EXPECT_THAT(messages("baton render f.%d.exr -e none -o o.%d.exr"), HasSubstr("frames below 0"));
    EXPECT_EQ(stored("o.1.exr")[0], 100001);
    succeed(
        "baton render f.%d.exr --fps 24000/1001 -o wide.mp4 && baton render wide.mp4 --frames 1 -o "
        "wide.exr");
    EXPECT_EQ(probe("wide.mp4", "stream=sample_aspect_ratio,r_frame_rate"), "2:1 24000/1001\n");
    EXPECT_THAT(succeed("oiiotool --info -v wide.exr"), HasSubstr("PixelAspectRatio: 2"));
    succeed("oiiotool f.0.exr -d half -o f.0.exr");
    EXPECT_THAT(refusal("f.%d.exr -o o.%d.exr"), HasSubstr("frame 1 has more bits"));
    succeed("oiiotool f.0.exr --resize 4x8 -o f.1.exr");
    EXPECT_THAT(refusal("f.%d.exr -o o.%d.exr"), HasSubstr("frame 1 is 4x8"));
    succeed("baton render f.%d.exr --size 8x8 -o o.%d.exr");
}

TEST_F(Video, TimesThatRepeatOrStartAgainLoseNoFrame) {
    make("-f lavfi -i sine=d=0.25 -c:v libx264 -c:a aac part.ts");
    EXPECT_THAT(
        messages("cat part.ts part.ts part.ts >joined.ts && baton render joined.ts -o joined.mp4"),
        HasSubstr("start again"));
    EXPECT_EQ(probe("joined.mp4", "stream=nb_frames"), "36\n");
    EXPECT_NEAR(std::stod(probe("joined.mp4", "stream=duration", "a")), 1.27, 0.05);
    make("-bf 2 bare.m2v");
    succeed("baton render bare.m2v --quality 0 -o bare.mp4");
    EXPECT_LT(difference("bare.mp4", "bare.m2v", "yuv420p"), 0.1);
    make("-vf 'setpts=floor(N/2)*2' -vsync passthrough -c:v ffv1 twice.mkv");
    succeed("baton render twice.mkv --quality 0 -o twice.mp4");
    EXPECT_LT(difference("twice.mp4", "twice.mkv", "yuv420p"), 0.1);
}

TEST_F(Video, SoundKeepsItsPlaceAfterAGapAndATrim) {
    make("-f lavfi -i sine=d=2 -af \"aselect='not(between(t,0.5,1.5))'\" -c:a flac gap.mkv");
    succeed("baton render gap.mkv -o gap.mp4");
    EXPECT_NEAR(static_cast<double>(succeed("ffmpeg -v error -i gap.mp4 -vn -f u8 -").size()),
                88200, 2400);
    make("-f lavfi -i sine=d=0.5 long.mp4");
    ffmpeg("-ss 0.3 -i long.mp4 -c copy trimmed.mp4");
    succeed("baton render trimmed.mp4 -o trimmed.mkv");
    EXPECT_LT(std::stod(probe("trimmed.mkv", "stream=start_time")), 0.06);
}

TEST_F(Video, FieldsKeepTheirOrderAndTheirColours) {
    make("-flags +ildct -crf 1 -timecode 01:00:00:00 in.mov",
         "color=s=64x32:d=0.1,format=yuv444p,geq=100:60+140*mod(Y\\,2):128,setfield=bff,scale="
         "interl=1,format=yuv420p");
    for (const std::string codec : {"h264", "prores"}) {
        succeed("baton render in.mov -o out.mov --codec " + codec +
                " && baton render out.mov --frames 1 --bits 8 -o out.png");
        EXPECT_EQ(probe("out.mov", "frame=interlaced_frame,top_field_first").substr(0, 4), "1 0 ")
            << codec;
        EXPECT_EQ(probe("out.mov", "stream_tags=timecode"), "01:00:00:00\n");
        EXPECT_GT(stored("out.png", 4, 4)[2] - stored("out.png", 4, 5)[2], 220) << codec;
    }
    EXPECT_THAT(messages("baton render in.mov -o out.webm"), HasSubstr("deinterlace it first"));
}

TEST_F(Video, OtherKindsOpenAndAMoviesNameIsNoPattern) {
    make("clear.webm", "color=0xc86432@0.5:s=16x16:d=0.1,format=yuva420p");
    succeed("baton render clear.webm --frames 1 -o clear.png");
    EXPECT_NEAR(stored("clear.png")[3], 128, 2);
    make("a.gif a.vob");
    succeed(
        "baton render a.gif -o 'take #2.mp4' && baton render a.vob --frames 2 --codec h265 -o "
        "'#%d.mp4'");
    EXPECT_EQ(probe("'take #2.mp4'", "stream=nb_frames"), "12\n");
    EXPECT_EQ(probe("'#%d.mp4'", "packet=dts_time"), "0.000000 0.041667\n");
}

TEST_F(Video, AFarmsPartsJoinIntoTheWholeClip) {
    make("-g 5 in.mp4");
    succeed(
        "baton render in.mp4 trail.cl --codec ffv1 -o whole.mkv && "
        "parallel --will-cite baton render in.mp4 trail.cl --frames {} --warm-up 6 --codec ffv1 -o "
        "part{#}.mkv ::: 0..7 8..99 && "
        "printf 'file %s\\n' part?.mkv >list");
    ffmpeg("-f concat -i list -c copy joined.mkv");
    EXPECT_LT(difference("joined.mkv", "whole.mkv"), 0.5);
    succeed("baton render in.mp4 --time 0.3 -o one.png && baton render in.mp4 -o all_%d.png");
    EXPECT_EQ(read("one.png").pixels, read("all_7.png").pixels);
    folder.write("saved.toml", "version = 1\nscene = 'in.mp4'\ntime = 0.3");
    succeed("baton render saved.toml -o saved.mp4");
    EXPECT_EQ(probe("saved.mp4", "stream=nb_frames"), "12\n");
    folder.write("shot.png",
                 media::encode_picture(read("one.png"), {.preset = folder.read("saved.toml")}));
    succeed(
        "baton render --preset shot.png -o shot.mp4 && baton render --preset shot.png -o "
        "again.png");
    EXPECT_EQ(probe("shot.mp4", "stream=nb_frames"), "12\n");
    EXPECT_EQ(read("again.png").pixels, read("one.png").pixels);
}

TEST_F(Video, TheSceneRendersToVideo) {
    const std::string scene =
        "baton render --scene grid --grid 4x4 -e tonemap --size 64x48 --frames 3 --fps 29.97 ";
    succeed(scene + "--codec prores -o scene.mov && " + scene + "-o f%d.png");
    EXPECT_EQ(probe("scene.mov", "stream=r_frame_rate,nb_frames"), "30000/1001 3\n");
    EXPECT_LT(difference("scene.mov", "f%d.png"), 2);
}

TEST_F(Video, BadFilesAreRefusedByNameAndNothingIsLost) {
    folder.write("kept.mp4", "earlier");
    make("-movflags faststart a.mp4 b.mp4 c.mkv");
    make("sound.m4a", "sine=d=0.1");
    for (const std::string file : {"a.mp4", "b.mp4", "c.mkv"}) {
        succeed(fmt::format("head -c -2000 {0} >cut_{0}", file));
        EXPECT_THAT(refusal("cut_" + file + " -o kept.mp4"),
                    testing::ContainsRegex("cut_" + file + ".*cut short"));
    }
    EXPECT_THAT(refusal("sound.m4a -o kept.mp4"), HasSubstr("sound.m4a: it has only sound"));
    EXPECT_THAT(refusal("a.mp4 --codec prores -o kept.mp4"), HasSubstr("cannot hold prores"));
    EXPECT_THAT(refusal("a.mp4 --frames 50..60 -o kept.mp4"), HasSubstr("it has 0 to 11"));

    grey("still.png", 0.5);
    EXPECT_EQ(succeed("baton render still.png --frames 100000000 -o kept.mp4 & "
                      "until ls .baton-* >/dev/null 2>&1 || ! kill -0 $!; do sleep 0.05; done; "
                      "kill $!; wait $!; echo $?; "
                      "cat kept.mp4; ls -A | grep part; true"),
              "130\nearlier");
}

TEST_F(Video, ATerminalShowsTheTimeLeft) {
    grey("still.png", 0.5);
    EXPECT_THAT(succeed("script -qfc 'echo $$ >pid; exec baton render still.png --frames 100000000 "
                        "-o long.mp4' log >/dev/null & "
                        "until grep -qs 's left' log || ! kill -0 $!; do sleep 0.1; done; kill "
                        "$(cat pid); wait; cat log"),
                testing::ContainsRegex("[0-9]+/100000000, [0-9.]+ a second, [0-9]+ s left"));
}

TEST_F(Video, APlaylistOpensOnlyLocalFiles) {
    const int server = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
    sockaddr_in address{
        .sin_family = AF_INET, .sin_port = 0, .sin_addr = {htonl(INADDR_LOOPBACK)}, .sin_zero = {}};
    socklen_t length = sizeof address;
    auto* any = reinterpret_cast<sockaddr*>(&address);
    ASSERT_EQ(bind(server, any, length) | listen(server, 4) | getsockname(server, any, &length), 0);
    const auto playlist = [&](const std::string& entry) {
        return folder.write("list.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n" + entry +
                                             "\n#EXT-X-ENDLIST\n");
    };
    make("part.ts");
    succeed("baton render " + playlist("part.ts") + " -o out.mp4");
    EXPECT_LT(difference("out.mp4", "part.ts", "yuv420p"), 2);
    EXPECT_THAT(
        refusal(playlist(fmt::format("http://127.0.0.1:{}/part.ts", ntohs(address.sin_port))) +
                " -o out.mp4"),
        HasSubstr("list.m3u8: "));
    EXPECT_EQ(accept(server, nullptr, nullptr), -1);
    close(server);
}

TEST_F(Video, ThePublicClipsKeepTheirFrames) {
    NEED_PUBLIC_DATA();
    for (const char* name : {"bt601", "sample_rotate_and_reflect", "sample_shorter_audio"}) {
        const std::string clip = (public_data() / "video" / name).string() + ".mp4";
        succeed("baton render " + clip + " -e none -o out.mp4");
        EXPECT_LT(difference("out.mp4", clip, "yuv420p"), 2) << name;
    }
}

TEST(Times, OnlyFramesWithNoneOfTheirOwnMove) {
    const std::vector<std::optional<std::int64_t>> stated{{}, 100, 100, 120, {},
                                                          {}, 420, 100, 130, {}};
    const video::RepairedTimes repaired = video::repair_times(stated, 10);
    EXPECT_THAT(repaired.ticks,
                testing::ElementsAre(90, 100, 110, 120, 220, 320, 420, 430, 460, 470, 480));
    EXPECT_THAT(repaired.joins, testing::ElementsAre(330));
}

class Keyframes : public WithFiles {};

TEST_F(Keyframes, FollowTheirEaseAndSurviveAPreset) {
    const Preset preset = parse_preset(
        "version = 2\n[camera]\nkeys.target = [{ time = 1, value = [1, 2, 3] }]\n[[effects]]\nname "
        "= 'exposure'\n"
        "keys.stops = [{ time = 4, value = 0, ease = 'hold' }, { time = 0, value = -4 }, { time = "
        "2, value = -2, ease = 'smooth' }, { time = 6, value = 1 }]",
        "keys.toml");
    EXPECT_EQ(parse_preset(spell_preset(preset, ""), "again.toml"), preset);
    EXPECT_THAT(spell_preset(load_preset("noir"), ""), testing::StartsWith("version = 1\n"));
    Pipeline pipeline({.effects = *preset.effects,
                       .format = Format::rgba32f,
                       .out_format = Format::rgba32f,
                       .use_gl = false});
    EXPECT_TRUE(pipeline.is_animated());
    for (const auto& [seconds, stops] :
         {std::pair{-1.0, -4.0}, {1, -3}, {2.5, -1.6875}, {5.9, 0}, {9, 1}}) {
        const std::array<float, 4> in{1, 1, 1, 1};
        std::array<float, 4> out{};
        pipeline.process(in.data(), out.data(), {1, 1}, FrameTime{seconds});
        EXPECT_NEAR(out[0], std::exp2(stops), 1e-4) << seconds;
    }
    for (const auto& [keys, cause] :
         {std::pair{"keys.fov = [{ time = 0, value = 200 }]", "a fov below 180"},
          {"keys.target = [{ time = 0, value = 1 }]", "has 3 numbers"},
          {"keys.yaw = [{ time = 0 }]", "a time and a value"}}) {
        const std::string text = std::string("version = 2\n[camera]\n") + keys;
        EXPECT_THAT(error_of([&] { parse_preset(text, "bad.toml"); }), HasSubstr(cause));
    }
}

TEST_F(Keyframes, MoveTheCamera) {
    const std::string head =
        "version = 2\nscene = 'grid'\ngrid = [4, 4]\nsize = [32, 24]\neffects = []\n[camera]\n";
    folder.write("keyed.toml",
                 head + "keys.pitch = [{ time = 0, value = 10 }, { time = 2, value = 70 }]");
    folder.write("fixed.toml", head + "pitch = 40");
    succeed("for p in keyed fixed; do baton render $p.toml --time 1 -o $p.png; done");
    EXPECT_EQ(read("keyed.png").pixels, read("fixed.png").pixels);
}

}  // namespace
}  // namespace baton::test
