#include "baton/measure.hpp"

#include <algorithm>

#include "core/timing.hpp"
#include "device/gl/objects.hpp"
#include "runtime/graph/rewrites.hpp"

namespace baton {
namespace {

/// Makes numbered frames on a pipeline, wherever its frames live.
class FrameMaker {
public:
    FrameMaker(Pipeline& pipeline, const TimedFrame& frame) : pipeline_(pipeline), frame_(frame) {
        const Settings& settings = pipeline.settings();
        if (settings.has_camera && !frame.draw) pipeline.set_camera({});
        if (settings.use_gl && !settings.from_memory) return;
        images_[""] = Image::zeroed(frame.size, settings.format);
        for (const auto& [name, input] : runtime::inputs_of(settings)) {
            images_[name] =
                Image::zeroed(input.size.empty() ? frame.size : input.size, input.format);
            pipeline.set_input(name, {images_[name].pixels.data()});
        }
        if (!settings.use_gl)
            result_ = Image::zeroed(pipeline.result_size(frame.size), settings.out_format);
    }

    /// `before_drawing` is called once the canvas is lent. Returns true if a fresh result came.
    bool make(int index, const std::function<void()>& before_drawing = {}) {
        const FrameTime time{index / 60.0, 1 / 60.0, index};
        if (!images_.empty())
            return use(pipeline_.process_memory(
                {{images_[""].pixels.data()}, {result_.pixels.data()}, frame_.size}, time));
        const Canvas canvas = pipeline_.begin(frame_.size, time);
        try {
            if (before_drawing) before_drawing();
            frame_.draw ? frame_.draw(canvas, time) : fill(canvas, index);
        } catch (...) {
            pipeline_.cancel();
            throw;
        }
        return use(pipeline_.end());
    }

    void finish() {
        if (!pipeline_.settings().use_gl) return;
        while (const std::optional<Result> result = pipeline_.drain()) use(*result);
        glFinish();
    }

private:
    bool use(const Result& result) {
        if (result.fresh && frame_.use) frame_.use(result);
        return result.fresh;
    }

    /// Clears each slot once, and after that only one pixel. GL still works in each frame, and
    /// changing contexts is most of a hand-over's cost.
    void fill(const Canvas& canvas, int index) const {
        constexpr std::array<float, 4> grey{0.5F, 0.5F, 0.5F, 1};
        glClearTexSubImage(canvas.colour, 0, 0, 0, 0, 1, 1, 1, GL_RGBA, GL_FLOAT, grey.data());
        if (index >= pipeline_.settings().in_flight) return;
        glClearTexImage(canvas.colour, 0, GL_RGBA, GL_FLOAT, grey.data());
        for (const InputTexture& input : canvas.inputs)
            glClearTexImage(input.texture, 0, GL_RGBA, GL_FLOAT, grey.data());
    }

    Pipeline& pipeline_;
    const TimedFrame& frame_;
    std::map<std::string, Image> images_;  ///< The inputs by name, and the frame under no name.
    Image result_;
};

}  // namespace

Timing measure(const std::function<void(int)>& step, const std::function<void()>& finish,
               double budget) {
    int index = 0;
    const auto batch = [&](int steps) {
        const Stopwatch watch;
        for (int i = 0; i < steps; ++i) step(index++);
        finish();
        return watch.elapsed() / steps;
    };
    batch(1);
    double guess = batch(1);
    if (guess > budget) return {guess, guess, guess};
    if (guess < budget / 10) guess = batch(3);
    const int steps =
        std::clamp(static_cast<int>(0.075 * budget / guess), guess > budget / 10 ? 1 : 6, 120);
    std::vector<double> samples;
    for (const Stopwatch total;
         samples.size() < 9 && (samples.size() < 3 || total.elapsed() < budget);)
        samples.push_back(batch(steps));
    return {median(samples), std::ranges::min(samples), std::ranges::max(samples)};
}

Timing time_mode(Pipeline& pipeline, const TimedFrame& frame, double budget) {
    FrameMaker maker(pipeline, frame);
    const Timing timing =
        measure([&](int index) { maker.make(index); }, [&] { maker.finish(); }, budget);
    // The inputs point into the maker's memory, which is about to be freed.
    if (!pipeline.settings().use_gl || pipeline.settings().from_memory) {
        for (const auto& input : runtime::inputs_of(pipeline.settings()))
            pipeline.set_input(input.first, HostRows<const void>{});
    }
    return timing;
}

Latency time_latency(Pipeline& pipeline, const TimedFrame& frame, int frames) {
    if (!pipeline.settings().use_gl || pipeline.settings().from_memory)
        throw Error(Error::Kind::usage,
                    "latency is timed by OpenGL, so the frames must be drawn there");
    const bool on_cpu = pipeline.status().cpu;
    const auto stamp = [&](std::vector<gl::Query>& stamps) {
        glQueryCounter(stamps.emplace_back(gl::create<gl::Query>(glGenQueries)).get(),
                       GL_TIMESTAMP);
        // llvmpipe would give the stamp the time at which the drawing after it ends.
        if (on_cpu) glFlush();
    };
    const auto read = [](const gl::Query& query) {
        GLint64 nanoseconds = 0;
        glGetQueryObjecti64v(query.get(), GL_QUERY_RESULT, &nanoseconds);
        return nanoseconds;
    };
    FrameMaker maker(pipeline, frame);
    maker.finish();
    std::vector<gl::Query> starts;
    std::vector<gl::Query> ends;
    for (int index = 0; std::ssize(ends) <= frames; ++index) {
        if (maker.make(index, [&] { stamp(starts); })) stamp(ends);
    }
    maker.finish();
    std::vector<double> latencies;
    std::vector<double> intervals;
    for (std::size_t i = 1; i < ends.size(); ++i) {
        latencies.push_back(1e-6 * static_cast<double>(read(ends[i]) - read(starts[i])));
        intervals.push_back(1e-6 * static_cast<double>(read(ends[i]) - read(ends[i - 1])));
    }
    return {median(latencies), percentile(intervals, 0.99)};
}

}  // namespace baton
