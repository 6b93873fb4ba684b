// The round trip of each mode: GL fills a frame, a kernel applies x/(1+x), and GL reads the result.
#include <ctime>

#include "bench/measure.hpp"
#include "core/error.hpp"
#include "pipeline/engine.hpp"

namespace baton::bench {
namespace {

/// GL's side of the frame. Compute shaders, because data-centre GPUs rasterise slowly.
class Frame {
public:
    explicit Frame(Size size) : size_(size) {}

    void fill(GLuint texture, int number) const { run(fill_, 0, texture, GL_RGBA16F, number); }
    void tonemap(GLuint from, GLuint to) const { run(tonemap_, from, to, GL_RGBA8, -1); }

    void check(GLuint result, int number) const {
        glUseProgram(check_.get());
        glUniform1i(0, number);
        glBindTextureUnit(0, result);
        glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, log_.get());
        glDispatchCompute(1, 1, 1);
        glBindTextureUnit(0, 0);
    }

    void expect_all_right() const {
        GLuint wrong = 0;
        glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
        glGetNamedBufferSubData(log_.get(), 0, sizeof wrong, &wrong);
        if (wrong != 0)
            driver_failure("WRONG RESULT: {} sampled pixels were stale or wrong", wrong);
    }

private:
    static gl::Program make(std::string_view role) {
        return gl::make_program({{GL_COMPUTE_SHADER, "bench_frame.comp"}},
                                fmt::format("#define {}", role));
    }

    void run(const gl::Program& program, GLuint from, GLuint to, GLenum format, int number) const {
        glUseProgram(program.get());
        if (number >= 0) glUniform1i(0, number);
        glBindTextureUnit(0, from);
        glBindImageTexture(0, to, 0, GL_FALSE, 0, GL_WRITE_ONLY, format);
        glDispatchCompute((size_.width + 31) / 32, (size_.height + 7) / 8, 1);
        glMemoryBarrier(GL_ALL_BARRIER_BITS);
        glBindImageTexture(0, 0, 0, GL_FALSE, 0, GL_WRITE_ONLY, format);
    }

    static constexpr GLuint zero = 0;
    Size size_;
    gl::Program fill_ = make("FILL");
    gl::Program tonemap_ = make("TONEMAP");
    gl::Program check_ = make("CHECK");
    gl::Buffer log_ = gl::make_buffer(sizeof zero, &zero);
};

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
    for (const std::string& backend : backends_of(setup)) {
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

}  // namespace

Settings round_trip_settings(const std::string& device) {
    return {
        .effects = parse_chain({"tonemap:curve=reinhard"}), .device = device, .z_buffer = false};
}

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

void time_modes(const Setup& setup) {
    Pipeline pipeline(round_trip_settings(setup.device));
    for (const Mode& mode : pipeline.engine().modes.all()) {
        if (!pipeline::matches(setup.mode, mode)) continue;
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
