// The one sequence that every frame goes through, whichever host it lives in.
#pragma once

#include "core/timing.hpp"
#include "runtime/exec/build_state.hpp"
#include "runtime/hosts/gl_host.hpp"
#include "runtime/hosts/memory_hosts.hpp"

namespace baton::runtime {

class FrameRunner {
public:
    FrameRunner(Executor& executor, BuildState& builds, bool has_gl);

    /// Gives the build's jobs to the executor, and suits the hosts to them. If it throws, nothing
    /// has changed.
    void adopt(const Build& build);
    void resize(Size size);
    void restart();
    /// Sets the time of the next frame, from a clock if none is given.
    const FrameTime& set_time(const std::optional<FrameTime>& time);

    /// Opens a frame in OpenGL. An empty size lends nothing.
    Canvas begin(Size size);
    Result end(Inputs::Given given = {});
    void cancel();
    /// A whole frame from the caller's memory.
    Result process(const MemoryFrame& frame);
    /// Throws if a loop did not end; `wait` is as in `OverrunWatch::check`. The first frame of a
    /// build is always waited for.
    void check_loops(bool wait);

    [[nodiscard]] bool is_open() const { return phase_ != Phase::idle; }
    /// Only a camera can say how a frame was jittered.
    [[nodiscard]] bool wants_jitter() const {
        return builds_.running().settings.has_camera && executor_.effects().plan().reads_jitter;
    }
    [[nodiscard]] const Timings& timings() const { return timings_; }
    /// Throws `usage`, naming what was tried, if the pipeline has no GL.
    GlHost& gl(std::string_view action);
    [[nodiscard]] std::string route_detail() const { return gl_ ? gl_->detail() : ""; }

    Inputs inputs;

private:
    /// Takes the frame from `source` through the kernels. Under GL the result is GL's.
    Result submit(Host& source);

    Executor& executor_;
    BuildState& builds_;
    CurrentFrame frame_;
    Stopwatch clock_;
    std::optional<GlHost> gl_;
    RamHost ram_{executor_, inputs};
    CudaHost cuda_{executor_, inputs};
    enum class Phase { idle, drawing, skipping } phase_ = Phase::idle;
    std::optional<instrument::Span> drawing_;
    Timings timings_;
};

}  // namespace baton::runtime
