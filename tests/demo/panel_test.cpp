// What the panel shows, read from the triangles that it draws.
#include "demo/ui/panel.hpp"

#include <thread>

#include "demo/ui/widgets.hpp"
#include "support/internals.hpp"
#include "support/screen.hpp"
#include "support/support.hpp"

namespace baton::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::IsEmpty;
using testing::Not;

class Panel : public testing::Test {
protected:
    void SetUp() override {
        if (!Screen::can_read) GTEST_SKIP() << "this Dear ImGui's letters cannot be read back";
        setenv("XDG_STATE_HOME", folder.path.c_str(), 1);
    }
    void TearDown() override { setenv("XDG_STATE_HOME", usual_state.c_str(), 1); }

    /// One turn of the window's loop, without the drawing of the panel.
    void frame() {
        ui::Studio& studio = app->studio;
        app->timings.advance(studio);
        const bool is_compiling = app->tour.advance(studio, app->profiler.recordings());
        app->profiler.before_frame(!is_compiling);
        studio.live.apply();
        studio.frames.ask_for_frame();
        const bool drew = studio.frames.render({96, 54}, scene::Detail::quick);
        studio.live.poll();
        studio.live.pipeline.present(target.get());
        glFinish();
        app->profiler.after_frame(studio, drew);
        studio.live.start_compiling();
        if (!studio.live.is_starting())
            app->pace.add({20, ui::title_of(studio.live.status, studio.live.pipeline.settings())});
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }

