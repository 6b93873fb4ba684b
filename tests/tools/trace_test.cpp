// The timeline's recording, what is derived from it, and the tour's stops.
#include <nlohmann/json.hpp>

#include "demo/ui/mode_timings.hpp"
#include "demo/ui/tour.hpp"
#include "support/support.hpp"
#include "tools/trace/recorder.hpp"

namespace baton::test {
namespace {

using testing::ElementsAre;
using trace::Kind;
using trace::Lane;

TEST(Trace, IdleTimeIsAWaitAGapOrTheHostsOwn) {
    trace::Capture capture{.spans = {{Lane::gl, Kind::draw, "draw", 0, 0, 2, 0},
                                     {Lane::device, Kind::kernel, "a", 0, 2.25, 3, 1},
                                     {Lane::gl, Kind::present, "present", 0, 5.5, 6, 5}},
                           .one_gpu = true};
    capture.derive_waits();
    std::vector<std::string> derived;
    for (const trace::Span& span : std::span(capture.spans).subspan(3))
        derived.push_back(fmt::format("{} {} {}-{}", capture.lane_name(span.lane), span.name,
                                      span.start, span.end));
    EXPECT_THAT(derived, ElementsAre("compute waits for GL 1-2", "compute context switch 2-2.25",
                                     "OpenGL context switch 5-5.5"));
}

TEST(Trace, ACallThatIsHeldUntilGlHasDrawnIsAWait) {
    const auto waited = [](double start, double returned) {
        trace::Capture capture{
            .spans = {{Lane::gl, Kind::draw, "draw"}, {Lane::host, Kind::release, "take back"}}};
        capture.add_wait_for({Lane::gl, Kind::copy, "buffer", 0, start, start + 1, returned}, 2);
        return capture.figures().host_waits;
    };
    EXPECT_EQ(waited(10, 11), 8);
    EXPECT_EQ(waited(10, 2.5), 0);
    EXPECT_EQ(waited(2.01, 3), 0);
}

TEST(Trace, AFrameWithOneSlowCopyIsFarFromTheMedians) {
    const trace::Capture capture{.spans = {{Lane::gl, Kind::copy, "buffer", 0, 0, 1},
                                           {Lane::device, Kind::kernel, "blur", 0, 1, 4},
                                           {Lane::gl, Kind::copy, "buffer", 1, 10, 16},
                                           {Lane::device, Kind::kernel, "blur", 1, 16, 19}}};
    const trace::Figures medians{.copying = 1, .kernels = 3};
    EXPECT_EQ(capture.distance_from(medians, 0), 0);
    EXPECT_EQ(capture.distance_from(medians, 1), 5);
}

TEST(Trace, TryingModesIsNoPartOfAFrame) {
    pipeline_with({});
    const Pipeline pipeline;
    trace::Recorder recorder;
    recorder.listen(true);
    EXPECT_FALSE(pipeline.modes("", true).empty());
    EXPECT_TRUE(recorder.finish().spans.empty());
}

TEST(Trace, EveryModeShowsItsCopiesKernelsAndCallsInOrder) {
    const Image in = random_image({64, 32}, Format::rgba16f, 1);
    for (const Mode& mode : working_modes()) {
        SCOPED_TRACE(mode.name());
        Pipeline& pipeline = pipeline_with({.effects = parse_chain({"exposure", "vignette"}),
                                            .mode = mode,
                                            .schedule = {.fuse = false}});
        const Image unwatched = run(pipeline, in);
        trace::Recorder recorder;
        recorder.listen(true);
        for (int frame = 0; frame < 3; ++frame)
            EXPECT_EQ(run(pipeline, in).pixels, unwatched.pixels);
        const trace::Capture capture = recorder.finish();
        run(pipeline, in);
        EXPECT_TRUE(recorder.finish().spans.empty());

        ASSERT_EQ(capture.whole_frames().size(), 3U);
        std::vector<std::string> kernels;
        double drawn = 0;
        for (const trace::Span& span : capture.spans) {
            if (span.frame != capture.whole_frames()[1] || !span.is_work()) continue;
            if (span.kind == Kind::draw) drawn = span.start;
            if (span.kind != Kind::kernel) continue;
            kernels.push_back(span.name);
            EXPECT_EQ(span.lane, mode.backend == "gl" ? Lane::gl : Lane::device);
            EXPECT_GE(span.start, drawn - capture.clock_error - 0.05);
        }
        EXPECT_THAT(kernels, ElementsAre("exposure", "vignette"));
        const double once = 64 * 32 * (8 + 4);
        const std::map<std::string, double> copies{
            {"pbo", once}, {"map", once}, {"copy", 2 * once}};
        if (mode.route != "svm") {
            EXPECT_EQ(capture.figures().bytes_copied,
                      copies.contains(mode.route) ? copies.at(mode.route) : 0);
        }
        const auto made = [&](const char* function) {
            return std::ranges::count(capture.calls, function, &trace::Calls::function);
        };
        EXPECT_EQ(made("glFinish"), mode.sync == "finish" ? 3 : 0);
        EXPECT_GE(made(mode.backend == "gl"     ? "glDispatchCompute"
                       : mode.backend == "cuda" ? "cuLaunchKernel"
                                                : "clEnqueueNDRangeKernel"),
                  3);
    }
}

class TraceFile : public WithFiles {};

TEST_F(TraceFile, RenderWritesCompleteEventsOnAThreadForEachLane) {
    folder.write("in.png", encoded(random_image({8, 8}, Format::rgba8, 1), "in.png"));
    folder.write("a\"b.cl", "#bind layer &src\n@KERNEL { @src.set(1); }");
    succeed("baton render in.png -e './a\"b.cl' --route copy --frames 4 --trace t.json -o f%d.png");
    std::map<int, std::set<std::string>> names;
    int threads = 0;
    const auto trace = nlohmann::json::parse(folder.read("t.json"));
    for (const auto& event : trace["traceEvents"]) {
        threads += event["name"] == "thread_name" ? 1 : 0;
        if (event["ph"] != "X") continue;
        EXPECT_GE(event["dur"], 0);
        if (event["args"]["frame"] == 3)
            names[event["tid"]].insert(event["name"].get<std::string>());
    }
    EXPECT_EQ(threads, 3);
    EXPECT_THAT(names[1],
                testing::IsSupersetOf({"acquire", "launch", "release", "waits for the kernels"}));
    EXPECT_THAT(names[2], testing::IsSupersetOf({"draw", "copy to GL's buffer in host memory"}));
    EXPECT_THAT(names[3], testing::IsSupersetOf({"a\"b", "copy from the device's memory"}));
    EXPECT_THAT(folder.shell("baton render in.png --trace in.png -o out.png").error,
                HasSubstr("must end in .json"));
}

TEST(Ranking, ModesAreTiedOnlyIfAllTheirSpreadsOverlap) {
    ui::ModeTimings timings;
    for (const Timing time : {Timing{1, 0.9, 1.1},
                              {1.2, 1, 1.5},
                              {1.4, 1.3, 1.6},
                              {1.7, 1.5, 1.8},
                              {3, 2, 9},
                              {4, 4, 4},
                              {5, 5, 5}})
        timings.finished.push_back({.mode = {}, .frame = time});
    EXPECT_THAT(timings.ranks(), ElementsAre(1, 1, 3, 3, 5, 5, 7));
}

TEST(Tour, LeavesOutWhatTheMachineLacks) {
    const auto titles = [](const std::vector<ModeInfo>& modes) {
        std::vector<std::string> found;
        for (const ui::Stop& stop : ui::stops_for(modes, "cuda"))
            found.push_back(stop.title + ", " + stop.mode.backend);
        return found;
    };
    const ModeInfo gl{{"gl", "none", "barrier"}, "", true, false};
    EXPECT_THAT(titles({{{"cuda", "external", "semaphore"}, "no driver"}, gl}),
                ElementsAre("Direct reads, gl", "Tiles, gl", "A kernel for each pass, gl",
                            "Fused kernels, gl", "No hand-over, gl"));
    EXPECT_THAT(titles({{{"opencl", "texture", "finish"}},
                        {{"cuda", "texture", "finish"}},
                        {{"opencl", "external", "semaphore"}}}),
                testing::IsSupersetOf({"Zero-copy, cuda", "Semaphores on the GPU, opencl",
                                       "Three frames in flight, opencl",
                                       "What the hand-over is for, cuda"}));
}

}  // namespace
}  // namespace baton::test
