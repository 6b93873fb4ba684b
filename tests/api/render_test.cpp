// The render loop, looks and the timer, as a user's program would call them.
#include "baton/measure.hpp"
#include "support/support.hpp"

namespace baton::test {
namespace {

/// Frame i is one pixel whose red is i. The first frame only builds up state.
struct Counting : FrameSource {
    std::optional<SourceFrame> next() override {
        if (index == 6) return {};
        pixel = {static_cast<float>(index), 0, 0, 1};
        const int now = index++;
        return SourceFrame{.index = now,
                           .time = {.seconds = 1.0 * now},
                           .size = {1, 1},
                           .pixels = pixel.data(),
                           .wanted = now > 0};
    }
    int index = 0;
    std::array<float, 4> pixel{};
};

struct Collecting : FrameSink {
    Image write(Image result, const SourceFrame& frame) override {
        reds[frame.index] = at(result, 0, 0)[0];
        return result;
    }
    void finish(bool complete) override { ends.push_back(complete); }
    std::map<int, double> reds;
    std::vector<bool> ends;
};

Settings doubling(int in_flight) {
    return {.effects = parse_chain({"exposure:stops=1"}),
            .in_flight = in_flight,
            .format = Format::rgba32f,
            .out_format = Format::rgba32f,
            .from_memory = true};
}

TEST(Render, EachWantedFrameReachesTheSinkWithItsOwnResult) {
    for (const int in_flight : {1, 3}) {
        Counting source;
        Collecting sink;
        render(source, pipeline_with(doubling(in_flight)), sink);
        EXPECT_EQ(sink.reds, (std::map<int, double>{{1, 2}, {2, 4}, {3, 6}, {4, 8}, {5, 10}}));
        EXPECT_EQ(sink.ends, std::vector{true});
    }
}

TEST(Render, AResultMayPartlyOverlapItsFrameInMemory) {
    Pipeline pipeline({.effects = parse_chain({"exposure:stops=1"}),
                       .format = Format::rgba32f,
                       .out_format = Format::rgba32f,
                       .use_gl = false});
    constexpr Size size{64, 64};
    constexpr std::size_t row = 4UL * size.width;
    std::vector<float> memory(row * (size.height + 1), 1);
    pipeline.process(memory.data(), &memory[row], size);
    for (int y = 1; y <= size.height; ++y) ASSERT_EQ(memory[row * y], 2) << y;
}

TEST(Render, NoFrameIsLostWhenAKeyChangesTheResultsSize) {
    Settings settings = doubling(3);
    settings.effects.push_back({.effect = "resize", .keys = {{"width", {{3, {1}}, {4, {2}}}}}});
    Counting source;
    Collecting sink;
    render(source, pipeline_with(settings), sink);
    ASSERT_EQ(sink.reds.size(), 5);
    for (const auto& [index, red] : sink.reds) EXPECT_NEAR(red, 2 * index, 1e-3);
}

TEST(Render, AStoppedLoopTellsTheSinkThatItIsNotComplete) {
    Counting source;
    Collecting sink;
    render(source, pipeline_with(doubling(1)), sink, [&](bool) { return sink.reds.size() < 2; });
    EXPECT_EQ(sink.reds.size(), 2);
    EXPECT_EQ(sink.ends, std::vector{false});
}

TEST(Render, ALookReplacesOnlyWhatItSets) {
    Preset preset;
    preset.effects = parse_chain({"bloom"});
    preset.deformers = parse_chain({"ripple"});
    preset.layers = {{"mask", "a.png"}, {"dirt", "b.png"}};
    const Preset merged = merge(preset, {.effects = Chain{}, .layers = {{"mask", "c.png"}}});
    EXPECT_EQ(merged.effects, Chain{});
    EXPECT_EQ(merged.deformers, preset.deformers);
    EXPECT_EQ(merged.layers,
              (std::map<std::string, std::string>{{"mask", "c.png"}, {"dirt", "b.png"}}));
}

TEST(Render, TheTimerGivesAMedianWithinItsSpread) {
    int used = 0;
    const Timing timing =
        time_mode(pipeline_with({}), {.size = {16, 16}, .use = [&](const Result&) { ++used; }}, 5);
    EXPECT_GT(used, 1);
    EXPECT_GT(timing.low, 0);
    EXPECT_LE(timing.low, timing.median);
    EXPECT_LE(timing.median, timing.high);
}

}  // namespace
}  // namespace baton::test
