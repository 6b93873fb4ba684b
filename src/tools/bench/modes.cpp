// The round trip of each mode: GL fills a frame, a kernel applies x/(1+x), and GL reads the result.
#include <ctime>

#include "runtime/exec/engine.hpp"
#include "tools/bench/frame.hpp"
#include "tools/bench/measure.hpp"

namespace baton::bench {
namespace {

gl::Query stamp() {
    auto query = gl::create<gl::Query>(glGenQueries);
    glQueryCounter(query.get(), GL_TIMESTAMP);
    return query;
}

double between(const gl::Query& first, const gl::Query& second) {
    std::array<GLint64, 2> times{};
    glGetQueryObjecti64v(first.get(), GL_QUERY_RESULT, times.data());
    glGetQueryObjecti64v(second.get(), GL_QUERY_RESULT, &times[1]);
    return static_cast<double>(times[1] - times[0]) * 1e-6;
}

/// A run of its own, since timers cost a little: single frames, their latency, and the kernel's
/// share.
void time_parts(Row& row, Pipeline& pipeline, const Frame& frame, Size size) {
    Settings timed = pipeline.settings();
    timed.time_kernels = true;
    pipeline.configure(timed);
    const int frames = std::clamp(static_cast<int>(60 / row.median), 6, 200);
    std::vector<gl::Query> starts;
    std::vector<gl::Query> ends;
    std::vector<double> kernels;
    for (int i = 0; i < frames; ++i) {
        const GLuint colour = pipeline.begin(size, FrameTime{.index = i}).colour;
        starts.push_back(stamp());
        frame.fill(colour, i);
        if (const Result result = pipeline.end(); result.fresh) {
            frame.check(result.texture, result.time.index);
            ends.push_back(stamp());
        }
    }
    // The host ran ahead of those frames' timers, so the kernel is read from frames that it awaits.
    for (int i = 0; i < 5; ++i) {
        frame.fill(pipeline.begin(size, FrameTime{.index = i}).colour, i);
        pipeline.end();
        glFinish();
        if (!pipeline.timings().kernels.empty())
            kernels.push_back(pipeline.timings().kernels[0].milliseconds);
    }
    while (pipeline.drain()) {
    }
    std::vector<double> gaps;
    std::vector<double> latencies;
    for (std::size_t i = 1; i < ends.size(); ++i) {
        gaps.push_back(between(ends[i - 1], ends[i]));
        latencies.push_back(between(starts[i], ends[i]));
    }
    row.p99 = percentile(gaps, 0.99);
    row.figures["latency_ms"] = median(latencies);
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

/// If it fails, the row says so.
Row time_mode(Pipeline& pipeline, const Mode& mode, int in_flight, Size size) {
    Row measured;
    const Row blank{
        .suite = "modes",
        .work = "round trip",
        .runner = mode.name() + (in_flight > 1 ? fmt::format(", {} in flight", in_flight) : "")};
    attempt({.report = [&](const Row& row) { measured = row; }}, blank, [&](Row& row) {
        Settings settings = round_trip_settings(pipeline.settings().device);
        settings.mode = mode;
        settings.in_flight = in_flight;
        pipeline.configure(settings);
        const Frame frame(size);
        const auto check = [&](const Result& result) {
            if (result.fresh) frame.check(result.texture, result.time.index);
        };
        int frames = 0;
        const std::clock_t cpu = std::clock();
        measure(
            row,
            [&](int i) {
                frame.fill(pipeline.begin(size, FrameTime{.index = i}).colour, i);
                check(pipeline.end());
                ++frames;
            },
            [&] {
                while (const std::optional<Result> result = pipeline.drain()) check(*result);
                glFinish();
            });
        row.figures["cpu_ms"] =
            1000.0 * static_cast<double>(std::clock() - cpu) / CLOCKS_PER_SEC / frames;
        time_parts(row, pipeline, frame, size);
        frame.expect_all_right();
        row.mode = pipeline.status().mode;
        row.in_flight = in_flight;
    });
    return measured;
}

}  // namespace

Settings round_trip_settings(const std::string& device) {
    return {
        .effects = parse_chain({"tonemap:curve=reinhard"}), .device = device, .z_buffer = false};
}

void time_modes(const Setup& setup) {
    Pipeline pipeline(round_trip_settings(setup.device));
    for (const Mode& mode : pipeline.engine().modes.all()) {
        if (!runtime::matches(setup.mode, mode)) continue;
        for (const int depth : setup.depths) {
            const bool gains =
                mode.route == "external" || (mode.route == "copy" && mode.sync == "fence");
            if (depth == setup.depths[0] || gains)
                setup.report(time_mode(pipeline, mode, depth, setup.size));
        }
    }
    time_peers(setup);
}

}  // namespace baton::bench
