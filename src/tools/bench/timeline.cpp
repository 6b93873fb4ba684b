// What the timeline shows of a round trip, beside that trip's time when nothing records it.
#include "tools/bench/frame.hpp"
#include "tools/bench/measure.hpp"
#include "tools/trace/recorder.hpp"

namespace baton::bench {

void time_timeline(const Setup& setup) {
    const Frame frame(setup.size);
    for (const std::string& backend : backends_of(setup)) {
        for (const int in_flight : {1, 3}) {
            if (in_flight > 1 && std::ranges::count(interop_backends_of(setup), backend) == 0)
                continue;
            attempt(setup, {"timeline", "round trip", backend}, [&](Row& row) {
                Settings settings = round_trip_settings(setup.device);
                settings.mode = {backend, setup.mode.route, setup.mode.sync};
                settings.in_flight = in_flight;
                Pipeline pipeline(settings);
                row.runner =
                    fmt::format("{}, {} in flight", pipeline.status().mode.name(), in_flight);
                const auto step = [&](int i) {
                    frame.fill(pipeline.begin(setup.size, FrameTime{.index = i}).colour, i);
                    const Result result = pipeline.end();
                    const instrument::Span span = trace::presenting(trace::Lane::gl, "check");
                    if (result.fresh) frame.check(result.texture, result.time.index);
                };
                measure(row, step, glFinish);
                trace::Recorder recorder;
                trace::Capture capture;
                // The first round makes the timers.
                for (int round = 0; round < 2; ++round) {
                    recorder.listen(true);
                    for (int i = 0; i < (row.median < 2 ? 120 : 12); ++i) step(i);
                    capture = recorder.finish();
                }
                frame.expect_all_right();
                capture.derive_waits();
                const trace::Figures seen = capture.figures();
                row.figures = {{"sum_ms", seen.drawing + seen.copying + seen.kernels + seen.gaps},
                               {"gaps_ms", seen.gaps},
                               {"kernels_ms", seen.kernels},
                               {"recorded_frame_ms", seen.frame},
                               {"frames_under_way", seen.in_flight},
                               {"clock_error_ms", capture.clock_error}};
            });
        }
    }
}

}  // namespace baton::bench
