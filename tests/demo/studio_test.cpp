// What the window does with files and edits, without a window.
#include "demo/ui/studio.hpp"

#include <thread>

#include "baton/pictures.hpp"
#include "device/gl/objects.hpp"
#include "support/support.hpp"

namespace baton::test {
namespace {

class Studio : public testing::Test {
protected:
    /// The red byte of the picture, once all that is building has been built.
    int shown() {
        do {
            std::this_thread::sleep_for(std::chrono::milliseconds(250));
            studio.edits.settle(studio.loaded.preset);
            studio.live.apply();
            studio.live.poll();
            for (int i = 0; i < 2; ++i) studio.frames.render({4, 4});
            studio.live.poll();
        } while (studio.live.status.building);
        const Result result = studio.frames.result();
        return std::to_integer<int>(
            gl::read_image(result.texture, result.format, result.size).pixels[0]);
    }

    /// The first pixel of one more frame.
    Colour next() {
        studio.frames.ask_for_frame();
        studio.frames.render({4, 4});
        const Result result = studio.frames.result();
        return at(gl::read_image(result.texture, result.format, result.size), 0, 0);
    }

    std::string grey(const std::string& name, double value) {
        const Image image = make_image({4, 4}, Format::rgba8,
                                       [&](int, int) { return Colour{value, value, value, 1}; });
        return folder.write(name, encoded(image, name));
    }

    std::string effect(const std::string& colour) {
        return folder.write("own.cl", "#bind layer !&dst\n@KERNEL { @dst.set(" + colour + "); }");
    }

