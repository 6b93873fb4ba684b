#include "tools/trace/clocks.hpp"

#include "device/gl/bindings.hpp"
#include "device/gl/context.hpp"

namespace baton::trace {
namespace {

constexpr int more_dispatches = 8;

}  // namespace

void GlClock::follow() {
    if (origin_ && host_.elapsed() - followed_ < 250) return;
    const bool is_first = !origin_;
    const double before = offset_;
    error = INFINITY;
    for (int attempt = 0; attempt < 3; ++attempt) {
        const double asked = host_.elapsed();
        GLint64 now = 0;
        glGetInteger64v(GL_TIMESTAMP, &now);
        followed_ = host_.elapsed();
        if (!origin_) origin_ = now;
        if (followed_ - asked >= 2 * error) continue;
        error = (followed_ - asked) / 2;
        offset_ = asked + error - static_cast<double>(now - *origin_) * 1e-6;
    }
    if (!is_first) drift += offset_ - before;
    if (is_first && !is_software_) start_trials();
}

void GlClock::start_trials() {
    const gl::Program idle = gl::make_program({{GL_COMPUTE_SHADER, "idle.comp"}});
    gl::Bindings bindings;
    bindings.program(idle.get());
    const auto stamp_after = [&](int dispatches) {
        for (int i = 0; i < dispatches; ++i) {
            glDispatchCompute(1, 1, 1);
            glMemoryBarrier(GL_ALL_BARRIER_BITS);
        }
        return stamp();
    };
    for (int trial = 0; trial < 5; ++trial)
        trials_.push_back({stamp_after(1), stamp_after(1), stamp_after(1 + more_dispatches)});
}

gl::Query GlClock::stamp() {
    if (spare_.empty()) spare_.push_back(gl::create<gl::Query>(glGenQueries));
    gl::Query query = std::move(spare_.back());
    spare_.pop_back();
    glQueryCounter(query.get(), GL_TIMESTAMP);
    // llvmpipe would give the stamp the time at which the drawing after it ends.
    if (is_software_) glFlush();
    return query;
}

bool GlClock::is_ready(const gl::Query& stamp) {
    GLint available = 0;
    glGetQueryObjectiv(stamp.get(), GL_QUERY_RESULT_AVAILABLE, &available);
    return available != 0;
}

double GlClock::read(gl::Query stamp) {
    GLint64 time = 0;
    glGetQueryObjecti64v(stamp.get(), GL_QUERY_RESULT, &time);
    spare_.push_back(std::move(stamp));
    return static_cast<double>(time - origin_.value()) * 1e-6 + offset_;
}

double GlClock::stamp_cost() {
    std::vector<double> costs;
    for (auto& [first, second, third] : std::exchange(trials_, {})) {
        const double middle = read(std::move(second));
        const double one = middle - read(std::move(first));
        const double each = (read(std::move(third)) - middle - one) / more_dispatches;
        costs.push_back(std::clamp(one - each, 0.0, one));
    }
    if (!costs.empty()) stamp_cost_ = median(costs);
    return stamp_cost_;
}

DeviceClock::DeviceClock(std::shared_ptr<compute::Device> device, const Stopwatch& host,
                         double drift)
    : device_(std::move(device)), host_(host) {
    device_->finish();
    for (int attempt = 0; attempt < 8; ++attempt) {
        std::unique_ptr<compute::Timer> mark = device_->make_timer();
        const double asked = host.elapsed();
        mark->start();
        mark->stop();
        device_->finish();
        const double slack = (host.elapsed() - asked - mark->milliseconds()) / 2;
        if (slack >= error) continue;
        error = slack;
        anchor_ = std::move(mark);
        anchor_time_ = asked + slack - drift;
    }
}

std::unique_ptr<compute::Timer> DeviceClock::timer() {
    if (spare_.empty()) return device_->make_timer();
    std::unique_ptr<compute::Timer> timer = std::move(spare_.back());
    spare_.pop_back();
    return timer;
}

std::array<double, 2> DeviceClock::read(std::unique_ptr<compute::Timer> timer, double queued,
                                        double drift) {
    const double since = timer->since(*anchor_);
    const double length = timer->milliseconds();
    // Work cannot begin before it is queued, nor end after it is seen to have; if it seems to, the
    // clocks have parted.
    const double start =
        std::max(std::min(anchor_time_ + drift + since, host_.elapsed() - length), queued);
    anchor_time_ = start - drift - since;
    // CUDA gives the time between two events as a float.
    if (since > 1000) {
        std::swap(anchor_, timer);
        anchor_time_ += since;
    }
    spare_.push_back(std::move(timer));
    return {start, start + length};
}

}  // namespace baton::trace
