// GL's clock and a device's, each set against the host's.
#pragma once

#include "core/timing.hpp"
#include "device/compute/device.hpp"
#include "device/gl/context.hpp"
#include "device/gl/objects.hpp"

namespace baton::trace {

class GlClock {
public:
    explicit GlClock(const Stopwatch& host) : host_(host) {}

    /// Reads GL's time again if it has not for a while. That does not wait for the GPU.
    void follow();
    /// A point in GL's commands.
    gl::Query stamp();
    static bool is_ready(const gl::Query& stamp);
    /// The time of a GL timestamp on the host's clock.
    double read(gl::Query stamp);
    /// By how much work is longer between two stamps, since a GPU drains at each. Call it only once
    /// some stamp is ready.
    double stamp_cost();

    double error = 0;
    double drift = 0;  ///< What the host's clock has gained on GL's since they were first compared.

private:
    void start_trials();

    const Stopwatch& host_;
    std::optional<GLint64> origin_;
    double offset_ = 0;
    double followed_ = 0;
    std::vector<gl::Query> spare_;
    std::vector<std::array<gl::Query, 3>>
        trials_;  ///< Around one empty dispatch, and a row of them.
    double stamp_cost_ = 0;
    bool is_software_ = gl::is_software(gl::text_of(GL_RENDERER));
};

class DeviceClock {
public:
    /// Waits for the device, this once. `drift` is as `read` takes it.
    DeviceClock(std::shared_ptr<compute::Device> device, const Stopwatch& host, double drift);

    std::unique_ptr<compute::Timer> timer();
    /// The start and end of a timer that is ready, and was started after `queued`. `drift` is that
    /// of a clock on the same GPU, or 0.
    std::array<double, 2> read(std::unique_ptr<compute::Timer> timer, double queued, double drift);

    [[nodiscard]] const compute::Device& device() const { return *device_; }
    double error = INFINITY;

private:
    std::shared_ptr<compute::Device> device_;
    const Stopwatch& host_;
    std::unique_ptr<compute::Timer> anchor_;
    double anchor_time_ = 0;
    std::vector<std::unique_ptr<compute::Timer>> spare_;
};

}  // namespace baton::trace