    Folder folder;
    Pipeline& context = pipeline_with({});
    ui::Studio studio{
        {.preset = {.scene = grey("first.png", 0.2)}, .log = [](std::string_view) {}}};
};

TEST_F(Studio, ADroppedFileIsShownAndABadOneLeavesTheLast) {
    EXPECT_EQ(shown(), 51);
    open_file(studio, grey("second.png", 0.4));
    EXPECT_EQ(shown(), 102);
    const std::string whole = folder.read("first.png");
    for (const std::string& file :
         {folder.write("cut.png", whole.substr(0, whole.size() - 20)), folder.write("empty", ""),
          folder.write("later.toml", "version = 99"), folder.write("bad.cl", "#bind layr x")}) {
        studio.messages.error.clear();
        open_file(studio, file);
        EXPECT_EQ(shown(), 102);
        EXPECT_THAT(studio.messages.error, HasSubstr(file));
    }
}

TEST_F(Studio, AnEffectThatArrivedBrokenRunsOnceFixedAndCanBeUndone) {
    open_file(studio, effect("undeclared"));
    EXPECT_EQ(shown(), 51);
    EXPECT_THAT(studio.messages.error, HasSubstr("own.cl:2"));
    effect("1.0f");
    EXPECT_EQ(shown(), 255);
    EXPECT_EQ(studio.messages.error, "");
    studio.edits.undo(studio.loaded.preset, false);
    EXPECT_EQ(shown(), 51);
    studio.edits.undo(studio.loaded.preset, true);
    EXPECT_EQ(shown(), 255);
}

TEST_F(Studio, AValueWhoseParameterHasLeftTheFileIsDroppedWithoutAnError) {
    open_file(
        studio,
        folder.write("own.cl", "#bind layer !&dst\n#bind parm a float\n@KERNEL { @dst.set(@a); }"));
    studio.loaded.preset.effects.value().back().values["a"] = "1";
    EXPECT_EQ(shown(), 255);
    effect("0.0f");
    EXPECT_EQ(shown(), 0);
    EXPECT_EQ(studio.messages.errors, 0);
}

TEST_F(Studio, ASwitchThatABrokenEffectPreventsSaysSo) {
    open_file(studio, effect("1.0f"));
    EXPECT_EQ(shown(), 255);
    effect("undeclared");
    EXPECT_EQ(shown(), 255);
    studio.live.base.in_flight = 2;
    EXPECT_EQ(shown(), 255);
    EXPECT_THAT(studio.messages.error,
                testing::AllOf(HasSubstr("own.cl:2"), HasSubstr("the mode was not switched")));
}

TEST_F(Studio, AChosenChainGoesOverTheNextPictureIfItCanRunThere) {
    open_file(studio, effect("1.0f"));
    open_file(studio, grey("second.png", 0.4));
    EXPECT_EQ(shown(), 255);
    studio.loaded.preset.effects = parse_chain({"fog"});
    open_file(studio, grey("third.png", 0.6));
    EXPECT_EQ(shown(), 153);
    EXPECT_THAT(studio.messages.notice, HasSubstr("the chain was reset"));
}

TEST_F(Studio, APrintHasTheLiveStateAndLeavesItAndTheSharedTexturesAlone) {
    open_file(studio, folder.write("count.cl",
                                   "#bind layer !&dst\n#bind layer &n size=1 state val=0\n"
                                   "@KERNEL count { @n.set(@n + 1); }\n@KERNEL { "
                                   "@dst.set((float4)(@n.x, @xres, 0, 1)); }"));
    studio.live.base.out_format = Format::rgba16f;
    shown();
    double frames = next()[0];
    const GLuint live = studio.frames.result().texture;
    for (const ui::ResultForm& print :
         {ui::ResultForm{{4, 4}, Format::rgba32f}, ui::ResultForm{{9, 5}, Format::rgba16f}}) {
        Colour pixel{};
        while (!studio.frames.has_form(print) && studio.messages.error.empty()) {
            std::this_thread::sleep_for(std::chrono::milliseconds(50));
            studio.frames.order(print);
            pixel = next();
            ++frames;
        }
        EXPECT_EQ(pixel, (Colour{frames, 1.0 * print.size.width, 0, 1})) << studio.messages.error;
        EXPECT_EQ(next(), (Colour{++frames, 4, 0, 1}));
        EXPECT_EQ(studio.frames.result().texture, live);
    }
}

TEST_F(Studio, WhilePausedNoPrintOrEditMovesState) {
    open_file(studio,
              folder.write("count.cl",
                           "#bind layer !&dst\n#bind layer &n size=1 state val=0\n"
                           "#bind parm green float val=0\n@KERNEL count { @n.set(@n + 1); }\n"
                           "@KERNEL { @dst.set((float4)(@n.x, @green, 0, 1)); }"));
    studio.live.base.out_format = Format::rgba16f;
    shown();
    const double frames = next()[0];
    studio.playback.paused = true;
    const ui::ResultForm print{{4, 4}, Format::rgba32f};
    while (!studio.frames.has_form(print) && studio.messages.error.empty()) {
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
        studio.frames.order(print);
        EXPECT_EQ(next()[0], frames + 1);
    }
    studio.loaded.preset.effects.value().back().values["green"] = "2";
    shown();
    EXPECT_EQ(next(), (Colour{frames + 1, 2, 0, 1})) << studio.messages.error;
    studio.playback.paused = false;
    EXPECT_EQ(next()[0], frames + 1);
    EXPECT_EQ(next()[0], frames + 2);
}

TEST_F(Studio, ALookBringsItsOwnLayers) {
    folder.write("layer.cl", "#bind layer a\n#bind layer !&dst\n@KERNEL { @dst.set(@a); }");
    for (const int byte : {153, 204}) {
        const std::string look =
            fmt::format("version = 1\n[layers]\na = '{}'\n[[effects]]\nname = 'layer.cl'",
                        grey(fmt::format("{}.png", byte), byte / 255.0));
        open_file(studio, folder.write("look.toml", look));
        EXPECT_EQ(shown(), byte) << studio.messages.error;
    }
}

TEST_F(Studio, AStepForwardKeepsStateAndOneBackRestartsIt) {
    for (const int number : {1, 2, 3}) grey(fmt::format("f{}.png", number), 0.8 - number * 0.2);
    studio.playback.paused = true;
    open_file(studio, folder.path / "f#.png");
    open_file(studio, folder.write("most.cl",
                                   "#bind layer &src\n#bind layer &most state\n"
                                   "@KERNEL { @most.set(fmax(@most, @src)); @src.set(@most); }"));
    EXPECT_EQ(shown(), 153) << studio.messages.error;
    for (const int number : {2, 3, 3}) {
        studio.playback.step(1);
        EXPECT_EQ(shown(), 153);
        EXPECT_EQ(studio.frames.result().time.index, number);
    }
    studio.playback.step(-1);
    EXPECT_EQ(shown(), 102);
}

TEST_F(Studio, AClipStepsScrubsAndLoops) {
    for (const int number : {1, 2, 3}) grey(fmt::format("f{}.png", number), number * 0.2);
    studio.playback.paused = true;
    open_file(studio, folder.path / "f#.png");
    EXPECT_EQ(shown(), 51) << studio.messages.error;
    studio.playback.step(1);
    EXPECT_EQ(shown(), 102);
    for (const bool looping : {true, false}) {
        studio.playback.seek(0.1);
        EXPECT_EQ(shown(), 153);
        studio.playback.paused = false;
        studio.playback.looping = looping;
        EXPECT_EQ(shown() < 153, looping);
        EXPECT_EQ(std::exchange(studio.playback.paused, true), !looping);
    }
}

}  // namespace
}  // namespace baton::test
