// The round trip of each mode: GL fills a frame, a kernel applies x/(1+x), and GL reads the result.
#include <ctime>

#include "tools/bench/frame.hpp"
#include "tools/bench/measure.hpp"

namespace baton::bench {
namespace {

/// A run of its own, since timers cost a little: single frames, their latency, and the kernel's
/// share.
void time_parts(Row& row, Pipeline& pipeline, const TimedFrame& frame) {
    Settings timed = pipeline.settings();
    timed.time_kernels = true;
    pipeline.configure(timed);
    const Latency latency =
        time_latency(pipeline, frame, std::clamp(static_cast<int>(60 / row.median), 6, 200));
    std::vector<double> kernels;
    // The host ran ahead of those frames' timers, so the kernel is read from frames that it awaits.
    for (int i = 0; i < 5; ++i) {
        frame.draw(pipeline.begin(frame.size, FrameTime{.index = i}), {.index = i});
        pipeline.end();
        glFinish();
        if (!pipeline.timings().kernels.empty())
            kernels.push_back(pipeline.timings().kernels[0].milliseconds);
    }
    while (pipeline.drain()) {
    }
    row.p99 = latency.interval_p99;
    row.figures["latency_ms"] = latency.median;
    row.figures["kernels_ms"] = median(kernels);
    row.figures["handover_ms"] = std::max(row.median - median(kernels), 0.0);
}

void time_peers(const Setup& setup) {
    const Frame frame(setup.size);
    const gl::Texture light = gl::make_texture(Format::rgba16f, setup.size);
    const gl::Texture result = gl::make_texture(Format::rgba8, setup.size);
    const auto time = [&](Row& row, const std::function<void()>& work) {
        measure(
            row,
            [&](int i) {
                frame.fill(light.get(), i);
                work();
                frame.check(result.get(), i);
            },
            glFinish);
        frame.expect_all_right();
    };
    attempt(setup, {"modes", "round trip", "GLSL compute, no interop"},
            [&](Row& row) { time(row, [&] { frame.tonemap(light.get(), result.get()); }); });
    for (const std::string& backend : interop_backends_of(setup)) {
        attempt(setup, {"modes", "round trip", backend + ", plain blocking copy"}, [&](Row& row) {
            Settings settings = round_trip_settings(setup.device);
            settings.mode.backend = backend;
            settings.use_gl = false;
            Pipeline pipeline(settings);
            Image in = Image::zeroed(setup.size, Format::rgba16f);
            Image out = Image::zeroed(setup.size, Format::rgba8);
            time(row, [&] {
                gl::read_texture(light.get(), {in.format, in.size}, in.pixels.data());
                pipeline.process(in.pixels.data(), out.pixels.data(), setup.size);
                gl::write_texture(result.get(), {out.format, out.size}, out.pixels.data());
            });
        });
    }
}

void time_round_trip(const Setup& setup, Pipeline& pipeline, const Mode& mode, int in_flight) {
    const std::string name =
        mode.name() + (in_flight > 1 ? fmt::format(", {} in flight", in_flight) : "");
    attempt(setup, {"modes", "round trip", name}, [&](Row& row) {
        Settings settings = round_trip_settings(setup.device);
        settings.mode = mode;
        settings.in_flight = in_flight;
        pipeline.configure(settings);
        const Frame frame(setup.size);
        int frames = 0;
        const TimedFrame timed{
            setup.size,
            [&](const Canvas& canvas, const FrameTime& time) {
                frame.fill(canvas.colour, time.index);
                ++frames;
            },
            [&](const Result& result) { frame.check(result.texture, result.time.index); }};
        const std::clock_t cpu = std::clock();
        settle(row, [&] { return time_mode(pipeline, timed); });
        row.figures["cpu_ms"] =
            1000.0 * static_cast<double>(std::clock() - cpu) / CLOCKS_PER_SEC / frames;
        time_parts(row, pipeline, timed);
        frame.expect_all_right();
        row.mode = pipeline.status().mode;
        row.in_flight = in_flight;
    });
}

}  // namespace

Settings round_trip_settings(const std::string& device) {
    return {
        .effects = parse_chain({"tonemap:curve=reinhard"}), .device = device, .z_buffer = false};
}

void time_modes(const Setup& setup) {
    Settings first = round_trip_settings(setup.device);
    first.hint_wording = setup.hint_wording;
    Pipeline pipeline(first);
    for (const ModeInfo& each : pipeline.toolchain().modes()) {
        const Mode& mode = each.mode;
        if (!matches(setup.mode, mode)) continue;
        for (const int depth : setup.depths) {
            const bool gains =
                mode.route == "external" || (mode.route == "copy" && mode.sync == "fence");
            if (depth == setup.depths[0] || gains) time_round_trip(setup, pipeline, mode, depth);
        }
    }
    time_peers(setup);
}

}  // namespace baton::bench