    void run_until(const std::function<bool()>& is_done) {
        const Stopwatch watch;
        do {
            frame();
            ASSERT_LT(watch.elapsed(), 600'000);
        } while (!is_done());
        screen.settle();
    }

    void run_until_recorded() {
        const ui::LivePipeline& live = app->studio.live;
        run_until([&] {
            return !live.is_starting() && !live.status.building && app->profiler.recordings() > 0;
        });
    }

    void open(const std::vector<std::string>& chain) {
        app.emplace(ui::Start{.preset = {.scene = "demo",
                                         .grid = Size{8, 8},
                                         .effects = parse_chain(chain),
                                         .deformers = Chain{}},
                              .log = [](std::string_view) {}});
        app->timeline.visible = true;
        run_until_recorded();
    }

    /// From the smallest window that is promised to 4K at 200%.
    void expect_whole_labels(const std::string& what) {
        for (const auto& [width, height, scale] :
             std::vector<std::array<float, 3>>{{800, 450, 1},
                                               {1024, 600, 1},
                                               {800, 800, 1},
                                               {1920, 1080, 1.5},
                                               {1600, 900, 2},
                                               {3840, 2160, 2},
                                               {1280, 720, 1}}) {
            screen.resize({width, height}, scale);
            screen.settle();
            EXPECT_THAT(screen.faults(), IsEmpty())
                << what << " at " << width << "x" << height << ", scale " << scale;
        }
    }

    Folder folder;
    std::string usual_state = state_folder().parent_path();
    Pipeline& context = pipeline_with({});
    gl::Texture shown = gl::make_texture(Format::rgba8, {96, 54});
    gl::Framebuffer target = gl::make_framebuffer(std::array{shown.get()});
    std::optional<ui::App> app;
    std::function<void()> draw = [this] { ui::draw_panel(*app); };
    Screen screen{[this] { draw(); }};
};

TEST_F(Panel, ALabelThatIsCutOffOrCoveredWouldBeFound) {
    draw = [] {
        for (const auto& [name, x] : {std::pair{"back", 0.0F}, {"front", 60.0F}}) {
            ImGui::SetNextWindowPos({x, 0});
            ImGui::SetNextWindowSize({100, 60});
            ImGui::Begin(name, nullptr, ImGuiWindowFlags_NoDecoration);
            ImGui::TextUnformatted(x == 0 ? "some words" : "mmmmmmmmmmmm");
            ImGui::End();
        }
    };
    screen.settle();
    EXPECT_THAT(screen.faults(), testing::ElementsAre("'some words' lies under the window 'front'",
                                                      testing::EndsWith("mmm' is cut off")));
}

TEST_F(Panel, EveryTabShowsTheModeAndItsKeysAndHasWholeLabels) {
    open({"bloom", "tonemap", "dither"});
    const Mode mode = app->studio.live.status.mode;
    for (const auto& [tab, content] : {std::pair{"Effects", "Add an effect"},
                                       {"Interop", "GL draws"},
                                       {"Inspect", "difference"},
                                       {"Kernels", "Bandwidth"}}) {
        screen.click(tab);
        EXPECT_THAT(screen.text(),
                    AllOf(HasSubstr(fmt::format("Back end (B) {} Route (R) {} Sync (S) {}",
                                                mode.backend, mode.route, mode.sync)),
                          HasSubstr("50 fps"), HasSubstr(content)));
        EXPECT_EQ(screen.colour_of(mode.backend), ui::colour_of(mode.backend));
        expect_whole_labels(tab);
    }
    screen.click("Help");
    EXPECT_THAT(screen.text(), HasSubstr("Tab Hide the panel"));
    expect_whole_labels("the help");
}

TEST_F(Panel, LabelsStayWholeHoweverLongTheFramesTake) {
    open({"bloom", "tonemap"});
    screen.click("Kernels");
    const ui::Recording recorded = app->profiler.typical;
    for (int step = 0; step < 36; ++step) {
        const double factor = 0.01 * std::pow(1.45, step) / recorded.figures.latency;
        ui::Recording& scaled = app->profiler.typical = recorded;
        for (trace::Span& span : scaled.capture.spans) {
            span.start *= factor;
            span.end *= factor;
        }
        using trace::Figures;
        for (const auto figure : {&Figures::frame, &Figures::latency, &Figures::drawing,
                                  &Figures::copying, &Figures::kernels, &Figures::host_waits})
            scaled.figures.*figure *= factor;
        app->timeline.pinned = scaled;
        step % 2 == 0 ? app->tour.start(app->studio) : app->tour.end(app->studio);
        expect_whole_labels(fmt::format("a latency of {} ms", scaled.figures.latency));
    }
}

TEST_F(Panel, TheFirstStartPointsToTheTourUntilItIsAnswered) {
    open({"tonemap"});
    EXPECT_THAT(screen.text(), HasSubstr("New here?"));
    open({"tonemap"});
    screen.click("Take the tour");
    EXPECT_THAT(screen.text(), HasSubstr("1 of"));
    open({"tonemap"});
    EXPECT_THAT(screen.text(), AllOf(HasSubstr("Tour (F2)"), Not(HasSubstr("New here?"))));
}

TEST_F(Panel, EscapeClosesAMenuAndThenTheHelp) {
    open({"tonemap"});
    screen.click("Help");
    screen.click("File");
    for (const char* text : {"Save a preset...", "Keys and mouse"}) {
        EXPECT_THAT(screen.text(), HasSubstr(text));
        app->switches.escapes = true;
        screen.settle();
        EXPECT_THAT(screen.text(), Not(HasSubstr(text)));
    }
}

TEST_F(Panel, AParameterIsHiddenWhileTheChoiceIgnoresIt) {
    open({"tonemap"});
    EXPECT_THAT(screen.text(), AllOf(HasSubstr("agx"), Not(HasSubstr(" white "))));
    app->studio.loaded.preset.effects = parse_chain({"tonemap:curve=reinhard_extended"});
    screen.settle();
    EXPECT_THAT(screen.text(), HasSubstr(" white "));
}

TEST_F(Panel, SlidersStayWhileTheirFileHasAnError) {
    const std::string head = "#bind layer &src\n#bind parm shine float val=0.25\n";
    open({"bloom", "tonemap",
          folder.write("own.cl", head + "@KERNEL { @src.set(@src * @shine); }")});
    EXPECT_THAT(screen.text(), HasSubstr("bloom ... tonemap ... own ... shine 0.250"));
    folder.write("own.cl", head + "@KERNEL { @src.set(@src * @shnie); }");
    run_until([&] { return !app->studio.messages.error.empty(); });
    EXPECT_THAT(screen.text(), AllOf(HasSubstr("shine 0.250"), HasSubstr("@shnie")));
    expect_whole_labels("an error");
    app->tabs.source = "kernel void generated() {}";
    screen.settle();
    EXPECT_THAT(screen.text(), AllOf(HasSubstr("generated()"), HasSubstr("@shnie")));
    screen.click("Help");
    EXPECT_THAT(screen.text(), AllOf(HasSubstr("Keys and mouse"), HasSubstr("@shnie")));
}

TEST_F(Panel, TheRankingOfModesShowsOverAnyTab) {
    open({"tonemap"});
    screen.click("Measure (M)");
    run_until([&] { return app->timings.left() == 0; });
    ASSERT_GE(app->timings.finished.size(), 3U);
    // Two whose spreads overlap, and one that is clearly slower.
    app->timings.finished.resize(3);
    const std::array<Timing, 3> times{{{.median = 1, .low = 0.9, .high = 1.2},
                                       {.median = 1.25, .low = 1.1, .high = 1.3},
                                       {.median = 3, .low = 2.9, .high = 3.1}}};
    std::string rows;
    for (std::size_t i = 0; i < times.size(); ++i) {
        ui::ModeTimings::Entry& entry = app->timings.finished[i];
        entry.frame = times[i];
        rows += fmt::format("{} {} {:.2f} ", i < 2 ? "1=" : "3",
                            ui::title_of({entry.mode}, {.in_flight = entry.in_flight}),
                            times[i].median);
    }
    for (const char* tab : {"Effects", "Interop"}) {
        screen.click(tab);
        // The ticks come first. How many there are depends on the room that the names leave.
        EXPECT_THAT(screen.text(), ContainsRegex(" 0 (0.5 )?1 (1.5 )?2 (2.5 )?3 " + rows));
        expect_whole_labels("the ranking");
    }
}

TEST_F(Panel, EachStopOfTheTourIsCompiledAheadAndShowsItsFigures) {
    open({"blur:radius=2", "tonemap"});
    screen.click("Tour (F2)");
    const std::vector<ui::Stop> stops = app->tour.stops;
    ASSERT_GE(stops.size(), 8U);
    for (const ui::Stop& stop : stops) {
        const int builds = tools_of(app->studio.live.pipeline).compiler.builds;
        run_until([&] {
            return app->tour.has_entered() &&
                   stop.runs_with(app->studio.live.pipeline.settings()) &&
                   app->profiler.recordings() >= 3 && !app->studio.live.status.building;
        });
        if (&stop != stops.data()) {
            EXPECT_EQ(tools_of(app->studio.live.pipeline).compiler.builds, builds) << stop.title;
        }
        EXPECT_THAT(
            screen.text(),
            AllOf(HasSubstr(stop.title), HasSubstr(stop.caption),
                  ContainsRegex("medians frame to frame latency .*(after|this stop) [0-9.]+ ms")));
        if (&stop == &stops[1]) {
            EXPECT_THAT(screen.text(), ContainsRegex("before: " + stops[0].title +
                                                     " [0-9.]+ ms .* after [0-9.]+ ms"));
        }
        expect_whole_labels(stop.title);
        run_until([&] { return !app->tour.advance(app->studio, 3); });
        screen.click(&stop == &stops.back() ? "End" : "Next");
    }
    EXPECT_THAT(screen.text(), HasSubstr("Back end (B)"));
}

}  // namespace
}  // namespace baton::test
